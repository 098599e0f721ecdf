// Shifts by constants, and the bitwise operators.
#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

/// Calls `shiftBy` for `planes` in all. A long shift repeats a short one, which costs fewer bytes.
/// Starts and ends at rest, as `shiftBy` must, which may not use the first note.
void Words::shiftInRounds(int planes, llvm::function_ref<void(int)> shiftBy) {
  constexpr int planesPerRound = 4;
  if (int rounds = planes / planesPerRound; rounds > 1) {
    add(note(0), rounds);
    repeat(note(0), [&] { shiftBy(planesPerRound); });
    planes %= planesPerRound;
  }
  if (planes)
    shiftBy(planes);
}

void Words::shiftLeft(Word word, unsigned count, Safety safety) {
  assert(word.isOwned && "the answer takes the word's place");
  count = std::min(count, wordBits);
  shiftInRounds(int(count), [&](int planes) { appendZeros(word, planes); });
  if (safety != Safety::Proven)
    normalise(word, safety);
}

/// word /= radix ** planes, rounding down. Starts and ends at rest.
void Words::dropDigits(Word word, int planes) {
  for (int plane = 1; plane <= planes; ++plane) {
    Cell cell = at(word.lane, plane), sign = at(flag, plane);
    if (!word.isSigned) {
      clear(cell);
      continue;
    }
    // A sign digit is never dropped: it moves on to the next plane.
    when(cell, [&] {
      add(sign, signDigit);
      whenAny(cell, [&] { add(sign, -signDigit); });
      drain(sign, at(word.lane, plane + 1));
    });
  }
  lower(word, planes);
}

void Words::shiftRight(Word word, unsigned count) {
  assert(word.isOwned && "the answer takes the word's place");
  count = std::min(count, wordBits);
  shiftInRounds(int(count), [&](int planes) { dropDigits(word, planes); });
}

void Words::lowestBit(Word word) {
  constexpr int isOdd[] = {0, 1, 0, 1}; // For an empty cell, a sign digit, 0 and 1.
  lookUp(at(word.lane, 1), isOdd, result(), 1);
}

/// Adds the bits that the word has in this plane to `target`, and 1 to `flag` if they are a digit. A sign digit stands
/// for a digit of ones, and moves on to the next plane. The origin stays, and an owned word's cell is empty after.
void Words::loadBits(Word word, Cell target) {
  if (!word.isSigned)
    return loadDigit(word, Share(target), [&] { add(at(flag), 1); });
  assert(word.isOwned && "the sign digit is moved");
  Cell cell = at(word.lane), isSign = at(spare);
  when(cell, [&] {
    add(isSign, 1);
    when(cell, [&] {
      add(isSign, -1);
      add(at(flag), 1);
      drain(cell, target);
    });
  });
  drain(isSign, {{target, radix - 1}, {at(word.lane, 1), signDigit}});
}

void Words::combineBits(ir::Op op, Word target, Word a, Word b) {
  assert((op == ir::Op::And || op == ir::Op::Or || op == ir::Op::Xor) && "not a bitwise operator");
  Cell left = at(sum), right = at(go), digit = at(target.lane);
  Cell again = at(go), hasDigit = at(flag);
  int ifOne = op != ir::Op::And, ifBoth = op != ir::Op::Xor;
  up();
  doWhile(again, [&] {
    loadBits(a, left);
    loadBits(b, right);
    when(left, [&] {
      add(digit, ifOne);
      drain(right, Share(digit, ifBoth - ifOne));
    });
    drain(right, Share(digit, ifOne));
    whenAny(hasDigit, [&] {
      add(digit, digitBias);
      up();
      add(again, 1);
    });
  });
  // Neither word has a digit here, so `digit` holds what their signs make, and the sign digits are one plane on.
  for (Word operand : {a, b})
    if (operand.isSigned)
      clear(at(operand.lane, 1));
  if (target.isSigned) {
    add(at(sum), 1);
    whenAny(digit, [&] { add(at(sum), -1); });
  }
  finishWord(target, /*needsTrim=*/target.isSigned || op != ir::Op::Or, Safety::Proven);
}

} // namespace nzc::bf::bits
