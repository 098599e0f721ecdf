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

void Words::testLess(Word a, Word b, int planes) {
  Cell difference = at(sum), first = at(spare), again = at(go);
  if (planes == 1) {
    load(a, first);
    load(b, at(flag));
    subtractNoting(first, at(flag), result(), at(fifth));
    return clear(first);
  }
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
  auto loadDifference = [&] {
    clear(difference);
    load(a, difference);
    load(b, Share(difference, -1));
  };
  if (planes == 1) {
    loadDifference();
    return whenAny(difference, [&] { add(result(), 1); });
  }
  // From the lowest byte, which is the likeliest to differ.
  doWhile(again, [&] {
    loadDifference();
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

void Words::testNegative(Lane lane) {
  scan(at(rail), stride());
  down();
  load({lane}, at(sum));
  load({zero}, at(spare));
  subtractNoting(at(sum), at(spare), at(flag), at(fifth));
  clear(at(sum));
  returnWithFlag();
}

} // namespace nzc::bf::bytes
