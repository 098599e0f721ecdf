// Operations on words, written once for digits of any width. Each starts and ends with the origin at the base.
#pragma once

#include "backends/bf/tape/cells.h"
#include "ir/range.h"

namespace nzc::bf {

struct Word {
  Lane lane;
  bool isSigned = false; ///< It may be negative.
  bool isOwned = false;  ///< The operation must leave its lane empty, unless the result goes there.
};

struct Term {
  Word word;
  int coefficient = 1;
  bool isScaled = false; ///< Also multiplied by the digit in `result()`.
};

/// Terms and a constant, all added in one pass along the planes.
struct Sum {
  llvm::SmallVector<Term, 3> terms;
  int constant = 0;
  int resultBound = 0; ///< If not 0, `result()` is added too, and is at most this.
  /// For a natural sum: stops the program only if it has more bits than a word, sign included.
  bool isCheckedLoosely = false;
};

class Words : public Cells {
public:
  using Cells::Cells;
  using Safety = ir::Safety;

  // words.cpp
  void setConstant(Lane lane, int64_t value);
  void erase(Lane lane);
  void release(Word word) { word.isOwned ? erase(word.lane) : void(); }
  void assign(Lane target, Word source);
  /// Moves the digits away from the base, and puts `filler` in the planes below them.
  void raise(Word word, int planes, int filler = 0);
  /// Moves the digits towards the base, over planes that are empty.
  void lower(Word word, int planes);
  void fromResult(Lane target, int bound);
  /// The word must be from 0 to 255.
  void toResult(Word word);
  /// Takes the lowest four bits of a natural word into `result()`, or puts them there. After the last `pushNibble`,
  /// the word needs `normalise`.
  void popNibble(Lane lane);
  void pushNibble(Lane lane);
  /// Removes leading digits that say nothing, and checks or wraps a word that may be too long.
  void normalise(Word word, Safety safety);
  /// Of a natural word.
  void checkLength(Lane lane);

  // addition.cpp
  // These keep every total within a cell, and the ladders short.
  static constexpr int largestCoefficient = 10;
  ir::Range smallConstants(bool hasMultiplier) const {
    return !usesIdioms() ? ir::Range{-2, 12} : hasMultiplier ? ir::Range{-3, 15} : ir::Range{-12, 60};
  }
  /// The target is empty, or the lane of an owned term.
  void addUp(Word target, Sum sum, Safety safety);
  /// In place and unchecked, so the result may have one bit too many.
  void negate(Word word, bool resultIsSigned) {
    addUp({word.lane, resultIsSigned}, {{{{word.lane, word.isSigned, true}, -1}}}, Safety::Proven);
  }

  // comparison.cpp: each sets `result()`, and keeps its operands.
  void testNonZero(Lane lane);
  void testNegative(Lane lane);
  /// word >= radix ** planes
  void testLongerThan(Word word, int planes);
  void testDiffersFrom(Lane lane, int64_t constant);
  void testLess(Word a, Word b);
  void testDiffers(Word a, Word b);
  void invertResult();
  std::vector<int> cellsOf(int64_t value) const;

  // multiplication.cpp
  int largestDivisor() const { return usesIdioms() ? 16 : 20; }
  /// Takes the top digit of a natural word that is not 0 into `result()`.
  void popTop(Lane lane);
  /// Both must be owned.
  void multiply(Lane product, Word a, Word b, Safety safety);
  /// Natural words; `a` is used up.
  void divide(Lane quotient, Lane remainder, Lane a, Word b);
  /// Leaves the remainder in `result()`. With `keepsQuotient` the word must be owned, and becomes the quotient.
  void divideByConstant(Word word, int divisor, bool keepsQuotient);

  // bits.cpp
  void shiftLeft(Word word, bool mayBecomeNegative, unsigned count, Safety safety);
  void shiftRight(Word word, unsigned count);
  /// Leaves `word % 2**bits` in `result()`; `bits` is at most those of one digit.
  void lowBits(Word word, unsigned bits);
  /// Operands that are signed must be owned.
  void combineBits(ir::Op op, Word target, Word a, Word b);

private:
  struct Carries;

  static int floorOf(Word word) { return word.isSigned ? signDigit : digitBias; }
  void addToPlanes(Lane lane, int first, int count, int amount);
  void moveAboveFloor(Word word, int planes);
  /// Adds this plane's digit to the targets, and runs `ifPresent` if there is one.
  void loadDigit(Word word, llvm::ArrayRef<Share> targets, Code ifPresent = {});
  void loadTerm(const Term& term, bool marksCarry, Code ifPresent);
  void continueIfCarrying(const Carries& carries, Word target, bool isInPlace);
  void trim(Lane lane, int filler);
  void wrapAround(Lane lane);
  /// Ends an operation at the first plane past its digits. For a signed word, `sum` is 1 there unless it is negative.
  void finishWord(Word word, bool needsTrim, Safety safety);
  void finishDigits(Word word, Safety safety);
  void returnChecking(Word word, Safety safety);
  void compareFromTop(Word a, Word b, bool onlyDiffers);
  void appendZero(Word word, int planes);
  void estimateQuotient(Lane remainder, Lane divisor);
};

} // namespace nzc::bf
