// Long division by a word, and short division by a constant, both from the dividend's top digit.
#include "backends/bf/words/words.h"

namespace nzc::bf {

int Words::largestDivisor() const {
  // A remainder and the next digit must fit a cell together. With narrow digits, the ladder grows too long first.
  constexpr int largestForLadder = 20;
  return usesIdioms() ? (largestCell + 1) / radix() : largestForLadder;
}

/// Gives an empty lane the digit 0, so that plane 1 can be added to. The origin stays at the base, and `result()`
/// stays.
void Words::ensureLowestDigit(Lane lane) {
  Cell missing = at(flag, 1);
  add(missing, digitBias);
  ifNonZero(
      at(lane, 1), [&] { add(missing, -digitBias); }, 1);
  drain(missing, at(lane, 1));
}

/// Before: at rest, with divisor <= remainder < divisor * radix.
/// After: both words stay, and `result()` holds a digit from 1 up to their true quotient.
void Words::estimateQuotient(Lane remainder, Lane divisor) {
  // The remainder's top two digits over one more than the divisor's top digit.
  goPastEnd(divisor);
  loadDigit({remainder}, Share(at(sum, -1), radix()));
  down();
  loadDigit({remainder}, Share(at(sum)));
  copy(at(divisor), Share(at(spare)), at(flag));
  add(at(spare), 1 - digitBias);
  divideSumBySpare(Share(at(sum, -1)), {});
  carrySumToBase(divisor);
  // At least 1.
  add(at(flag), 1);
  ifNonZero(result(), [&] { add(at(flag), -1); });
  drain(at(flag), result());
}

void Words::divide(Lane quotient, Lane remainder, Lane a, Word b) {
  assert(a != b.lane && quotient != remainder && "each word needs a lane of its own");
  assert(quotient != a && quotient != b.lane && remainder != a && remainder != b.lane && "the answers start empty");
  Word rest = ownedNatural(remainder), divisor{b.lane};
  // Takes the divisor off `rest` once, or as often as a wide digit surely allows, and counts that in the quotient.
  auto subtract = [&] {
    ensureLowestDigit(quotient);
    if (usesIdioms()) {
      estimateQuotient(remainder, b.lane);
      copyCell(result(), Share(at(quotient, 1)));
    } else {
      add(at(quotient, 1), 1);
    }
    addUp(rest, {.terms = {{rest}, {.word = divisor, .coefficient = -1, .isScaled = usesIdioms()}}}, Safety::Proven);
  };
  auto subtractOrElse = [&](Code ifLess) {
    testLess(rest, divisor);
    when(result(), at(flag), ifLess, subtract);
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
    if (!usesIdioms())
      return subtractOrElse([] {});
    Cell mayFit = note(0);
    add(mayFit, 1);
    loop(mayFit, [&] { subtractOrElse([&] { add(mayFit, -1); }); });
  });
  release(b);
}

void Words::divideByConstant(Word word, int divisor, bool keepsQuotient) {
  assert(divisor > 0 && divisor <= largestDivisor() && "larger divisors go to `divide`");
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
    drain(remainder, Share(at(sum), radix()));
    loadDigit({.lane = word.lane, .isOwned = word.isOwned}, Share(at(sum)));
    if (keepsQuotient)
      add(digit, digitBias);
    divideSum(divisor * radix() - 1, divisor, Share(digit, keepsQuotient), Share(at(go, -1)));
  });
  drain(remainder, result());
  if (keepsQuotient)
    normalise(word, Safety::Proven);
}

} // namespace nzc::bf
