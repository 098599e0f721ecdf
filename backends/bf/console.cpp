// The end of the input may read as 0, as 255, or leave the cell alone, so a byte is read into a zero cell and both
// values mean the end.
#include "backends/bf/console.h"

namespace nzc::bf {
namespace {

using Safety = ir::Safety;

void negate(Words& bf, Word number, bool resultIsSigned) {
  bf.addUp({number.lane, resultIsSigned}, {{{number, -1}}}, Safety::Proven);
}

enum Sort : uint8_t { Digit, Blank, LineEnd, InputEnd, Plus, Minus, Other, sorts };

/// Reads a byte, and leaves its sort in `result()` and a digit's value in `digit`. Each nested test subtracts up to the
/// next byte that matters, so no byte of a number ever wraps below 0, which would be slow to clear.
void readAndSort(Words& bf, Cell digit) {
  struct Step {
    int byte;
    Sort sort;
    int value = 0;
  };
  std::vector<Step> steps{{0, InputEnd}, {'\t', Blank}, {'\n', LineEnd}, {'\r', Blank}, {' ', Blank}, {'+', Plus}, {'-', Minus}};
  for (int value = 0; value < 10; ++value)
    steps.push_back({'0' + value, Digit, value});
  steps.push_back({255, InputEnd});
  Cell byte = bf.at(bf.spare), value = bf.at(bf.flag);
  bf.read(byte);
  bf.add(bf.result(), steps[0].sort);
  auto from = [&](auto& self, size_t index) -> void {
    Step before = steps[index - 1], next = index < steps.size() ? steps[index] : Step{0, Other};
    bf.loop(byte, [&] {
      bf.add(bf.result(), next.sort - before.sort);
      bf.add(value, next.value - before.value);
      if (index == steps.size())
        return bf.clear(byte);
      bf.add(byte, before.byte - next.byte);
      self(self, index + 1);
    });
  };
  from(from, 1);
  bf.drain(value, digit);
}

} // namespace

void writeInteger(Words& bf, Word number, Lane digits) {
  if (number.isSigned) {
    bf.testNegative(number.lane);
    bf.when(bf.result(), [&] {
      bf.writeText("-");
      negate(bf, number, false);
    });
  }
  bf.add(bf.note(0), 1);
  bf.when(bf.note(0), [&] {
    bf.raise(digits, 1);
    bf.divideByConstant({number.lane, false, true}, 10, true);
    bf.add(bf.at(digits, 1), 1);
    bf.drain(bf.result(), bf.at(digits, 1));
    bf.ifNonZero(bf.at(number.lane, 1), [&] { bf.add(bf.note(0), 1); }, 1);
  });
  bf.up();
  bf.loop(bf.at(digits), [&] {
    bf.add(bf.at(digits), '0' - 1);
    bf.write(bf.at(digits));
    bf.clear(bf.at(digits));
    bf.up();
  });
  bf.returnAlong(bf.rail);
}

void readByte(Words& bf, Lane target) {
  Cell byte = bf.at(bf.spare);
  bf.read(byte);
  bf.add(byte, 1);
  bf.when(byte, [&] { bf.drain(byte, bf.result()); });
  bf.declareZero(byte);
  bf.add(byte, 16);
  bf.divideSumBySpare(Share(bf.result()), Share(bf.note(0)));
  bf.fromResult(target, 15);
  bf.drain(bf.note(0), bf.result());
  bf.pushNibble(target);
  bf.normalise({target}, Safety::Proven);
}

void readInteger(Words& bf, Lane target, ReadFlags flags, Code reject) {
  // `sign` is 0 before a sign, then 1 or 2 for plus or minus. `wrong` also holds the digit while that is added.
  Cell sign = bf.note(0), wrong = bf.note(1), goesOn = bf.note(2);
  Word number{target, false, true};
  auto whenSet = [&](Cell cell, Code body) { bf.ifNonZero(cell, body); };
  auto sortByte = [&](unsigned sort) {
    if (sort == Digit) {
      bf.clear(flags.found);
      bf.add(flags.found, 1);
      bf.add(goesOn, 1);
      bf.drain(wrong, bf.result());
      bf.addUp(number, {{{number, 10}}, 0, 9}, Safety::Proven);
      // Stops a number that is far too long; one bit too many is allowed, for the smallest integer.
      bf.goPastEnd(target);
      return bf.returnOrOverflow();
    }
    if (sort == Blank) {
      bf.add(goesOn, 1);
      whenSet(flags.found, [&] { bf.clear(goesOn); });
      whenSet(sign, [&] { bf.clear(goesOn); });
    } else if (sort == Plus || sort == Minus) {
      bf.drain(flags.found, wrong);
      bf.drain(sign, wrong);
      bf.add(sign, sort == Plus ? 1 : 2);
      bf.add(goesOn, 1);
      whenSet(wrong, [&] { bf.clear(goesOn); });
    } else {
      bf.add(sort == Other ? wrong : flags.lineEnded, 1);
      bf.add(flags.inputEnded, sort == InputEnd);
    }
  };
  Cell again = bf.at(bf.go);
  bf.add(again, 1);
  bf.when(again, [&] {
    readAndSort(bf, wrong);
    bf.switchOnResult(sorts, sortByte);
    bf.drain(goesOn, again);
  });
  bf.when(sign, [&] {
    bf.add(wrong, 1);
    bf.copyCell(flags.found, Share(wrong, -1));
    bf.when(sign, [&] { negate(bf, number, true); });
  });
  bf.drain(wrong, bf.result());
  bf.loop(bf.result(), [&] {
    bf.clear(bf.result());
    reject();
  });
  bf.normalise({target, true}, Safety::Checked);
}

} // namespace nzc::bf
