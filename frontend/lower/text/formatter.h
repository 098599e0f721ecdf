// f-strings, `%`, `.format` and `format`. The format is read at compile time, so a program pays only for the
// conversions that it names.
#pragma once

#include "frontend/lower/heap.h"
#include "frontend/lower/text/format_spec.h"

namespace nzc::frontend {

/// A stretch of a text that is being put together or printed: a literal, or the `str` of a value that cannot change.
struct Fragment {
  std::string literal = {};
  std::optional<Value> value = {};
};
using Fragments = std::vector<Fragment>;

class Formatter : Part {
public:
  Formatter(Shared& shared, Walk& walk, Library& library, Heap& heap)
      : Part(shared), walk(walk), library(library), heap(heap) {}

  /// Evaluates the node if it formats a string. Otherwise does nothing.
  std::optional<Fragments> lowerIfFormat(const Node& node);
  /// Evaluates an f-string that nothing shows: its values, and only those formats that may fail or run the user's code.
  void skipFormatString(const Node& node);
  /// `format(value, spec)`
  Value format(const Value& value, llvm::ArrayRef<Fragment> spec) { return concatenate(formatField(value, "", spec)); }
  Value concatenate(llvm::ArrayRef<Fragment> fragments);

private:
  /// A specification with its amounts as values.
  struct Format : FormatSpec {
    std::optional<Value> widthValue = {}, precisionValue = {};
  };

  /// Which argument a `{}` of `.format` takes.
  struct Numbering {
    size_t next = 0;
    bool isByHand = false;
  };

  bool isHarmless(const Value& value, const Node& spec) const;
  Fragments lowerFormatString(const Node& node);
  Fragments lowerPercent(llvm::StringRef text, const Node& right);
  Fragments lowerPercentFields(llvm::StringRef text, Producer nextValue);
  Fragment formatPercentField(const FormatSpec& spec, Producer nextValue);
  Fragments lowerBraces(llvm::StringRef text, const Arguments& arguments, Numbering& numbering);
  Value argumentFor(llvm::StringRef field, const Arguments& arguments, Numbering& numbering);
  Fragment formatField(const Value& value, llvm::StringRef conversion, llvm::ArrayRef<Fragment> spec);
  Value convertAndFormat(Value value, llvm::StringRef conversion, llvm::ArrayRef<Fragment> spec);
  Format withAmounts(const FormatSpec& spec, Producer nextSupplied);
  Value apply(const Value& value, const Format& written);
  Value spell(const Value& value, const Format& format);
  Value unreadable() { return error("nz cannot read this format"); }
  Value character(const char& byte) { return heap.text({&byte, 1}); }

  Walk& walk;
  Library& library;
  Heap& heap;
};

} // namespace nzc::frontend
