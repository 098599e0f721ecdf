// Shifts by constants, and the bitwise operators.
#include "backends/bf/words/words.h"

namespace nzc::bf {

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

void Words::shiftLeft(Word word, bool mayBecomeNegative, unsigned count, Safety safety) {
  assert(word.isOwned && "the answer takes the word's place");
  count = std::min(count, wordBits);
  shiftInRounds(int(count / digitBits), [&](int planes) { appendZeros(word, planes); });
  if (unsigned bits = count % digitBits)
    return addUp({word.lane, mayBecomeNegative}, {.terms = {{word, 1 << bits}}}, safety);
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
  shiftInRounds(int(count / digitBits), [&](int planes) { dropDigits(word, planes); });
  if (unsigned bits = count % digitBits) {
    divideByConstant(word, 1 << bits, /*keepsQuotient=*/true);
    clear(result());
  }
}

void Words::lowBits(Word word, unsigned bits) {
  assert(bits > 0 && bits <= digitBits && "only the lowest digit is looked at");
  constexpr int isOdd[] = {0, 1, 0, 1}; // For an empty cell, a sign digit, 0 and 1.
  if (!usesIdioms())
    return lookUp(at(word.lane, 1), isOdd, result(), 1);
  // A sign digit loads as -1. One more radix keeps that above 0, and changes no low bit.
  int offset = word.isSigned ? radix() : 0;
  up();
  add(at(sum), offset);
  loadDigit({word.lane, word.isSigned}, Share(at(sum)));
  divideSum(offset + radix() - 1, 1 << bits, {}, Share(at(sum, -1)));
  down();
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
  drain(isSign, {{target, radix() - 1}, {at(word.lane, 1), signDigit}});
}

/// target += left `op` right, for two digits, which are 0 after. The origin stays. With wide digits, borrows `spare`,
/// `go`, `fifth`, `sixth` and the next plane's `go`.
void Words::combineDigits(ir::Op op, Cell left, Cell right, Cell target) {
  int ifOne = op != ir::Op::And, ifBoth = op != ir::Op::Xor;
  auto combineBit = [&](Cell first, Cell second, int weight) {
    when(first, [&] {
      add(target, ifOne * weight);
      drain(second, Share(target, (ifBoth - ifOne) * weight));
    });
    drain(second, Share(target, ifOne * weight));
  };
  // Subtracts the weight, and puts it back if that went below 0.
  auto takeTopBit = [&](Cell digit, int weight, Cell bit) {
    Cell wentBelow = at(go, 1);
    add(at(fifth), weight);
    subtractNoting(digit, at(fifth), wentBelow, at(sixth));
    add(bit, 1);
    drain(wentBelow, {{digit, weight}, {bit, -1}});
  };
  for (int weight = radix() / 2; weight > 1; weight /= 2) {
    takeTopBit(left, weight, at(spare));
    takeTopBit(right, weight, at(go));
    combineBit(at(spare), at(go), weight);
  }
  combineBit(left, right, 1);
}

void Words::combineBits(ir::Op op, Word target, Word a, Word b) {
  assert((op == ir::Op::And || op == ir::Op::Or || op == ir::Op::Xor) && "not a bitwise operator");
  Cell left = at(sum), right = at(usesIdioms() ? factor : go), digit = at(target.lane);
  Cell again = at(go), hasDigit = at(flag);
  up();
  doWhile(again, [&] {
    loadBits(a, left);
    loadBits(b, right);
    combineDigits(op, left, right, digit);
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

} // namespace nzc::bf
