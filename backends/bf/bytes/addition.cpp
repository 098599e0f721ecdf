// Sums and differences, from the lowest byte. The idiom that finds a carry subtracts, so a + b is done as ~(~a - b).
#include "backends/bf/bytes/words.h"

namespace nzc::bf::bytes {

void Words::addWords(Lane target, Word a, Word b, int planes, bool isChecked) {
  addOrSubtract(target, a, b, planes, isChecked, /*subtracts=*/false);
}

void Words::subtractWords(Lane target, Word a, Word b, int planes, bool isChecked) {
  addOrSubtract(target, a, b, planes, isChecked, /*subtracts=*/true);
}

void Words::addOrSubtract(Lane target, Word a, Word b, int planes, bool isChecked, bool subtracts) {
  assert((!isChecked || planes == allPlanes()) && "an overflow shows in the top byte");
  Cell digit = at(target), left = at(sum), amount = at(spare), carries = at(flag), carry = at(go);
  int sign = subtracts ? 1 : -1, flip = subtracts ? 0 : -1;
  b.isOwned = (b.isOwned || b.lane == target) && a.lane != b.lane;
  a.isOwned |= a.lane == target;
  auto addPlane = [&] {
    clear(carries);
    set(left, flip);
    clear(amount);
    load(b, amount);
    load(a, Share(left, sign));
    // Most bytes are 0, and a test is quicker than the idiom.
    once(amount, [&] { subtractNoting(left, amount, carries, at(sixth)); });
    // A carry seldom passes right through. Testing for that saves each plane from waiting for the one before.
    clear(amount);
    noteZero(amount, left, at(fifth));
    when(amount, [&] { unlessZero(carry, at(fifth), [&] { add(carries, 1); }); });
    drain(carry, Share(left, -1));
    set(digit, flip);
    drain(left, Share(digit, sign));
  };
  if (unrolls && planes < allPlanes()) {
    for (int plane = 0; plane < planes; ++plane) {
      addPlane();
      plane + 1 < planes ? drain(carries, at(go, 1)) : clear(carries);
      up();
    }
    return down(planes);
  }
  forEachPlane(planes, [&] {
    addPlane();
    drain(carries, at(go, 1));
  });
  if (!isChecked)
    clear(carry);
  if (planes < allPlanes())
    return returnToBase();
  // The two biases have cancelled. The true result is negative if a difference borrowed, or a sum did not carry.
  down();
  if (!isChecked) {
    load({zero}, digit);
    return returnToBase();
  }
  load({zero}, {digit, amount});
  load({target}, left);
  subtractNoting(left, amount, carries, at(fifth));
  clear(left);
  add(carries, flip);
  drain(at(go, 1), Share(carries, -sign));
  returnOrOverflow();
}

void Words::giveSign(Lane lane, bool mayBeNegative, bool notesOverflow) {
  Cell isWrong = note(0);
  auto keep = [&] {
    if (!notesOverflow)
      return;
    testNegative(lane);
    drain(result(), isWrong);
  };
  auto invert = [&] {
    negate(lane);
    if (!notesOverflow)
      return;
    testLess({zero}, {lane}, allPlanes());
    drain(result(), isWrong);
  };
  mayBeNegative ? when(result(), at(flag), invert, keep) : keep();
}

void Words::stopIfNoted() {
  drain(note(0), at(flag));
  returnOrOverflow();
}

void Words::saturateIfNoted(Lane lane) {
  whenAny(note(0), [&] {
    forEachPlane(allPlanes(), [&] { set(at(lane), -1); });
    returnToBase();
  });
}

void Words::addSmall(Lane lane, int amount, int planes, bool isChecked) {
  assert(amount && std::abs(amount) < cellValues && (!isChecked || planes == allPlanes()));
  Cell digit = at(lane), carries = at(flag), carry = at(go), isOnRail = at(railOf(planes));
  auto passOn = [&] {
    when(carries, [&] {
      up();
      addTo(carry, isOnRail, at(fifth));
    });
  };
  if (std::abs(amount) == 1) {
    add(carry, 1);
  } else {
    // Adding carries exactly when subtracting its complement does not borrow.
    Cell borrows = amount < 0 ? carries : at(sixth);
    setLarge(at(spare), -amount, at(fifth));
    drain(digit, at(sum));
    subtractNoting(at(sum), at(spare), borrows, at(fifth));
    drain(at(sum), digit);
    if (amount > 0) {
      add(carries, 1);
      drain(borrows, Share(carries, -1));
    }
    passOn();
  }
  repeat(carry, [&] {
    add(digit, amount > 0);
    noteZero(carries, digit, at(fifth));
    add(digit, -(amount < 0));
    passOn();
  });
  if (!isChecked)
    return returnToBase();
  // With the top byte biased, a carry leaves the word only on an overflow.
  noteZero(at(flag), isOnRail, at(fifth));
  returnOrOverflow();
}

} // namespace nzc::bf::bytes
