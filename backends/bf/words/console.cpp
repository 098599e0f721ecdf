// The end of the input may read as 0, as 255, or leave the cell alone, so a byte is read into a zero cell and both
// values mean the end.
#include "backends/bf/words/console.h"

namespace nzc::bf {
namespace {

using Safety = ir::Safety;

// Both of these leave the decimal digits, each plus one, with the lowest in plane 1.

void divideIntoDigits(Words& bf, Lane number, Lane digits) {
  bf.add(bf.note(0), 1);
  bf.when(bf.note(0), [&] {
    bf.divideByConstant({number, false, true}, 10, true);
    bf.drain(bf.result(), bf.at(bf.sum, 1));
    bf.up();
    bf.loop(bf.at(digits), [&] {
      bf.drain(bf.at(bf.sum), bf.at(bf.sum, 1));
      bf.up();
    });
    bf.drain(bf.at(bf.sum), bf.at(digits));
    bf.add(bf.at(digits), 1);
    bf.returnAlong(digits);
    bf.ifNonZero(
        bf.at(number, 1), [&] { bf.add(bf.note(0), 1); }, 1);
  });
}

/// Doubles the decimal number once for each bit, so that only carries of 0 or 1 cross from plane to plane.
void doubleIntoDigits(Words& bf, Lane number, Lane digits) {
  Cell digit = bf.at(digits), carry = bf.at(bf.go);
  bf.add(bf.at(digits, 1), 1);
  bf.loop(bf.at(number, 1), [&] {
    bf.popTop(number);
    bf.drain(bf.result(), bf.at(bf.go, 1));
    bf.up();
    bf.loop(digit, [&] {
      bf.add(digit, -1);
      bf.countDown(
          digit, 5,
          [&](int count) {
            bf.add(bf.at(bf.sum), count < 5 ? 1 : -4);
            bf.add(bf.at(bf.go, 1), count == 5);
          },
          [&] { bf.drain(digit, bf.at(bf.sum)); });
      bf.drain(bf.at(bf.sum), Share(digit, 2));
      bf.drain(carry, digit);
      bf.add(digit, 1);
      bf.up();
    });
    bf.drain(carry, Share(digit, 2));
    bf.down();
    bf.returnAlong(digits);
  });
}

enum Sort : uint8_t { Digit, Blank, LineEnd, InputEnd, Plus, Minus, Underscore, Other, sorts };

/// Reads a byte, and leaves its sort in `result()` and a digit's value in `spare`. Each nested test subtracts up to the
/// next byte that matters, so no byte of a number ever wraps below 0, which would be slow to clear.
void readAndSort(Words& bf) {
  struct Step {
    int byte;
    Sort sort;
    int value = 0;
  };
  std::vector<Step> steps{{0, InputEnd}, {'\t', Blank}, {'\n', LineEnd}, {'\v', Blank}, {'\f', Blank},
                          {'\r', Blank}, {' ', Blank},  {'+', Plus},     {'-', Minus}};
  for (int value = 0; value < 10; ++value)
    steps.push_back({'0' + value, Digit, value});
  steps.push_back({'_', Underscore});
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
  bf.drain(value, byte);
}

} // namespace

void writeInteger(Words& bf, Word number, Lane digits) {
  if (number.isSigned) {
    bf.testNegative(number.lane);
    bf.when(bf.result(), [&] {
      bf.writeText("-");
      bf.negate(number, false);
    });
  }
  bf.usesIdioms() ? divideIntoDigits(bf, number.lane, digits) : doubleIntoDigits(bf, number.lane, digits);
  bf.goPastEnd(digits);
  bf.down();
  bf.loop(bf.at(digits), [&] {
    bf.add(bf.at(digits), '0' - 1);
    bf.write(bf.at(digits));
    bf.clear(bf.at(digits));
    bf.down();
  });
}

void readByte(Words& bf, Lane target) {
  bf.read(bf.result());
  bf.add(bf.result(), 1);
  bf.when(bf.result(), [&] {
    bf.clear(bf.at(bf.spare));
    bf.add(bf.at(bf.spare), 16);
    bf.divideSumBySpare(Share(bf.note(1)), Share(bf.note(0)));
  });
  bf.drain(bf.note(1), bf.result());
  bf.fromResult(target, 15);
  bf.drain(bf.note(0), bf.result());
  bf.pushNibble(target);
  bf.normalise({target}, Safety::Proven);
}

void readInteger(Words& bf, Lane target, ReadFlags flags, Code reject) {
  // `sign` is 0 at first, 2 after a minus, and 1 after a plus or an underscore. Unless it is 0, a digit has to come.
  Cell sign = bf.note(0), wrong = bf.note(1), goesOn = bf.note(2);
  Word number{target, false, true};
  auto whenSet = [&](Cell cell, Code body) { bf.ifNonZero(cell, body); };
  auto sortByte = [&](unsigned sort) {
    if (sort == Digit) {
      bf.clear(flags.found);
      bf.add(flags.found, 1);
      bf.add(goesOn, 1);
      bf.drain(bf.at(bf.spare), bf.result());
      // The smallest integer has one bit too many until it gets its sign.
      return bf.addUp(number, {{{number, 10}}, 0, 9, true}, Safety::Proven);
    }
    if (sort == Underscore) {
      bf.add(goesOn, 1);
      whenSet(sign, [&] { bf.add(goesOn, -1); });
      bf.drain(goesOn, sign);
      bf.add(wrong, 1);
      bf.drain(flags.found, {Share(wrong, -1), Share(goesOn)});
    } else if (sort == Plus || sort == Minus) {
      bf.drain(flags.found, wrong);
      bf.drain(sign, wrong);
      bf.add(sign, sort == Plus ? 1 : 2);
      bf.add(goesOn, 1);
      whenSet(wrong, [&] { bf.clear(goesOn); });
    } else if (sort != Blank) {
      bf.add(sort == Other ? wrong : flags.lineEnded, 1);
    }
    if (sort == InputEnd) {
      bf.add(flags.inputEnded, 1);
      bf.copyCell(flags.found, Share(flags.inputEnded, -1));
    }
  };
  Cell again = bf.at(bf.go);
  bf.add(again, 1);
  bf.when(again, [&] {
    readAndSort(bf);
    bf.switchOnResult(sorts, sortByte);
    bf.drain(goesOn, again);
  });
  bf.when(sign, [&] {
    bf.add(wrong, 1);
    bf.copyCell(flags.found, Share(wrong, -1));
    bf.drain(sign, goesOn);
  });
  bf.drain(wrong, bf.result());
  bf.loop(bf.result(), [&] {
    bf.clear(bf.result());
    reject();
  });
  bf.drain(goesOn, bf.result());
  bf.when(
      bf.result(), bf.at(bf.flag),
      [&] {
        bf.addUp({target, true}, {{{number, -1}}}, Safety::Checked);
      },
      [&] { bf.checkLength(target); });
}

} // namespace nzc::bf
