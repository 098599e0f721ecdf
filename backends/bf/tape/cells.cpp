#include "backends/bf/tape/cells.h"

#include <llvm/ADT/SmallVector.h>

namespace nzc::bf {

void Cells::goPastEnd(Lane lane) {
  up();
  scan(at(lane), stride());
}

void Cells::returnWith(Lane condition) {
  loop(at(condition), [&] {
    clear(at(condition));
    returnAlong(rail);
    add(result(), 1);
  });
  returnAlong(rail);
}

void Cells::returnOrOverflow() {
  returnAlong(rail);
  mayStop();
  ++checks;
}

void Cells::declareZero(Cell cell) {
  if (usesIdioms())
    clear(cell);
}

void Cells::copyCell(Cell cell, llvm::ArrayRef<Share> targets, int plane) {
  declareZero(at(spare, plane));
  copy(cell, targets, at(spare, plane));
}

void Cells::ifNonZero(Cell cell, Code body, int plane) {
  declareZero(at(spare, plane));
  loop(cell, [&] {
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

void Cells::switchOnResult(unsigned cases, llvm::function_ref<void(unsigned)> body) {
  auto from = [&](auto& self, unsigned index) -> void {
    if (index + 1 == cases)
      return body(index);
    when(
        result(), at(flag), [&] { self(self, index + 1); }, [&] { body(index); });
  };
  from(from, 0);
}

void Cells::subtractNoting(Cell a, Cell b, Cell below, Cell helper) {
  clear(helper);
  loop(b, [&] {
    loop(a, [&] {
      add(below, -1);
      drain(a, helper);
    });
    drain(helper, a);
    add(below, 1);
    add(a, -1);
    add(b, -1);
  });
}

void Cells::divideSumBySpare(llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder, int plane) {
  for (Lane lane : {flag, go, fifth, sixth})
    clear(at(lane, plane));
  add(at(flag, plane), 1);
  // n d 1 0 0 0 becomes 0 (d - n % d) (n % d + 1) (n / d) 0 0.
  command(at(sum, plane), "[->-[>+>>]>[[-<+>]+>+>>]<<<<<]");
  clear(at(spare, plane));
  add(at(flag, plane), -1);
  drain(at(flag, plane), remainder);
  drain(at(go, plane), quotient);
}

void Cells::divideSum(int bound, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                      int plane) {
  constexpr int mostComparisons = 2, shortLadder = 3;
  Cell total = at(sum, plane), low = at(spare, plane), high = at(flag, plane);
  auto give = [&](llvm::ArrayRef<Share> targets, int units) {
    for (Share target : targets)
      add(target.cell, target.factor * units);
  };
  int largestQuotient = bound / divisor;
  if (usesIdioms() && largestQuotient > mostComparisons) {
    declareZero(low);
    add(low, divisor);
    return divideSumBySpare(quotient, remainder, plane);
  }
  if (usesIdioms()) {
    for (int round = 0; round < largestQuotient; ++round) {
      declareZero(low);
      declareZero(high);
      add(low, divisor);
      subtractNoting(total, low, high, at(go, plane));
      give(quotient, 1);
      llvm::SmallVector<Share> undone{{total, divisor}};
      for (Share target : quotient)
        undone.emplace_back(target.cell, -target.factor);
      drain(high, undone);
    }
    return drain(total, remainder);
  }
  // A ladder of tests costs a plain interpreter only a few steps for each unit.
  bool crossesOnce = largestQuotient <= 1 || bound <= shortLadder;
  int steps = largestQuotient * divisor;
  countDown(
      total, steps,
      [&](int count) {
        add(low, count % divisor ? 1 : 1 - divisor);
        if (count % divisor == 0)
          give(crossesOnce ? quotient : llvm::ArrayRef<Share>(high), 1);
      },
      [&] { drain(total, low); });
  if (!crossesOnce)
    drain(high, quotient);
  drain(low, remainder);
}

void Cells::writeText(llvm::StringRef bytes) {
  int current = 0;
  for (uint8_t byte : bytes) {
    if (byte + 3 < std::abs(byte - current) / 3) {
      clear(at(flag));
      current = 0;
    }
    // The value never passes through 255, where clearing it would be slow.
    for (int rest = byte - std::exchange(current, byte), part = 0; rest; rest -= part)
      addLarge(at(flag), part = std::clamp(rest, -127, 127), at(go));
    write(at(flag));
  }
  if (current)
    clear(at(flag));
}

} // namespace nzc::bf
