// Operations on words of a whole byte in each cell, for an interpreter that knows the idioms.
//
// A word is in two's complement, with its lowest byte in the base plane. Its top byte is kept 128 higher, so that words
// compare as their cells do. A word has one length whatever its value, and a lane keeps what was last put in it.
//
// An operation works on so many `planes`: all of a word's, or the *short* part that holds an address or an index. It
// then neither reads nor writes the planes above. Each starts and ends at rest, with `result()` at 0 unless it is said
// to take or leave a value there.
#pragma once

#include "backends/bf/control/integer_reader.h"
#include "ir/range.h"

namespace nzc::bf::bytes {

struct Word {
  Lane lane;
  bool isOwned = false; ///< The operation may leave anything in its planes.
};

/// An assignment that is right in any number of planes from `least` to `most`.
struct Copy {
  Lane target;
  Word source;
  int least, most;
};

inline constexpr int topBias = 128, cellValues = largestCell + 1;

/// The planes of the short part, which never has the top byte.
inline int shortPlanesOf(unsigned wordBits) { return std::min(4, int(wordBits) / byteBits - 1); }
inline ir::Range shortValuesOf(unsigned wordBits) {
  return {0, (int64_t(1) << byteBits * shortPlanesOf(wordBits)) - 1};
}

class Words : public Planes {
public:
  /// 1 in each plane of the short part.
  static constexpr Lane shortRail{6};
  /// 1 in each plane that an operation may end in, but for the base.
  static constexpr Lane wayBack{7};
  /// The word 0. It can stand for any other byte while that is added to its lowest cell.
  static constexpr Lane zero{8};
  /// With the scratch lanes and the rail.
  static constexpr int lanesOfItsOwn = 10;

  explicit Words(const TapeLayout& layout) : Planes(layout, sixth) {}

  /// The simplest operations then have code for each plane, and take any number of planes.
  bool unrolls = false;

  int allPlanes() const { return int(wordBits) / byteBits; }
  int shortPlanes() const { return shortPlanesOf(wordBits); }

  // words.cpp: making and moving.

  /// Before: the machine is all zeros. After: at rest, and every word is 0.
  void layRails();
  void setConstant(Lane target, int64_t value, int planes);
  void assign(Lane target, Word source, int planes);
  /// In their order.
  void assignAll(llvm::ArrayRef<Copy> copies);
  /// Copies the lane that `result()` numbers, and uses that up.
  void assignChosen(Lane target, llvm::ArrayRef<Lane> sources);
  /// Makes a natural word of one whose lowest `filled` planes are right.
  void extend(Lane lane, int filled, int planes);
  /// Moves `result()` to a word.
  void fromResult(Lane target, int planes);
  /// Leaves `word % 2**bits` in `result()`, for up to a byte of bits.
  void lowBits(Word word, unsigned bits);

  // addition.cpp. The target may be an operand's lane. A checked operation needs all planes.

  void addWords(Lane target, Word a, Word b, int planes, bool isChecked);
  void subtractWords(Lane target, Word a, Word b, int planes, bool isChecked);
  /// Adds less than `cellValues`, of either sign. It stops where the carry does.
  void addSmall(Lane lane, int amount, int planes, bool isChecked);
  /// In its lane, and unchecked.
  void negate(Lane lane) { subtractWords(lane, {zero}, {lane}, allPlanes(), /*isChecked=*/false); }
  /// Makes a signed word of an unsigned one. If it may be negative, `result()` says whether it is.
  /// If asked to, it adds to `note(0)` where that overflows.
  void giveSign(Lane lane, bool mayBeNegative, bool notesOverflow);
  /// Each uses up such a note.
  void stopIfNoted();
  void saturateIfNoted(Lane lane);

  // comparison.cpp: each leaves 1 in `result()` if it holds. They take a single plane even in a loop.

  void testLess(Word a, Word b, int planes);
  void testDiffers(Word a, Word b, int planes);
  void testNegative(Lane lane);
  /// Whether the top byte, with its sign, is from -limit to limit - 1.
  void testTopByteWithin(Lane lane, int limit);
  /// Whether the word is negative, or has more than so many bytes.
  void testLongerThan(Lane lane, int planes);

  // bits.cpp

  /// Both work in the word's lane. What is shifted out on the left is lost.
  void shiftLeft(Lane lane, unsigned count, int planes);
  void shiftRight(Lane lane, unsigned count, int planes);
  /// The same for a word that is not negative, which can go all the way at once.
  void shiftNaturalRight(Lane lane, unsigned count, int planes);
  /// Uses up the count in `result()`.
  void shiftByResult(Lane lane, bool isLeft, int planes);
  /// lane %= 2**bits, for fewer bits than the planes have.
  void keepLowBits(Lane lane, unsigned bits, int planes);
  void combineBits(ir::Op op, Lane target, Word a, Word b, int planes);

  // division.cpp

  /// Divides a natural word in its lane by up to `nibbleValues`, and leaves the remainder in `result()`.
  void divideBySmall(Lane lane, int divisor, int planes);

  // decimal.cpp

  /// Borrows the lane `marks`. The flags are 0 before. `reject` runs if the text is no number, and must stop the
  /// program. With `digitLeft`, this is `ReadHead`.
  void readInteger(Lane target, Lane marks, ReadFlags flags, std::optional<Lane> digitLeft, Code reject);

  // The steps of an operation.

  Lane railOf(int planes) const { return planes == allPlanes() ? rail : shortRail; }
  /// From the base, runs `body` in each plane, and ends in the one after the last.
  void forEachPlane(int planes, Code body) { climb(railOf(planes), body); }
  /// From the base, by a rail if that takes fewer bytes.
  void goToPlane(int plane);
  void returnToBase() { returnAlong(wayBack); }
  /// Adds the word's cell in this plane to the targets. Borrows `fifth`.
  void load(Word word, llvm::ArrayRef<Share> targets);
  void load(Word word, Cell target) { load(word, Share(target)); }
  /// The same for the byte as it is without `topBias`.
  void loadByte(Word word, Cell target, int planes);
  /// Goes to the base and stops the program if `flag` is not 0 in this plane, which may be the base.
  void returnOrOverflow();

private:
  void addOrSubtract(Lane target, Word a, Word b, int planes, bool isChecked, bool subtracts);
  void returnWithFlag();
  void testTopByteBelow(Lane lane, Code prepare);
  void untilFirstDifference(Word a, Word b, int planes, bool isFromTop, llvm::function_ref<void(int plane)> found);
  void shiftByBytes(unsigned count, Code shiftByOne);
  void shiftBitsRight(Lane lane, unsigned bits, int planes);
  void andCells(Cell target);
  void appendDigit(Lane number, Lane marks);
  void leaveDigitIfFull(Lane number, Lane marks, Lane digitLeft);
};

} // namespace nzc::bf::bytes
