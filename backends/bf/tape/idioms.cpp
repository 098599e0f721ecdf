#include "backends/bf/tape/idioms.h"

namespace nzc::bf {

void Idioms::set(Cell cell, int value) {
  clear(cell);
  add(cell, value);
}

void Idioms::setLarge(Cell cell, int value, Cell spare) {
  clear(spare);
  clear(cell);
  addLarge(cell, value, spare);
}

void Idioms::addTo(llvm::ArrayRef<Share> targets, Cell cell, Cell spare) {
  clear(spare);
  copy(cell, targets, spare);
}

void Idioms::unlessZero(Cell cell, Cell spare, Code body) {
  clear(spare);
  once(cell, [&] {
    body();
    drain(cell, spare);
  });
  drain(spare, cell);
}

void Idioms::noteZero(Cell flag, Cell cell, Cell spare) {
  add(flag, 1);
  unlessZero(cell, spare, [&] { add(flag, -1); });
}

void Idioms::subtractNoting(Cell a, Cell b, Cell below, Cell spare) {
  clear(spare);
  // Takes 1 off both until `b` is used up, and notes the round that finds `a` at 0.
  loop(b, [&] {
    once(a, [&] {
      add(below, -1);
      drain(a, spare);
    });
    drain(spare, a);
    add(below, 1);
    add(a, -1);
    add(b, -1);
  });
}

void Idioms::multiplyCells(Cell product, Cell a, Cell b, Cell spare) {
  clear(spare);
  clear(product);
  repeat(a, [&] { copy(b, Share(product), spare); });
}

void Idioms::divideCell(Cell dividend, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                        std::optional<Share> lastTerm) {
  Cell divisor = dividend + 1, rest = dividend + 2, whole = dividend + 3;
  for (int index = divisionCells - 1; index > 1; --index)
    clear(dividend + index);
  add(rest, 1);
  if (lastTerm)
    drain(lastTerm->cell, Share(dividend, lastTerm->factor));
  // before  n  d          1          0      0  0
  // after   0  d - n % d  n % d + 1  n / d  0  0
  command(dividend, "[->-[>+>>]>[[-<+>]+>+>>]<<<<<]");
  clear(divisor);
  add(rest, -1);
  drain(rest, remainder);
  drain(whole, quotient);
}

void Idioms::divideCellBy(Cell dividend, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                          std::optional<Share> lastTerm) {
  setLarge(dividend + 1, divisor, dividend + 2);
  divideCell(dividend, quotient, remainder, lastTerm);
}

} // namespace nzc::bf
