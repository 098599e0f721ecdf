// Long multiplication and division, one digit of one operand at a time from its top.
#include "backends/bf/words/words.h"

namespace nzc::bf {

void Words::popTop(Lane lane) {
  goPastEnd(lane);
  down();
  add(at(lane), -digitBias);
  if (!usesIdioms())
    return returnWith(lane);
  drain(at(lane), at(sum, -1));
  down();
  loop(at(lane), [&] {
    drain(at(sum), at(sum, -1));
    down();
  });
}

/// Multiplies by radix ** planes.
void Words::appendZero(Word word, int planes) {
  testNonZero(word.lane);
  when(result(), [&] { raise(word, planes, digitBias); });
}

void Words::multiply(Lane product, Word left, Word right, Safety safety) {
  Word running{product, false, true};
  Lane a = left.lane, b = right.lane;
  Cell negatives = note(0);
  for (Word operand : {left, right}) {
    if (!operand.isSigned)
      continue;
    testNegative(operand.lane);
    when(result(), [&] {
      negate(operand, false);
      add(negatives, 1);
    });
  }
  // There is a round for each digit of `b`, so that should be the shorter.
  goPastEnd(a);
  loop(at(b), [&] {
    returnAlong(rail);
    up();
    loop(at(b), [&] {
      drain(at(b), at(spare));
      drain(at(a), at(b));
      drain(at(spare), at(a));
      up();
    });
    returnAlong(rail);
  });
  returnAlong(rail);
  loop(at(b, 1), [&] {
    appendZero(running, 1);
    popTop(b);
    loop(result(), [&] {
      add(result(), usesIdioms() ? 0 : -1);
      addUp(running, {{{running}, {{a}, 1, usesIdioms()}}}, Safety::Proven);
    });
  });
  erase(a);
  if (left.isSigned || right.isSigned) {
    countDown(negatives, 2, [&](int count) { add(result(), count == 1 ? 1 : -1); });
    when(result(), [&] { negate(running, true); });
    running.isSigned = true;
  }
  if (safety == Safety::Wrapping || (safety == Safety::Checked && running.isSigned))
    return normalise(running, safety);
  if (safety == Safety::Checked)
    checkLength(product);
}

/// Leaves in `result()` a digit from 1 up to the true quotient: the remainder's top two digits over one more than the
/// divisor's top digit.
void Words::estimateQuotient(Lane remainder, Lane divisor) {
  goPastEnd(divisor);
  loadDigit({remainder}, Share(at(sum, -1), radix()));
  down();
  loadDigit({remainder}, Share(at(sum)));
  copy(at(divisor), Share(at(spare)), at(flag));
  add(at(spare), 1 - digitBias);
  divideSumBySpare(Share(at(sum, -1)), {});
  down();
  loop(at(divisor), [&] {
    drain(at(sum), at(sum, -1));
    down();
  });
  add(at(flag), 1);
  ifNonZero(result(), [&] { add(at(flag), -1); });
  drain(at(flag), result());
}

void Words::divide(Lane quotient, Lane remainder, Lane a, Word b) {
  Word rest{remainder, false, true}, divisor{b.lane};
  auto ensureDigit = [&](Lane lane) {
    add(at(flag, 1), digitBias);
    ifNonZero(
        at(lane, 1), [&] { add(at(flag, 1), -digitBias); }, 1);
    drain(at(flag, 1), at(lane, 1));
  };
  auto subtract = [&] {
    ensureDigit(quotient);
    if (usesIdioms()) {
      estimateQuotient(remainder, b.lane);
      copyCell(result(), Share(at(quotient, 1)));
    } else {
      add(at(quotient, 1), 1);
    }
    addUp(rest, {{{rest}, {divisor, -1, usesIdioms()}}}, Safety::Proven);
  };
  loop(at(a, 1), [&] {
    appendZero({quotient}, 1);
    appendZero(rest, 1);
    popTop(a);
    loop(result(), [&] {
      ensureDigit(remainder);
      drain(result(), at(remainder, 1));
    });
    if (!usesIdioms()) {
      testLess(rest, divisor);
      return when(
          result(), at(flag), [] {}, subtract);
    }
    add(note(0), 1);
    loop(note(0), [&] {
      testLess(rest, divisor);
      when(
          result(), at(flag), [&] { add(note(0), -1); }, subtract);
    });
  });
  release(b);
}

void Words::divideByConstant(Word word, int divisor, bool keepsQuotient) {
  goPastEnd(word.lane);
  down();
  if (word.isSigned) {
    // -1 is -1 times the divisor, and the divisor less one.
    lookUp(at(word.lane), {0, 1, 0}, at(flag));
    when(at(flag), [&] {
      add(at(word.lane), word.isOwned && !keepsQuotient ? -signDigit : 0);
      down();
      add(at(go), divisor - 1);
    });
  }
  loop(at(word.lane), [&] {
    drain(at(go), Share(at(sum), radix()));
    loadDigit({word.lane, false, word.isOwned}, Share(at(sum)));
    add(at(word.lane), keepsQuotient ? digitBias : 0);
    divideSum(divisor * radix() - 1, divisor, Share(at(word.lane), keepsQuotient), Share(at(go, -1)));
    down();
  });
  drain(at(go), result());
  if (keepsQuotient)
    normalise(word, Safety::Proven);
}

} // namespace nzc::bf
