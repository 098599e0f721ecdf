// Long division by a word, and short division by a constant, both from the dividend's top digit.
#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

/// Gives an empty lane the digit 0, so that plane 1 can be added to. The origin stays at the base, and `result()`
/// stays.
void Words::ensureLowestDigit(Lane lane) {
  Cell missing = at(flag, 1);
  add(missing, digitBias);
  ifNonZero(
      at(lane, 1), [&] { add(missing, -digitBias); }, 1);
  drain(missing, at(lane, 1));
}

void Words::divide(Lane quotient, Lane remainder, Lane a, Word b) {
  assert(a != b.lane && quotient != remainder && "each word needs a lane of its own");
  assert(quotient != a && quotient != b.lane && remainder != a && remainder != b.lane && "the answers start empty");
  Word rest = ownedNatural(remainder), divisor{b.lane};
  auto subtract = [&] {
    ensureLowestDigit(quotient);
    add(at(quotient, 1), 1);
    addUp(rest, {.terms = {{rest}, {.word = divisor, .coefficient = -1}}}, Safety::Proven);
  };
  // While `a` has digits: bring the top one down to `rest`, and make that less than the divisor again.
  loop(at(a, 1), [&] {
    appendZeros({quotient}, 1);
    appendZeros(rest, 1);
    popTop(a);
    once(result(), [&] {
      ensureLowestDigit(remainder);
      drain(result(), at(remainder, 1));
    });
    testLess(rest, divisor);
    when(
        result(), at(flag), [] {}, subtract);
  });
  release(b);
}

void Words::divideByConstant(Word word, int divisor, bool keepsQuotient) {
  assert(divisor > 0 && divisor <= largestDivisor && "larger divisors go to `divide`");
  assert((word.isOwned || !keepsQuotient) && "the quotient takes the word's place");
  // The remainder of the digits above descends with the origin.
  Cell digit = at(word.lane), remainder = at(go);
  goToTop(word.lane);
  if (word.isSigned) {
    // -1 is -1 times the divisor, and the divisor less one.
    lookUp(digit, isSignDigit, at(flag));
    when(at(flag), [&] {
      if (word.isOwned && !keepsQuotient)
        add(digit, -signDigit);
      down();
      add(remainder, divisor - 1);
    });
  }
  descend(word.lane, [&] {
    drain(remainder, Share(at(sum), radix));
    loadDigit({.lane = word.lane, .isOwned = word.isOwned}, Share(at(sum)));
    if (keepsQuotient)
      add(digit, digitBias);
    divideSum(divisor * radix - 1, divisor, Share(digit, keepsQuotient), Share(at(go, -1)));
  });
  drain(remainder, result());
  if (keepsQuotient)
    normalise(word, Safety::Proven);
}

} // namespace nzc::bf::bits
