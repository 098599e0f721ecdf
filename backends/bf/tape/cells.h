// Arithmetic on single cells, and moving about the planes.
#pragma once

#include "backends/bf/tape/tape_layout.h"

namespace nzc::bf {

class Cells : public Tape, public TapeLayout {
public:
  explicit Cells(const TapeLayout& layout) : TapeLayout(layout) { guardWith(at(rail, 1), at(spare, 1)); }

  /// Header cells that one operation may keep values in.
  static constexpr unsigned notes = 3;
  Cell note(unsigned index) const { return header(index); }
  /// Where a condition, or any value that fits a cell, waits in the base plane.
  Cell result() const { return at(sum); }

  void up(int planes = 1) { shift(planes * stride()); }
  void down(int planes = 1) { shift(-planes * stride()); }
  /// From the base to the first empty plane of the lane.
  void goPastEnd(Lane lane);
  /// Down to the base, along a lane that is filled from here on.
  void returnAlong(Lane lane) { scan(at(lane), -stride()); }
  /// Returns to the base and sets `result` if the flag in this plane is set; returns in any case.
  void returnWith(Lane condition);

  /// Returns along the rail. From beyond its end that strands the head, which stops the program.
  void returnOrOverflow();
  /// How many times that was written.
  size_t checks = 0;

  /// Lets an optimising interpreter know that a cell is 0, where its idioms depend on that.
  void declareZero(Cell cell);
  /// Like `Tape::copy`, through `spare`.
  void copyCell(Cell cell, llvm::ArrayRef<Share> targets, int plane = 0);
  /// Runs `body` once if the cell is not 0, and keeps the cell. `body` must leave that plane's `spare` alone.
  void ifNonZero(Cell cell, Code body, int plane = 0);
  /// Calls `step(n)` in nested tests for each n from 1 that the cell reaches, counting it down, then `beyond` if there
  /// is more. One of them must leave the cell 0.
  void countDown(Cell cell, int steps, llvm::function_ref<void(int)> step, Code beyond = {});
  /// Adds `table[cell]` to the target, with the last entry for all larger values, and keeps the cell.
  void lookUp(Cell cell, llvm::ArrayRef<int> table, Cell target, int plane = 0);
  /// Runs the case that `result` names, and clears it.
  void switchOnResult(unsigned cases, llvm::function_ref<void(unsigned)> body);

  /// below += a < b, a -= b, b = 0, with the zero cell `helper`.
  void subtractNoting(Cell a, Cell b, Cell below, Cell helper);
  /// Divides this plane's `sum`, which is at most `bound`, and clears it. The other scratch cells must be 0.
  void divideSum(int bound, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                 int plane = 0);
  /// The same by the divisor in `spare`, in a plane with six zero cells.
  void divideSumBySpare(llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder, int plane = 0);

  void writeText(llvm::StringRef bytes);
};

} // namespace nzc::bf
