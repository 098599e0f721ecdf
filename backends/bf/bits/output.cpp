#include "backends/bf/bits/output.h"

namespace nzc::bf::bits {
namespace {

constexpr int ten = 10;
/// A decimal digit is stored one higher, so that its lane can be looped along.
constexpr int decimalBias = 1;

/// Doubles the decimal number once for each bit, so that only carries of 0 or 1 cross from plane to plane.
/// Before: at rest, and the lane `digits` is empty.
/// After: it holds the decimal digits, at least one, with the lowest in plane 1. The natural number's lane is empty.
void doubleIntoDigits(Words& bf, Lane number, Lane digits) {
  constexpr int five = ten / 2;
  Cell digit = bf.at(digits), carry = bf.at(bf.go), nextCarry = bf.at(bf.go, 1), rest = bf.at(bf.sum);
  // digit = 2 * (digit % 5) + carry, nextCarry = digit / 5
  auto doubleDigit = [&] {
    bf.add(digit, -decimalBias);
    bf.countDown(
        digit, five,
        [&](int count) {
          bf.add(rest, count < five ? 1 : 1 - five);
          bf.add(nextCarry, count == five);
        },
        [&] { bf.drain(digit, rest); });
    bf.drain(rest, Share(digit, 2));
    bf.drain(carry, digit);
    bf.add(digit, decimalBias);
  };
  bf.add(bf.at(digits, 1), decimalBias);
  // While the number has bits, the top one is the first carry.
  bf.loop(bf.at(number, 1), [&] {
    bf.popTop(number);
    bf.drain(bf.result(), nextCarry);
    bf.up();
    bf.climb(digits, doubleDigit);
    bf.drain(carry, Share(digit, 1 + decimalBias));
    bf.down();
    bf.returnAlong(digits);
  });
}

} // namespace

void writeInteger(Words& bf, Word number, Lane digits) {
  assert(number.isOwned && number.lane != digits && "the number is used up as its digits are made");
  if (number.isSigned) {
    bf.testNegative(number.lane);
    bf.when(bf.result(), [&] {
      bf.writeText("-");
      bf.negate(number, /*resultIsSigned=*/false);
    });
  }
  doubleIntoDigits(bf, number.lane, digits);
  bf.goToTop(digits);
  bf.descend(digits, [&] {
    bf.add(bf.at(digits), '0' - decimalBias);
    bf.write(bf.at(digits));
    bf.clear(bf.at(digits));
  });
}

} // namespace nzc::bf::bits
