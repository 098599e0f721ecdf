// Operations on words of one bit a cell.
//
// Every public operation starts and ends *at rest*: the origin is at the base, and the scratch lanes and the notes are
// 0. `result()` is 0 too, unless the operation is said to take or leave a value there. What is said of each is
// therefore what happens to its words. The private steps start and end elsewhere, and say where.
//
// A word is *normal* if it has no leading digit that says nothing: no 0 on top, and no digit of ones below a sign
// digit. Operations take and leave normal words, unless they say otherwise.
#pragma once

#include "backends/bf/bits/cells.h"
#include "ir/range.h"

namespace nzc::bf::bits {

struct Word {
  Lane lane;
  bool isSigned = false; ///< It may be negative. Otherwise it is *natural*.
  bool isOwned = false;  ///< The operation must leave its lane empty, unless the result goes there.
};

/// A word that is natural, and that the operation may use up.
inline Word ownedNatural(Lane lane) { return {.lane = lane, .isOwned = true}; }

struct Term {
  Word word;
  int coefficient = 1;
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

  // words.cpp: making and moving.

  /// What the lane of a word with this value holds, from plane 1 up.
  std::vector<int> cellsOf(int64_t value) const;
  /// The lane is empty before.
  void setConstant(Lane lane, int64_t value);
  /// The lane is empty after.
  void erase(Lane lane);
  void release(Word word) { word.isOwned ? erase(word.lane) : void(); }
  /// The target is empty before, or is the source's own lane.
  void assign(Lane target, Word source);
  /// Moves the word away from the base, and puts `filler` in the planes below it. With 0 there, it is a word only to an
  /// origin that follows it.
  void raise(Word word, int planes, int filler = 0);
  /// Moves the word towards the base, over planes that are empty before.
  void lower(Word word, int planes);
  /// Moves `result()`, which is at most `bound`, to a lane that is empty before.
  void fromResult(Lane target, int bound);
  /// Leaves in `result()` a word that is from 0 to 255.
  void toResult(Word word);
  /// Of a natural word: `result()` = word % 16, word /= 16.
  void popNibble(Lane lane);
  /// Of a natural word: word = 16 * word + `result()`, `result()` = 0. It need not be normal before, and may not be
  /// after.
  void pushNibble(Lane lane);

  // finishing.cpp

  /// Makes a word normal in its lane, and checks or wraps it if it may be too long.
  void normalise(Word word, Safety safety);
  /// Stops the program if a natural word is too long. Keeps the word.
  void checkLength(Lane lane);

  // addition.cpp

  // These keep every total within a cell, and the ladders short.
  static constexpr int largestCoefficient = 10;
  static constexpr ir::Range smallConstants{-2, 12};
  /// target = sum. The target is empty before, or the lane of an owned term. If the sum takes `result()`, it is 0
  /// after.
  void addUp(Word target, Sum sum, Safety safety);
  /// In its lane and unchecked, so the result may have one bit too many.
  void negate(Word word, bool resultIsSigned);
  /// word = -1 - word, in its lane.
  void complement(Lane lane, bool isNegative);

  // comparison.cpp: each leaves 1 in `result()` if it holds, and keeps its operands, even those that are owned.

  void testNonZero(Lane lane);
  void testNegative(Lane lane);
  /// word >= radix ** planes
  void testLongerThan(Word word, int planes);
  void testDiffersFrom(Lane lane, int64_t constant);
  void testLess(Word a, Word b);
  void testDiffers(Word a, Word b);

  // multiplication.cpp

  /// Moves the top digit of a natural word that is not 0 to `result()`. Any zeros below it stay, so the word may not be
  /// normal after, and need not be before.
  void popTop(Lane lane);
  /// product = a * b. The product's lane is empty before, and those of `a` and `b` after.
  void multiply(Lane product, Word a, Word b, Safety safety);

  // division.cpp

  /// Beyond this, the ladder that divides a cell grows too long.
  static constexpr int largestDivisor = 20;
  /// Of natural words, with `b` not 0. The lanes of the answers are empty before, and that of `a` after.
  void divide(Lane quotient, Lane remainder, Lane a, Word b);
  /// Rounds down, and leaves the remainder in `result()`. With `keepsQuotient`, the quotient takes the word's place.
  void divideByConstant(Word word, int divisor, bool keepsQuotient);

  // bits.cpp

  /// Both shifts leave the answer in the word's lane.
  void shiftLeft(Word word, unsigned count, Safety safety);
  void shiftRight(Word word, unsigned count);
  /// Leaves `word % 2` in `result()`, and keeps the word even if it is owned.
  void lowestBit(Word word);
  /// target = a `op` b. The target is empty before, or the lane of an owned operand.
  void combineBits(ir::Op op, Word target, Word a, Word b);

private:
  struct Addition;

  /// Tables for `lookUp` on a cell of a word, which is empty, a sign digit or a digit.
  static constexpr int isSignDigit[] = {0, 1, 0}, isDigit[] = {0, 0, 1};

  // words.cpp
  void addToPlanes(Lane lane, int first, int count, int amount);
  void moveAboveFloor(Word word, int planes);
  void loadDigit(Word word, llvm::ArrayRef<Share> targets, Code ifPresent = {});
  // finishing.cpp
  void trim(Lane lane, int filler);
  void wrapAround(Lane lane);
  void finishDigits(Word word, Safety safety);
  void returnChecking(Word word, Safety safety);
  void finishWord(Word word, bool needsTrim, Safety safety);
  // addition.cpp
  Addition planAddition(Word target, Sum sum, Safety safety) const;
  void loadTerm(const Term& term, bool marksCarry, Code ifPresent);
  void writeDigit(const Addition& addition);
  void addSingleTerm(const Addition& addition);
  void addSeveralTerms(const Addition& addition);
  void continueIfCarrying(const Addition& addition);
  void finishInPlace(const Addition& addition, Safety safety);
  // comparison.cpp
  void loadRank(Lane lane, Cell target);
  void compareRanks();
  void compareFromTop(Word a, Word b, bool onlyDiffers);
  // multiplication.cpp
  void appendZeros(Word word, int planes);
  void putShorterSecond(Lane a, Lane b);
  // division.cpp
  void ensureLowestDigit(Lane lane);
  // bits.cpp
  void shiftInRounds(int planes, llvm::function_ref<void(int)> shiftBy);
  void dropDigits(Word word, int planes);
  void loadBits(Word word, Cell target);
};

} // namespace nzc::bf::bits
