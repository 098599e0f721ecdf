#include "backends/bf/words/words.h"

namespace nzc::bf {

void Words::invertResult() {
  add(at(flag), 1);
  drain(result(), Share(at(flag), -1));
  drain(at(flag), result());
}

void Words::testNonZero(Lane lane) {
  ifNonZero(
      at(lane, 1), [&] { add(result(), 1); }, 1);
}

void Words::testNegative(Lane lane) {
  goPastEnd(lane);
  down();
  lookUp(at(lane), {0, 1, 0}, at(go));
  returnWith(go);
}

void Words::testLongerThan(Word word, int planes) {
  if (!word.isSigned)
    return ifNonZero(
        at(word.lane, planes + 1), [&] { add(result(), 1); }, planes + 1);
  up(planes + 1);
  loop(at(word.lane), [&] {
    scan(at(word.lane), stride());
    down();
    lookUp(at(word.lane), {0, 0, 1}, at(go));
    returnWith(go);
  });
  returnAlong(rail);
}

void Words::testDiffersFrom(Lane lane, int64_t constant) {
  std::vector<int> cells = cellsOf(constant);
  cells.push_back(0);
  for (int plane = 1; plane <= int(cells.size()); ++plane) {
    int expected = cells[plane - 1];
    if (usesIdioms() || !expected) {
      add(at(lane, plane), -expected);
      ifNonZero(
          at(lane, plane), [&] { add(at(go, 1), 1); }, plane);
      add(at(lane, plane), expected);
    } else {
      std::vector<int> differs(std::min(expected + 2, radix() + digitBias), 1);
      differs[expected] = 0;
      lookUp(at(lane, plane), differs, at(go, 1), plane);
    }
  }
  loop(at(go, 1), [&] {
    clear(at(go, 1));
    add(result(), 1);
  });
}

/// From the top of the longer word down to the first difference, where a sign digit < no digit < any other digit.
void Words::compareFromTop(Word a, Word b, bool onlyDiffers) {
  bool swapsSign = !onlyDiffers && (a.isSigned || b.isSigned);
  auto loadRank = [&](Word word, Cell target) {
    Cell digit = at(word.lane);
    if (!swapsSign)
      return copyCell(digit, Share(target));
    add(target, 1);
    when(digit, [&] {
      add(target, -1);
      add(at(spare), 1);
      loop(digit, [&] {
        add(target, 1);
        drain(digit, {target, at(spare)});
      });
    });
    drain(at(spare), digit);
  };
  goPastEnd(a.lane);
  scan(at(b.lane), stride());
  add(at(flag), 1);
  when(at(flag), [&] {
    down();
    loadRank(a, at(sum));
    loadRank(b, at(flag));
    // Leaves `go` above 0 if a is less, and otherwise `sum` if it is greater.
    if (usesIdioms()) {
      subtractNoting(at(sum), at(flag), at(go), at(spare));
    } else {
      when(at(flag), [&] {
        add(at(go), 1);
        when(at(sum), [&] {
          add(at(go), -1);
          drain(at(sum), at(spare));
        });
        drain(at(spare), at(sum));
      });
    }
    copyCell(at(rail), Share(at(flag)));
    loop(at(sum), [&] {
      clear(at(sum));
      onlyDiffers ? add(at(go), 1) : clear(at(flag));
    });
    loop(at(go), [&] {
      clear(at(go));
      clear(at(flag));
      returnAlong(rail);
      add(result(), 1);
    });
  });
  returnAlong(rail);
}

void Words::testLess(Word a, Word b) { compareFromTop(a, b, false); }
void Words::testDiffers(Word a, Word b) { compareFromTop(a, b, true); }

} // namespace nzc::bf
