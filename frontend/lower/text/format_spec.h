// Python's two small languages for the format of one value. Reading them needs nothing but their text.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <optional>

namespace nzc::frontend {

/// A width or a precision.
struct Amount {
  std::optional<int64_t> literal; ///< Without it, the run supplies the number.
};

struct FormatSpec {
  char fill = ' ', align = 0, sign = 0, grouping = 0, letter = 0;
  bool alternate = false, zeroPads = false;
  std::optional<Amount> width = {}, precision = {};

  bool isInPowerOfTwo() const { return llvm::StringRef("bxXo").contains(letter); }
  /// Whether Python lets the flags go with the letter.
  bool isAllowed() const;
};

/// Stands in the text of a specification for an amount that the run supplies.
inline constexpr char suppliedAmount = '\1';

/// Reads all of what follows the `:` in `{value:>8.2f}`.
std::optional<FormatSpec> readBraceSpec(llvm::StringRef text);
/// Takes what follows the `%` in `%-8.2f` from the front of the text.
std::optional<FormatSpec> takePercentSpec(llvm::StringRef& text);
/// How many values a `%` format takes: one for each field, and one for each `*` in it.
size_t valuesTakenBy(llvm::StringRef percentFormat);
/// Whether each field is `%s` or `%r`, with any width and precision written out and under 100.
bool hasOnlyPlainTextFields(llvm::StringRef percentFormat);

} // namespace nzc::frontend
