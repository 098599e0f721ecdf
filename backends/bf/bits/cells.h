// The planes of the machine that has one bit in a cell, and arithmetic on its cells in few steps.
//
// A word has its lowest digit in plane 1, and is only as long as its value needs: a digit d is stored as d + 2, a
// negative number ends in a 1 that stands for endless ones, and 0 is an empty lane. So each word is its own rail to
// loop along. The base is all zeros.
#pragma once

#include "backends/bf/tape/planes.h"

namespace nzc::bf::bits {

inline constexpr int radix = 2, digitBias = 2, signDigit = 1;

class Cells : public Planes {
public:
  /// Four scratch lanes and the rail.
  static constexpr int lanesOfItsOwn = 5;

  explicit Cells(const TapeLayout& layout) : Planes(layout, spare) {}

  int digits() const { return int(wordBits); }

  // Moving the origin.

  /// From the base to the first empty plane of the lane.
  void goPastEnd(Lane lane);
  /// From the base to the last filled plane of the lane. If the lane is empty, the origin stays.
  void goToTop(Lane lane);
  /// From a plane of the rail to the base. Clears `condition` in the plane that it leaves, and sets `result` if that
  /// was not 0.
  void returnWith(Lane condition);
  /// From a plane of the rail to the base. From beyond the rail the origin stays, *stranded* among zeros, where
  /// `running` seems to be 0. That is how an overflow stops the program.
  void returnOrOverflow();

  // Cells. The origin stays, and the scratch cells that a routine borrows in `plane` are 0 before and after.

  /// Like `Tape::copy`. Borrows `spare`.
  void copyCell(Cell cell, llvm::ArrayRef<Share> targets, int plane = 0);
  /// Runs `body` once if the cell is not 0, and keeps the cell. Borrows `spare` after the body, which must not move the
  /// origin.
  void ifNonZero(Cell cell, Code body, int plane = 0);
  /// Calls `step(n)` in nested tests for each n from 1 that the cell reaches, counting it down. If the cell can hold
  /// more than `steps`, `beyond` must use up the rest.
  void countDown(Cell cell, int steps, llvm::function_ref<void(int)> step, Code beyond = {});
  /// Adds `table[cell]` to the target, with the last entry for all larger values, and keeps the cell. Borrows `spare`.
  void lookUp(Cell cell, llvm::ArrayRef<int> table, Cell target, int plane = 0);
  /// Divides `sum`, which is at most `bound`, adds the answers to their targets, and leaves it 0. Borrows `spare` and
  /// `flag`.
  void divideSum(int bound, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                 int plane = 0);
};

} // namespace nzc::bf::bits
