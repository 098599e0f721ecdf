#include "backends/bf/bits/cells.h"

namespace nzc::bf::bits {

void Cells::goPastEnd(Lane lane) {
  up();
  scan(at(lane), stride());
}

void Cells::goToTop(Lane lane) {
  goPastEnd(lane);
  down();
}

void Cells::returnWith(Lane condition) {
  assert(condition != sum && "the test ends at the base, where `sum` is the result");
  whenAny(at(condition), [&] {
    returnAlong(rail);
    add(result(), 1);
  });
  returnAlong(rail);
}

void Cells::returnOrOverflow() {
  returnAlong(rail);
  mayStop();
  ++overflowChecks;
}

void Cells::copyCell(Cell cell, llvm::ArrayRef<Share> targets, int plane) { copy(cell, targets, at(spare, plane)); }

void Cells::ifNonZero(Cell cell, Code body, int plane) {
  once(cell, [&] {
    body();
    drain(cell, at(spare, plane));
  });
  drain(at(spare, plane), cell);
}

void Cells::countDown(Cell cell, int steps, llvm::function_ref<void(int)> step, Code beyond) {
  auto from = [&](auto& self, int count) -> void {
    if (count > steps)
      return beyond ? beyond() : void();
    when(cell, [&] {
      step(count);
      self(self, count + 1);
    });
  };
  from(from, 1);
}

void Cells::lookUp(Cell cell, llvm::ArrayRef<int> table, Cell target, int plane) {
  assert(!table.empty() && "the last entry stands for all larger values");
  Cell kept = at(spare, plane);
  add(target, table[0]);
  countDown(
      cell, int(table.size()) - 1,
      [&](int value) {
        add(kept, 1);
        add(target, table[value] - table[value - 1]);
      },
      [&] { drain(cell, kept); });
  drain(kept, cell);
}

/// By nested tests, which cost a plain interpreter only a few steps for each unit.
void Cells::divideSum(int bound, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                      int plane) {
  assert(bound <= largestCell && divisor > 0 && "the dividend must not wrap");
  constexpr int shortLadder = 3;
  Cell total = at(sum, plane), rest = at(spare, plane), multiples = at(flag, plane);
  int largestQuotient = bound / divisor;
  // The targets may be far away, so a long ladder gathers the quotient nearby and makes the trip once.
  bool gathers = largestQuotient > 1 && bound > shortLadder;
  Share gathered(multiples);
  countDown(
      total, largestQuotient * divisor,
      [&](int count) {
        add(rest, count % divisor ? 1 : 1 - divisor);
        if (count % divisor == 0)
          for (Share target : gathers ? llvm::ArrayRef(gathered) : quotient)
            add(target.cell, target.factor);
      },
      [&] { drain(total, rest); });
  if (gathers)
    drain(multiples, quotient);
  drain(rest, remainder);
}

} // namespace nzc::bf::bits
