// The end of the input may read as 0, as 255, or leave the cell alone, so a byte is read into a zero cell and both
// values mean the end.
#include "backends/bf/words/input.h"

namespace nzc::bf {
namespace {

using Safety = ir::Safety;

constexpr int ten = 10;

enum Sort : uint8_t { Digit, Blank, LineEnd, InputEnd, Plus, Minus, Underscore, Other };
constexpr unsigned sorts = Other + 1;

/// Reads a byte. Each nested test subtracts up to the next byte that matters, so no byte of a number ever wraps below
/// 0, which would be slow to clear. Before: the origin is at the base, and the scratch cells are 0. After: the same,
/// but for the byte's sort in `result()` and a digit's value in `spare`.
void readAndSort(Words& bf) {
  struct Step {
    int byte;
    Sort sort;
    int value = 0;
  };
  std::vector<Step> steps{{0, InputEnd}, {'\t', Blank}, {'\n', LineEnd}, {'\v', Blank}, {'\f', Blank},
                          {'\r', Blank}, {' ', Blank},  {'+', Plus},     {'-', Minus}};
  for (int value = 0; value < ten; ++value)
    steps.push_back({'0' + value, Digit, value});
  steps.push_back({'_', Underscore});
  steps.push_back({largestCell, InputEnd});
  Cell byte = bf.at(bf.spare), value = bf.at(bf.flag);
  bf.read(byte);
  bf.add(bf.result(), steps[0].sort);
  auto from = [&](auto& self, size_t index) -> void {
    Step before = steps[index - 1], next = index < steps.size() ? steps[index] : Step{0, Other};
    bf.once(byte, [&] {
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

/// Reads a number byte by byte. The origin is at the base between its steps, and the notes hold its state.
class IntegerReader {
public:
  IntegerReader(Words& bf, Lane target, ReadFlags flags)
      : bf(bf), number(ownedNatural(target)), flags(flags), sign(bf.note(0)), wrong(bf.note(1)), goesOn(bf.note(2)) {}

  /// Before: at rest.
  /// After: the lane holds the number without its sign. `sign`, `wrong` and the flags are set, and `goesOn` is 0.
  void readDigits() {
    Cell again = bf.at(bf.go);
    bf.doWhile(again, [&] {
      readAndSort(bf);
      bf.switchOnResult(sorts, [&](unsigned sort) { take(Sort(sort)); });
      bf.drain(goesOn, again);
    });
  }

  /// Before: as `readDigits` leaves it.
  /// After: at rest with the number in its lane, or stopped.
  void finish(Code reject) {
    Cell isNegative = goesOn;
    bf.when(sign, [&] {
      bf.add(wrong, 1);
      bf.copyCell(flags.found, Share(wrong, -1));
      bf.drain(sign, isNegative);
    });
    bf.drain(wrong, bf.result());
    bf.whenAny(bf.result(), reject);
    bf.drain(isNegative, bf.result());
    auto negate = [&] {
      bf.addUp({.lane = number.lane, .isSigned = true}, {.terms = {{number, -1}}}, Safety::Checked);
    };
    bf.when(bf.result(), bf.at(bf.flag), negate, [&] { bf.checkLength(number.lane); });
  }

private:
  /// What `sign` holds once it is not 0. A digit then has to come.
  static constexpr int positive = 1, negative = 2;

  /// Before: `spare` holds the value of a digit, and `goesOn` is 0.
  /// After: `spare` is 0, and `goesOn` is 1 if the next byte is to be read too.
  void take(Sort sort) {
    switch (sort) {
    case Digit: return takeDigit();
    case Underscore: return takeUnderscore();
    case Plus: return takeSign(positive);
    case Minus: return takeSign(negative);
    case Blank: return;
    case LineEnd: return bf.add(flags.lineEnded, 1);
    case InputEnd:
      bf.add(flags.lineEnded, 1);
      bf.add(flags.inputEnded, 1);
      return bf.copyCell(flags.found, Share(flags.inputEnded, -1));
    case Other: return bf.add(wrong, 1);
    }
  }

  void takeDigit() {
    bf.clear(flags.found);
    bf.add(flags.found, 1);
    bf.add(goesOn, 1);
    bf.drain(bf.at(bf.spare), bf.result());
    // The smallest integer has one bit too many until it gets its sign.
    bf.addUp(number, {.terms = {{number, ten}}, .resultBound = ten - 1, .isCheckedLoosely = true}, Safety::Proven);
  }

  /// It must follow a digit, and another must follow it: `found` is taken back, and the sign is `positive` if it was 0.
  void takeUnderscore() {
    bf.add(goesOn, 1);
    bf.ifNonZero(sign, [&] { bf.add(goesOn, -1); });
    bf.drain(goesOn, sign);
    bf.add(wrong, 1);
    bf.drain(flags.found, {Share(wrong, -1), Share(goesOn)});
  }

  /// It must come first.
  void takeSign(int which) {
    bf.drain(flags.found, wrong);
    bf.drain(sign, wrong);
    bf.add(sign, which);
    bf.add(goesOn, 1);
    bf.ifNonZero(wrong, [&] { bf.clear(goesOn); });
  }

  Words& bf;
  Word number;
  ReadFlags flags;
  Cell sign, wrong, goesOn;
};

} // namespace

void readByte(Words& bf, Lane target) {
  Cell low = bf.note(0), high = bf.note(1);
  bf.read(bf.result());
  bf.add(bf.result(), 1); // 255 wraps, and is passed over.
  bf.when(bf.result(), [&] {
    bf.clear(bf.at(bf.spare));
    bf.add(bf.at(bf.spare), nibbleValues);
    bf.divideSumBySpare(Share(high), Share(low));
  });
  bf.drain(high, bf.result());
  bf.fromResult(target, largestNibble);
  bf.drain(low, bf.result());
  bf.pushNibble(target);
  bf.normalise({target}, Safety::Proven);
}

void readInteger(Words& bf, Lane target, ReadFlags flags, Code reject) {
  IntegerReader reader(bf, target, flags);
  reader.readDigits();
  reader.finish(reject);
}

} // namespace nzc::bf
