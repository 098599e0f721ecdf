#include "backends/bf/words/words.h"

namespace nzc::bf {
namespace {

/// Longer shifts repeat one of this many planes, which costs fewer bytes.
constexpr int longestShift = 4;

} // namespace

void Words::shiftLeft(Word word, bool mayBecomeNegative, unsigned count, Safety safety) {
  count = std::min(count, wordBits);
  int planes = int(count / digitBits);
  if (planes >= 2 * longestShift) {
    add(note(0), planes / longestShift);
    when(note(0), [&] { appendZero(word, longestShift); });
    planes %= longestShift;
  }
  if (planes)
    appendZero(word, planes);
  if (count % digitBits)
    return addUp({word.lane, mayBecomeNegative}, {{{word, 1 << count % digitBits}}}, safety);
  if (safety != Safety::Proven)
    normalise(word, safety);
}

void Words::shiftRight(Word word, unsigned count) {
  auto dropDigits = [&](int planes) {
    for (int plane = 1; plane <= planes; ++plane) {
      Cell digit = at(word.lane, plane);
      if (!word.isSigned) {
        clear(digit);
        continue;
      }
      when(digit, [&] {
        add(at(flag, plane), signDigit);
        loop(digit, [&] {
          clear(digit);
          add(at(flag, plane), -signDigit);
        });
        drain(at(flag, plane), at(word.lane, plane + 1));
      });
    }
    lower(word, planes);
  };
  count = std::min(count, wordBits);
  int planes = int(count / digitBits);
  if (planes >= 2 * longestShift) {
    add(note(0), planes / longestShift);
    when(note(0), [&] { dropDigits(longestShift); });
    planes %= longestShift;
  }
  if (planes)
    dropDigits(planes);
  if (count % digitBits) {
    divideByConstant(word, 1 << count % digitBits, true);
    clear(result());
  }
}

void Words::lowBits(Word word, unsigned bits) {
  if (!usesIdioms())
    return lookUp(at(word.lane, 1), {0, 1, 0, 1}, result(), 1);
  up();
  add(at(sum), word.isSigned ? radix() : 0);
  loadDigit({word.lane, word.isSigned}, Share(at(sum)));
  divideSum(word.isSigned ? 2 * radix() - 1 : radix() - 1, 1 << bits, {}, Share(at(sum, -1)));
  down();
}

void Words::combineBits(ir::Op op, Word target, Word a, Word b) {
  int ifOne = op != ir::Op::And, ifBoth = op != ir::Op::Xor;
  Cell left = at(sum), right = at(usesIdioms() ? factor : go), digit = at(target.lane);
  auto load = [&](Word word, Cell cell) {
    if (!word.isSigned)
      return loadDigit(word, Share(cell), [&] { add(at(flag), 1); });
    // The sign digit stands for a digit of ones, and moves on to the next plane.
    when(at(word.lane), [&] {
      add(at(spare), 1);
      when(at(word.lane), [&] {
        add(at(spare), -1);
        add(at(flag), 1);
        drain(at(word.lane), cell);
      });
    });
    drain(at(spare), {{cell, radix() - 1}, {at(word.lane, 1), signDigit}});
  };
  auto combine = [&](Cell first, Cell second, int weight) {
    when(first, [&] {
      add(digit, ifOne * weight);
      drain(second, Share(digit, (ifBoth - ifOne) * weight));
    });
    drain(second, Share(digit, ifOne * weight));
  };
  auto takeBit = [&](Cell from, int weight, Cell bit) {
    add(at(fifth), weight);
    subtractNoting(from, at(fifth), at(go, 1), at(sixth));
    add(bit, 1);
    drain(at(go, 1), {{from, weight}, {bit, -1}});
  };
  up();
  add(at(go), 1);
  when(at(go), [&] {
    load(a, left);
    load(b, right);
    for (int weight = radix() / 2; weight > 1; weight /= 2) {
      takeBit(left, weight, at(spare));
      takeBit(right, weight, at(go));
      combine(at(spare), at(go), weight);
    }
    combine(left, right, 1);
    loop(at(flag), [&] {
      clear(at(flag));
      add(digit, digitBias);
      up();
      add(at(go), 1);
    });
  });
  for (Word operand : {a, b})
    if (operand.isSigned)
      clear(at(operand.lane, 1));
  if (target.isSigned) {
    add(at(sum), 1);
    loop(digit, [&] {
      clear(digit);
      add(at(sum), -1);
    });
  }
  finishWord(target, target.isSigned || op != ir::Op::Or, Safety::Proven);
}

} // namespace nzc::bf
