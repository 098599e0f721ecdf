// Long multiplication, one digit of the shorter operand at a time from its top.
#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

void Words::popTop(Lane lane) {
  goToTop(lane);
  add(at(lane), -digitBias);
  returnWith(lane);
}

/// word *= radix ** planes, unchecked. Starts and ends at rest.
void Words::appendZeros(Word word, int planes) {
  testNonZero(word.lane);
  when(result(), [&] { raise(word, planes, digitBias); });
}

/// Swaps the two words if `b` is the longer. Starts and ends at rest.
void Words::putShorterSecond(Lane a, Lane b) {
  goPastEnd(a);
  once(at(b), [&] {
    returnAlong(rail);
    up();
    climb(b, [&] {
      drain(at(b), at(spare));
      drain(at(a), at(b));
      drain(at(spare), at(a));
    });
    returnAlong(rail);
  });
  returnAlong(rail);
}

void Words::multiply(Lane product, Word a, Word b, Safety safety) {
  assert(a.isOwned && b.isOwned && "both operands are used up");
  assert(a.lane != b.lane && product != a.lane && product != b.lane && "each word needs a lane of its own");
  Word total = ownedNatural(product);
  Cell negatives = note(0);
  for (Word operand : {a, b}) {
    if (!operand.isSigned)
      continue;
    testNegative(operand.lane);
    when(result(), [&] {
      negate(operand, /*resultIsSigned=*/false);
      add(negatives, 1);
    });
  }
  putShorterSecond(a.lane, b.lane);
  // While `b` has digits: total = total * radix + a * the top one.
  loop(at(b.lane, 1), [&] {
    appendZeros(total, 1);
    popTop(b.lane);
    when(result(), [&] { addUp(total, {.terms = {{total}, {.word = {a.lane}}}}, Safety::Proven); });
  });
  erase(a.lane);
  if (a.isSigned || b.isSigned) {
    // Two negatives cancel.
    countDown(negatives, 2, [&](int count) { add(result(), count == 1 ? 1 : -1); });
    when(result(), [&] { negate(total, /*resultIsSigned=*/true); });
    total.isSigned = true;
  }
  if (safety == Safety::Wrapping || (safety == Safety::Checked && total.isSigned))
    return normalise(total, safety);
  if (safety == Safety::Checked)
    checkLength(product);
}

} // namespace nzc::bf::bits
