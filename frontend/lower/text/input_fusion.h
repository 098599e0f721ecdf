// Reads numbers straight from the input, with no line and no list of words in between:
// `int(input())`, `map(int, input().split())` and `[int(x) for x in input().split()]`.
//
// That is only right if every word is converted, and before anything else reads. So the numbers go only to consumers
// that take all of them at once, and that can run none of the user's code meanwhile.
//
// A program that spends room also splits any line as it reads it, a byte at a time. The words are first taken to be
// numerals, which hold only what `int` would give, or enough to compare them with a short literal. If anything else is
// done with one, lowering starts again with texts.
#pragma once

#include "frontend/lower/exceptions.h"

namespace nzc::frontend {

class InputFusion : Part {
public:
  InputFusion(Shared& shared, Walk& walk, Library& library, Exceptions& exceptions)
      : Part(shared), walk(walk), library(library), exceptions(exceptions) {}

  /// Evaluates an iterable that the caller will take all of at once.
  /// `areFew` says that the program names each of its items.
  Value evaluateForImmediateUse(const Node& iterable, bool areFew = false);
  /// Makes the call if it can be fused with its argument. Otherwise does nothing.
  std::optional<Value> fuseCall(ast::Call call, const Value& callee);
  /// The list of words, if the expression splits what it reads. Otherwise does nothing.
  std::optional<Value> fuseSplit(const Node& expression);
  /// `word == "1"`, if the word is a numeral and can tell. Otherwise does nothing.
  std::optional<Value> compareWord(const Value& word, const Node& literal);

private:
  /// A call of `input`, or of a stream's `readline` or `read`.
  struct Read {
    const Node* callee;
    bool isWhole;               ///< It reads all that is left, and not one line.
    bool needsLine;             ///< It fails at the end of the input.
    Hook kind;                  ///< Of the text that it gives, once decoded.
    bool trimsStart = false;    ///< Of blanks, with `strip()`.
    bool trimsEnd = false;      ///< With that or `rstrip()`.
    bool chopsEnd = false;      ///< With `[:-1]`.
    bool splitsAtSpace = false; ///< It is then given to `split(" ")`.

    /// Whether the machine's own way to read integers does the same.
    bool isPlain() const { return !chopsEnd && !splitsAtSpace; }
  };

  std::optional<Read> matchBareRead(const Node& node);
  std::optional<Read> matchRead(const Node& node);
  std::optional<Read> matchSplit(const Node& node);
  Value streamOf(const Read& read);
  Value wordsOf(const Read& read, Hook reader);
  Value integersOf(const Read& read, bool areFew = false);
  std::optional<Value> fuseWords(const Node& expression);
  std::optional<Read> matchConvertedWords(const Node& iterable);
  bool onlyConvertsItsArgument(const Node& function);
  bool onlyConvertsItsWords(ast::Function comprehension);
  bool isArithmeticOnWord(const Node& element, llvm::StringRef word, bool& convertsWord);
  std::optional<Value> fuseNumbers(const Node& iterable, bool areFew = false);

  Walk& walk;
  Library& library;
  Exceptions& exceptions;
  bool readsBytes = false; ///< Into numerals.
};

} // namespace nzc::frontend
