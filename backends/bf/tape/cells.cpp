#include "backends/bf/tape/cells.h"

#include <llvm/ADT/SmallVector.h>

namespace nzc::bf {

Cells::Cells(const TapeLayout& layout) : TapeLayout(layout) {
  assert(nibbleBits % digitBits == 0 && wordBits % nibbleBits == 0 && "nibbles are whole digits, words whole nibbles");
  guardWith(running(), at(spare, 1));
}

Cell Cells::note(unsigned index) const {
  assert(index < notes && "the cells after the notes are not an operation's to use");
  return header(index);
}

void Cells::climb(Lane lane, Code body) {
  loop(at(lane), [&] {
    body();
    up();
  });
}

void Cells::descend(Lane lane, Code body) {
  loop(at(lane), [&] {
    body();
    down();
  });
}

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

void Cells::subtractNoting(Cell a, Cell b, Cell below, Cell helper) {
  clear(helper);
  // Takes 1 off both until `b` is used up, and notes the round that finds `a` at 0.
  loop(b, [&] {
    once(a, [&] {
      add(below, -1);
      drain(a, helper);
    });
    drain(helper, a);
    add(below, 1);
    add(a, -1);
    add(b, -1);
  });
}

void Cells::divideSum(int bound, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                      int plane) {
  assert(bound <= largestCell && divisor > 0 && "the dividend must not wrap");
  constexpr int mostSubtractions = 2;
  if (!usesIdioms())
    return divideByLadder(bound, divisor, quotient, remainder, plane);
  if (bound / divisor <= mostSubtractions)
    return divideBySubtracting(bound / divisor, divisor, quotient, remainder, plane);
  declareZero(at(spare, plane));
  add(at(spare, plane), divisor);
  divideSumBySpare(quotient, remainder, plane);
}

void Cells::divideSumBySpare(llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder, int plane) {
  for (Lane lane : {flag, go, fifth, sixth})
    clear(at(lane, plane));
  add(at(flag, plane), 1);
  //         sum  spare      flag       go     fifth  sixth
  // before  n    d          1          0      0      0
  // after   0    d - n % d  n % d + 1  n / d  0      0
  command(at(sum, plane), "[->-[>+>>]>[[-<+>]+>+>>]<<<<<]");
  clear(at(spare, plane));
  add(at(flag, plane), -1);
  drain(at(flag, plane), remainder);
  drain(at(go, plane), quotient);
}

/// Adds one unit to the targets.
void Cells::give(llvm::ArrayRef<Share> targets) {
  for (Share target : targets)
    add(target.cell, target.factor);
}

/// A `divideSum` that subtracts the divisor in each round, and takes that back if it went below 0.
void Cells::divideBySubtracting(int rounds, int divisor, llvm::ArrayRef<Share> quotient,
                                llvm::ArrayRef<Share> remainder, int plane) {
  Cell total = at(sum, plane), subtrahend = at(spare, plane), wentBelow = at(flag, plane);
  llvm::SmallVector<Share> undone{{total, divisor}};
  for (Share target : quotient)
    undone.emplace_back(target.cell, -target.factor);
  for (int round = 0; round < rounds; ++round) {
    declareZero(subtrahend);
    declareZero(wentBelow);
    add(subtrahend, divisor);
    subtractNoting(total, subtrahend, wentBelow, at(go, plane));
    give(quotient);
    drain(wentBelow, undone);
  }
  drain(total, remainder);
}

/// A `divideSum` by nested tests, which cost a plain interpreter only a few steps for each unit.
void Cells::divideByLadder(int bound, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                           int plane) {
  constexpr int shortLadder = 3;
  Cell total = at(sum, plane), rest = at(spare, plane), multiples = at(flag, plane);
  int largestQuotient = bound / divisor;
  // The targets may be far away, so a long ladder gathers the quotient nearby and makes the trip once.
  bool gathers = largestQuotient > 1 && bound > shortLadder;
  countDown(
      total, largestQuotient * divisor,
      [&](int count) {
        add(rest, count % divisor ? 1 : 1 - divisor);
        if (count % divisor == 0)
          gathers ? add(multiples, 1) : give(quotient);
      },
      [&] { drain(total, rest); });
  if (gathers)
    drain(multiples, quotient);
  drain(rest, remainder);
}

void Cells::switchOnResult(unsigned cases, llvm::function_ref<void(unsigned)> body) {
  assert(cases > 0 && "one of the cases always runs");
  auto from = [&](auto& self, unsigned index) -> void {
    if (index + 1 == cases)
      return body(index);
    when(
        result(), at(flag), [&] { self(self, index + 1); }, [&] { body(index); });
  };
  from(from, 0);
}

void Cells::writeText(llvm::StringRef bytes) {
  // In bytes of code: `[-]`, and about how far one gets with `addLarge`.
  constexpr int clearLength = 3, unitsPerByte = 3;
  Cell letter = at(flag);
  int current = 0;
  for (uint8_t byte : bytes) {
    if (byte + clearLength < std::abs(byte - current) / unitsPerByte) {
      clear(letter);
      current = 0;
    }
    // The value never passes through 255, where clearing it would be slow.
    for (int rest = byte - std::exchange(current, byte); rest;) {
      int part = std::clamp(rest, -INT8_MAX, INT8_MAX);
      addLarge(letter, part, at(go));
      rest -= part;
    }
    write(letter);
  }
  if (current)
    clear(letter);
}

} // namespace nzc::bf
