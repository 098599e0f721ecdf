// Reads numbers straight from the input, with no line and no list of words in between:
// `int(input())`, `map(int, input().split())` and `[int(x) for x in input().split()]`.
//
// That is only right if every word is converted, and before anything else reads. So the numbers go only to consumers
// that take all of them at once, and that can run none of the user's code meanwhile.
#pragma once

#include "frontend/lower/library.h"

namespace nzc::frontend {

class InputFusion : Part {
public:
  InputFusion(Shared& shared, Walk& walk, Library& library) : Part(shared), walk(walk), library(library) {}

  /// Evaluates an iterable that the caller will take all of at once.
  Value evaluateForImmediateUse(const Node& iterable);
  /// Makes the call if it can be fused with its argument. Otherwise does nothing.
  std::optional<Value> fuseCall(ast::Call call, const Value& callee);

private:
  /// A call of `input`, or of a stream's `readline` or `read`.
  struct Read {
    const Node* callee;
    bool isWhole;   ///< It reads all that is left, and not one line.
    bool needsLine; ///< It fails at the end of the input.
  };

  std::optional<Read> matchRead(const Node& node);
  void noteRead(const Read& read);
  bool isMapOfInt(ast::Call call);
  bool onlyConvertsItsWords(ast::Function comprehension);
  bool isArithmeticOnWord(const Node& element, llvm::StringRef word, bool& convertsWord);
  std::optional<Value> fuseNumbers(const Node& iterable);

  Walk& walk;
  Library& library;
};

} // namespace nzc::frontend
