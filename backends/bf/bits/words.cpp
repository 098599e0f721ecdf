// Making and moving words.
#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {
namespace {

/// What every cell of the word holds at least.
int floorOf(Word word) { return word.isSigned ? signDigit : digitBias; }

} // namespace

std::vector<int> Words::cellsOf(int64_t value) const {
  std::vector<int> cells;
  for (; value != 0 && value != -1; value >>= 1)
    cells.push_back(int(value & (radix - 1)) + digitBias);
  if (value)
    cells.push_back(signDigit);
  return cells;
}

void Words::setConstant(Lane lane, int64_t value) {
  constexpr size_t mostPlanesWithoutScan = 2;
  std::vector<int> cells = cellsOf(value);
  for (int cell : cells) {
    up();
    add(at(lane), cell);
  }
  cells.size() > mostPlanesWithoutScan ? returnAlong(lane) : down(int(cells.size()));
}

void Words::erase(Lane lane) {
  up();
  climb(lane, [&] { clear(at(lane)); });
  returnAlong(rail);
}

void Words::assign(Lane target, Word source) {
  if (target == source.lane)
    return;
  Cell digit = at(source.lane);
  up();
  climb(source.lane, [&] { source.isOwned ? drain(digit, at(target)) : copyCell(digit, Share(at(target))); });
  returnAlong(rail);
}

// To raise or lower a word, only what is above its floor is moved, which takes far fewer steps. The floor is laid at
// one end and taken up at the other.

/// The origin stays, and `first` counts from it.
void Words::addToPlanes(Lane lane, int first, int count, int amount) {
  for (int plane = first; plane < first + count; ++plane)
    add(at(lane, plane), amount);
}

/// Before: this plane holds a cell of the word, and the one `planes` away only the floor.
/// After: the other way round. The origin stays.
void Words::moveAboveFloor(Word word, int planes) {
  add(at(word.lane), -floorOf(word));
  drain(at(word.lane), at(word.lane, planes));
  add(at(word.lane), floorOf(word));
}

void Words::raise(Word word, int planes, int filler) {
  assert(planes > 0 && "a cell cannot be drained into itself");
  goPastEnd(word.lane);
  addToPlanes(word.lane, 0, planes, floorOf(word));
  down();
  descend(word.lane, [&] { moveAboveFloor(word, planes); });
  addToPlanes(word.lane, 1, planes, filler - floorOf(word));
}

void Words::lower(Word word, int planes) {
  assert(planes > 0 && "a cell cannot be drained into itself");
  addToPlanes(word.lane, 1, planes, floorOf(word));
  up(planes + 1);
  climb(word.lane, [&] { moveAboveFloor(word, -planes); });
  for (int plane = 0; plane < planes; ++plane) {
    down();
    add(at(word.lane), -floorOf(word));
  }
  down();
  returnAlong(word.lane);
}

/// Adds the word's digit in this plane to the targets, where a sign digit counts as -1, and runs `ifPresent` unless the
/// cell is empty. The origin stays. An owned word's cell is empty after; any other waits in `spare` meanwhile.
void Words::loadDigit(Word word, llvm::ArrayRef<Share> targets, Code ifPresent) {
  Cell digit = at(word.lane);
  int taken = floorOf(word);
  llvm::SmallVector<Share, 4> all(targets.begin(), targets.end());
  if (!word.isOwned)
    all.push_back(at(spare));
  once(digit, [&] {
    add(digit, -taken);
    drain(digit, all);
    // A signed word's floor is below the bias, so its digit was taken one too high.
    for (Share target : targets)
      add(target.cell, (taken - digitBias) * target.factor);
    if (!word.isOwned)
      add(at(spare), taken);
    if (ifPresent)
      ifPresent();
  });
  if (!word.isOwned)
    drain(at(spare), digit);
}

void Words::fromResult(Lane target, int bound) {
  if (bound < radix)
    return once(result(), [&] {
      add(at(target, 1), digitBias);
      drain(result(), at(target, 1));
    });
  // In each plane, `sum` holds what is still to be written.
  drain(result(), at(sum, 1));
  up();
  climb(sum, [&] {
    add(at(target), digitBias);
    divideSum(bound, radix, Share(at(sum, 1)), Share(at(target)));
  });
  returnAlong(rail);
}

void Words::toResult(Word word) {
  word.isSigned = false;
  // In each plane, `sum` holds the value of the digits above.
  goToTop(word.lane);
  descend(word.lane, [&] {
    drain(at(sum), Share(at(sum, -1), radix));
    loadDigit(word, Share(at(sum, -1)));
  });
}

void Words::popNibble(Lane lane) {
  constexpr int planes = nibbleBits;
  // Nested, so that the work stops with the word. On the way out each digit joins the one below.
  auto from = [&](auto& self, int plane) -> void {
    once(at(lane, plane), [&] {
      add(at(lane, plane), -digitBias);
      if (plane < planes)
        self(self, plane + 1);
      drain(at(lane, plane), plane == 1 ? Share(result()) : Share(at(lane, plane - 1), radix));
    });
  };
  from(from, 1);
  lower({lane}, planes);
}

void Words::pushNibble(Lane lane) {
  constexpr int planes = nibbleBits;
  // What is left of the nibble climbs in `sum`, and in its last plane is a digit already.
  auto restIn = [&](int plane) { return at(plane < planes ? sum : lane, plane); };
  raise({lane}, planes, digitBias);
  drain(result(), restIn(1));
  for (int plane = 1, bound = largestNibble; plane < planes; ++plane, bound /= radix)
    divideSum(bound, radix, Share(restIn(plane + 1)), Share(at(lane, plane)), plane);
}

} // namespace nzc::bf::bits
