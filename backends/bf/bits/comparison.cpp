// Tests of words.
#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

void Words::testNonZero(Lane lane) {
  ifNonZero(
      at(lane, 1), [&] { add(result(), 1); }, 1);
}

void Words::testNegative(Lane lane) {
  goToTop(lane);
  lookUp(at(lane), isSignDigit, at(go));
  returnWith(go);
}

void Words::testLongerThan(Word word, int planes) {
  assert(planes >= 0 && planes < digits() && "the plane to look at must be on the rail");
  if (!word.isSigned)
    return ifNonZero(
        at(word.lane, planes + 1), [&] { add(result(), 1); }, planes + 1);
  up(planes + 1);
  once(at(word.lane), [&] {
    // It is long enough, but may be negative.
    scan(at(word.lane), stride());
    down();
    lookUp(at(word.lane), isDigit, at(go));
    returnWith(go);
  });
  returnAlong(rail);
}

void Words::testDiffersFrom(Lane lane, int64_t constant) {
  std::vector<int> cells = cellsOf(constant);
  cells.push_back(0);
  Cell differences = at(go, 1);
  for (int plane = 1; plane <= int(cells.size()); ++plane) {
    int expected = cells[plane - 1];
    if (!expected) {
      ifNonZero(
          at(lane, plane), [&] { add(differences, 1); }, plane);
    } else {
      // A cell that wrapped below 0 would be slow to move. The table ends with the next value, if a cell can hold it.
      int lastEntry = std::min(expected + 1, radix - 1 + digitBias);
      std::vector<int> differs(lastEntry + 1, 1);
      differs[expected] = 0;
      lookUp(at(lane, plane), differs, differences, plane);
    }
  }
  whenAny(differences, [&] { add(result(), 1); });
}

/// Adds the *rank* of the lane's cell in this plane to `target`: 0 for a sign digit, 1 for an empty cell, and the cell
/// itself for a digit. The origin and the cell stay. Borrows `spare`.
void Words::loadRank(Lane lane, Cell target) {
  Cell cell = at(lane);
  add(target, 1);
  when(cell, [&] {
    add(target, -1);
    add(at(spare), 1);
    once(cell, [&] {
      add(target, 1);
      drain(cell, {target, at(spare)});
    });
  });
  drain(at(spare), cell);
}

/// Before: `sum` and `flag` hold two ranks.
/// After: `flag` is 0. `go` is not 0 if the first was less; otherwise `sum` is not 0 if it was greater. The origin
/// stays.
void Words::compareRanks() {
  // Takes 1 off both in each round, but `sum` stops at 0.
  repeat(at(flag), [&] {
    add(at(go), 1);
    when(at(sum), [&] {
      add(at(go), -1);
      drain(at(sum), at(spare));
    });
    drain(at(spare), at(sum));
  });
}

/// From the top of the longer word down to the first difference. Starts and ends at rest, as the tests do.
void Words::compareFromTop(Word a, Word b, bool onlyDiffers) {
  // Unless a sign digit has to come before an empty cell, the cells can be their own ranks.
  bool needsRanks = !onlyDiffers && (a.isSigned || b.isSigned);
  auto load = [&](Lane lane, Cell target) { needsRanks ? loadRank(lane, target) : copyCell(at(lane), Share(target)); };
  Cell again = at(flag), holds = at(go);
  goPastEnd(a.lane);
  scan(at(b.lane), stride());
  doWhile(again, [&] {
    down();
    load(a.lane, at(sum));
    load(b.lane, at(flag));
    compareRanks();
    copyCell(at(rail), Share(again)); // The base is the last plane to look at.
    whenAny(at(sum), [&] { onlyDiffers ? add(holds, 1) : clear(again); });
    whenAny(holds, [&] {
      clear(again);
      returnAlong(rail);
      add(result(), 1);
    });
  });
  returnAlong(rail);
}

void Words::testLess(Word a, Word b) { compareFromTop(a, b, /*onlyDiffers=*/false); }
void Words::testDiffers(Word a, Word b) { compareFromTop(a, b, /*onlyDiffers=*/true); }

} // namespace nzc::bf::bits
