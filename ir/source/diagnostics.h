// The sources of one compilation, and the errors found in them.
#pragma once

#include "ir/source/place.h"
#include "ir/source/source.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/SourceMgr.h>

#include <optional>

namespace nzc {

struct Diagnostic {
  llvm::StringRef where; ///< Part of a source.
  std::string message;
  std::string advice = {}; ///< What to write instead.
};

/// A diagnostic that has outlived its source.
struct Report {
  std::string file;
  unsigned line = 0, column = 0, length = 0;
  std::string message, advice;
  std::string rendered; ///< As the terminal shows it, with the line and a caret.
};

enum class Severity : uint8_t { Error, Warning };

/// The report on a place in the file that has this name and text. Of a place that is known only in part, or with no
/// text, it says what it can.
Report makeReport(llvm::StringRef file, llvm::StringRef text, ir::Place place, Severity severity,
                  const llvm::Twine& message, const llvm::Twine& advice = "");

class SourceErrors : public llvm::ErrorInfo<SourceErrors> {
public:
  explicit SourceErrors(std::vector<Report> reports) : reports(std::move(reports)) {}
  void log(llvm::raw_ostream& out) const override;
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  std::vector<Report> reports;
  static char ID;
};

class Diagnostics {
public:
  static constexpr size_t largestSource = 8 << 20;

  /// Keeps a copy with no byte-order mark, `\n` line ends and a last newline. Empty if the text is refused.
  llvm::StringRef addSource(llvm::StringRef name, llvm::StringRef text);
  void error(llvm::StringRef where, const llvm::Twine& message, const llvm::Twine& advice = "");
  bool hasErrors() const { return !errors.empty(); }
  unsigned lineOf(llvm::StringRef where) const;
  /// `file` is the number that the IR knows the source by.
  ir::Place placeOf(llvm::StringRef where, unsigned file = 0) const;
  /// The copies of the sources with these names.
  std::vector<std::string> textsOf(llvm::ArrayRef<std::string> names) const;
  /// All errors in source order, or success.
  llvm::Error takeErrors();

  std::vector<Diagnostic> errors;

private:
  llvm::SourceMgr sources;
};

} // namespace nzc
