// Tests of words.
#include "backends/bf/bytes/words.h"

namespace nzc::bf::bytes {

/// Goes to the base, and moves `flag` from this plane to `result()`.
void Words::returnWithFlag() {
  when(at(flag), [&] {
    returnToBase();
    add(result(), 1);
  });
  returnToBase();
}

/// With code for each plane, nested so that it stops at the first where the words differ. There `found` runs with the
/// origin at the base, and must use up that plane's `spare`, the difference.
void Words::untilFirstDifference(Word a, Word b, int planes, bool isFromTop, llvm::function_ref<void(int)> found) {
  auto from = [&](auto& self, int done) -> void {
    int plane = isFromTop ? planes - 1 - done : done;
    Cell difference = at(spare, plane), isSame = at(flag, plane);
    bool isLast = done + 1 == planes;
    up(plane);
    clear(at(spare));
    load({a.lane}, at(spare));
    load(b, Share(at(spare), -1));
    down(plane);
    if (!isLast)
      set(isSame, 1);
    once(difference, [&] {
      if (!isLast)
        clear(isSame);
      found(plane);
    });
    if (!isLast)
      when(isSame, [&] { self(self, done + 1); });
  };
  from(from, 0);
}

void Words::testLess(Word a, Word b, int planes) {
  Cell difference = at(sum), first = at(spare), again = at(go);
  if (planes == 1) {
    load(a, first);
    load(b, at(flag));
    subtractNoting(first, at(flag), result(), at(fifth));
    return clear(first);
  }
  if (unrolls && planes < allPlanes())
    return untilFirstDifference(a, b, planes, /*isFromTop=*/true, [&](int plane) {
      Cell byte = at(go, plane), isLess = at(sixth, plane);
      addTo(byte, at(a.lane, plane), at(fifth, plane));
      subtractNoting(byte, at(spare, plane), isLess, at(fifth, plane));
      clear(byte);
      drain(isLess, result());
    });
  // From the top down to the first byte that differs.
  scan(at(railOf(planes)), stride());
  doWhile(again, [&] {
    down();
    clear(difference);
    clear(first);
    load(a, {difference, first});
    load(b, Share(difference, -1));
    load({wayBack}, again);
    // A difference is above the first byte only if it has wrapped.
    once(difference, [&] {
      clear(again);
      subtractNoting(first, difference, at(flag), at(fifth));
    });
    clear(first);
  });
  returnWithFlag();
}

void Words::testDiffers(Word a, Word b, int planes) {
  Cell difference = at(spare), isSame = at(flag), again = at(go);
  if (planes == 1 || (unrolls && planes < allPlanes()))
    return untilFirstDifference(a, b, planes, /*isFromTop=*/false, [&](int plane) {
      clear(at(spare, plane));
      add(result(), 1);
    });
  // From the lowest byte, which is the likeliest to differ.
  doWhile(again, [&] {
    clear(difference);
    load(a, difference);
    load(b, Share(difference, -1));
    set(isSame, 1);
    whenAny(difference, [&] {
      clear(isSame);
      returnToBase();
      add(result(), 1);
    });
    when(isSame, [&] {
      up();
      load({railOf(planes)}, again);
    });
  });
  returnToBase();
}

/// In the top plane, `prepare` may add to the copy of the word's cell in `sum`, and puts the bound in `spare`.
void Words::testTopByteBelow(Lane lane, Code prepare) {
  scan(at(rail), stride());
  down();
  load({lane}, at(sum));
  prepare();
  subtractNoting(at(sum), at(spare), at(flag), at(fifth));
  clear(at(sum));
  returnWithFlag();
}

void Words::testNegative(Lane lane) {
  testTopByteBelow(lane, [&] { load({zero}, at(spare)); });
}

void Words::testTopByteWithin(Lane lane, int limit) {
  testTopByteBelow(lane, [&] {
    addLarge(at(sum), limit - topBias, at(fifth));
    setLarge(at(spare), 2 * limit, at(fifth));
  });
}

void Words::testLongerThan(Lane lane, int planes) {
  // The cells are looked at from the top down, so that the flag is beside the lowest.
  Cell isLonger = at(flag, planes), top = at(go, allPlanes() - 1);
  clear(top);
  for (Lane each : {lane, zero})
    addTo(top, at(each, allPlanes() - 1), at(fifth, allPlanes() - 1));
  whenAny(top, [&] { set(isLonger, 1); });
  for (int plane = allPlanes() - 2; plane >= planes; --plane)
    unlessZero(at(lane, plane), at(fifth, plane), [&] { set(isLonger, 1); });
  when(isLonger, [&] { add(result(), 1); });
}

} // namespace nzc::bf::bytes
