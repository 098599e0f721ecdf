// Arithmetic on single cells, and moving about the planes.
//
// The origin is always the `sum` cell of some plane, "this plane". Planes are counted from it.
#pragma once

#include "backends/bf/tape/tape_layout.h"

namespace nzc::bf {

class Cells : public Tape, public TapeLayout {
public:
  explicit Cells(const TapeLayout& layout);

  // These cells are where their names say while the origin is at the base.

  /// Header cells that one operation may keep values in. They are 0 between operations.
  static constexpr unsigned notes = 3;
  Cell note(unsigned index) const;
  /// Where a condition, or any value that fits a cell, waits in the base plane.
  Cell result() const { return at(sum); }
  /// The first cell of the rail. It is 0 while the program skips code, and seems so to a stranded origin.
  Cell running() const { return at(rail, 1); }

  // Moving the origin.

  void up(int planes = 1) { shift(planes * stride()); }
  void down(int planes = 1) { shift(-planes * stride()); }
  /// Runs `body` in this plane and in each one above, and ends in the first where the lane is empty.
  void climb(Lane lane, Code body);
  /// Runs `body` in this plane and in each one below, and ends in the first where the lane is empty: the base.
  void descend(Lane lane, Code body);
  /// From the base to the first empty plane of the lane.
  void goPastEnd(Lane lane);
  /// From the base to the last filled plane of the lane. If the lane is empty, the origin stays.
  void goToTop(Lane lane);
  /// Down to the base, along a lane that is filled from here on. At the base, the origin stays.
  void returnAlong(Lane lane) { scan(at(lane), -stride()); }
  /// From a plane of the rail to the base. Clears `condition` in the plane that it leaves, and sets `result` if that
  /// was not 0.
  void returnWith(Lane condition);
  /// From a plane of the rail to the base. From beyond the rail the origin stays, *stranded* among zeros, which stops
  /// the program.
  void returnOrOverflow();
  /// How many times that was written.
  size_t overflowChecks = 0;

  // Cells. The origin stays, and the scratch cells that a routine borrows in `plane` are 0 before and after.

  /// Lets an optimising interpreter know that a cell is 0, where its idioms depend on that.
  void declareZero(Cell cell);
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
  /// below += a < b, a -= b, b = 0. `helper` is 0 before and after.
  void subtractNoting(Cell a, Cell b, Cell below, Cell helper);
  /// Divides `sum`, which is at most `bound`, adds the answers to their targets, and leaves it 0. Borrows `spare` and
  /// `flag`, and with wide digits `go`, `fifth` and `sixth`.
  void divideSum(int bound, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                 int plane = 0);
  /// The same by the divisor in `spare`, which it leaves 0 too. Borrows `flag` to `sixth`: with narrow digits, only
  /// the base has them all.
  void divideSumBySpare(llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder, int plane = 0);

  // At the base.

  /// Runs the case that `result` names, which must be one of them. Within it, `result` and `flag` are 0.
  void switchOnResult(unsigned cases, llvm::function_ref<void(unsigned)> body);
  /// Borrows `flag` and `go`.
  void writeText(llvm::StringRef bytes);

private:
  void divideBySubtracting(int rounds, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                           int plane);
  void divideByLadder(int bound, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                      int plane);
  void give(llvm::ArrayRef<Share> targets);
};

} // namespace nzc::bf
