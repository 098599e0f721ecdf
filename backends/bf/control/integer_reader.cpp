#include "backends/bf/control/integer_reader.h"

#include <vector>

namespace nzc::bf {

/// Each nested test subtracts up to the next byte that matters, so no byte of a number ever wraps below 0, which would
/// be slow to clear.
/// After: the byte's sort is in `result()`, and `byte()` holds the value of a digit, or 0.
void IntegerReader::sortByte(bool mayBeDigit) {
  struct Step {
    int byte;
    Sort sort;
    int value = 0;
  };
  std::vector<Step> steps{{0, InputEnd}, {'\t', Blank}, {'\n', LineEnd}, {'\v', Blank}, {'\f', Blank},
                          {'\r', Blank}, {' ', Blank},  {'+', Plus},     {'-', Minus}};
  for (int digit = '0'; mayBeDigit && digit <= '9'; ++digit)
    steps.push_back({digit, Digit, digit - '0'});
  steps.push_back({'_', Underscore});
  steps.push_back({largestCell, InputEnd});
  Cell value = bf.at(bf.flag);
  bf.add(bf.result(), steps[0].sort);
  auto from = [&](auto& self, size_t index) -> void {
    Step before = steps[index - 1], next = index < steps.size() ? steps[index] : Step{0, Other};
    bf.once(byte(), [&] {
      bf.add(bf.result(), next.sort - before.sort);
      bf.add(value, next.value - before.value);
      if (index == steps.size())
        return bf.clear(byte());
      bf.add(byte(), before.byte - next.byte);
      self(self, index + 1);
    });
  };
  from(from, 1);
  bf.drain(value, byte());
}

void IntegerReader::readWith(Code readByte, Code takeDigit) {
  Cell again = bf.at(bf.go);
  bf.doWhile(again, [&] {
    readByte();
    sortByte(bool(takeDigit));
    bf.switchOnResult(Other + 1, [&](unsigned sort) { take(Sort(sort), takeDigit); });
    bf.drain(goesOn, again);
  });
}

void IntegerReader::finish(Code reject) {
  Cell isNegative = goesOn;
  bf.when(sign, [&] {
    bf.add(wrong, 1);
    bf.copy(flags.found, Share(wrong, -1), bf.at(bf.spare));
    bf.drain(sign, isNegative);
  });
  bf.drain(wrong, bf.result());
  bf.whenAny(bf.result(), reject);
  bf.drain(isNegative, bf.result());
}

/// After: `goesOn` is 1 if the next byte is to be read too.
void IntegerReader::take(Sort sort, Code takeDigit) {
  switch (sort) {
  case Digit:
    if (takeDigit) {
      bf.set(flags.found, 1);
      bf.add(goesOn, 1);
      takeDigit();
    }
    return;
  case Underscore: return takeUnderscore();
  case Plus: return takeSign(positive);
  case Minus: return takeSign(negative);
  case Blank: return;
  case LineEnd: return bf.add(flags.lineEnded, 1);
  case InputEnd:
    bf.add(flags.lineEnded, 1);
    bf.add(flags.inputEnded, 1);
    return bf.copy(flags.found, Share(flags.inputEnded, -1), bf.at(bf.spare));
  case Other: return bf.add(wrong, 1);
  }
}

void IntegerReader::goOnUnless(Cell cell) {
  bf.add(goesOn, 1);
  bf.once(cell, [&] {
    bf.add(goesOn, -1);
    bf.drain(cell, byte());
  });
  bf.drain(byte(), cell);
}

/// It must follow a digit, and another must follow it: `found` is taken back, and the sign is `positive` if it was 0.
void IntegerReader::takeUnderscore() {
  goOnUnless(sign);
  bf.drain(goesOn, sign);
  bf.add(wrong, 1);
  bf.drain(flags.found, {Share(wrong, -1), Share(goesOn)});
}

/// It must come first.
void IntegerReader::takeSign(int which) {
  bf.drain(flags.found, wrong);
  bf.drain(sign, wrong);
  bf.add(sign, which);
  goOnUnless(wrong);
}

} // namespace nzc::bf
