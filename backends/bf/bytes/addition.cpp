// Sums and differences, from the lowest byte. The idiom that finds a carry subtracts, so a + b is done as a - ~b - 1.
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
  Cell difference = at(sum), taken = at(spare), nextBorrow = at(flag), borrow = at(go);
  bool isTargetRead = a.lane == target || b.lane == target;
  a.isOwned = (a.isOwned || a.lane == target) && a.lane != b.lane;
  b.isOwned |= b.lane == target;
  add(borrow, !subtracts);
  forEachPlane(planes, [&] {
    clear(nextBorrow);
    set(taken, subtracts ? 0 : -1);
    clear(difference);
    load(a, difference);
    load(b, Share(taken, subtracts ? 1 : -1));
    subtractNoting(difference, taken, nextBorrow, at(fifth));
    subtractNoting(difference, borrow, nextBorrow, at(fifth));
    if (!isTargetRead)
      clear(at(target));
    drain(difference, at(target));
    drain(nextBorrow, at(go, 1));
  });
  if (!isChecked)
    clear(borrow);
  if (planes < allPlanes())
    return returnToBase();
  // The two biases have cancelled, and the last borrow is the true sign.
  down();
  if (!isChecked) {
    load({zero}, at(target));
    return returnToBase();
  }
  load({zero}, {at(target), taken});
  load({target}, difference);
  subtractNoting(difference, taken, at(flag), at(fifth));
  clear(difference);
  drain(at(go, 1), Share(at(flag), -1));
  returnOrOverflow();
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
