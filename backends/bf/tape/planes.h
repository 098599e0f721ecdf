// What every machine has: planes to move between, and the cells at the base that control flow works with.
//
// The origin is always the `sum` cell of some plane, "this plane". Planes are counted from it.
#pragma once

#include "backends/bf/tape/idioms.h"
#include "backends/bf/tape/tape_layout.h"

namespace nzc::bf {

class Planes : public Idioms, public TapeLayout {
public:
  /// `parking` is a scratch lane that control flow does not use in the first plane.
  Planes(const TapeLayout& layout, Lane parking);

  // These cells are where their names say while the origin is at the base.

  /// Header cells that one operation may keep values in. They are 0 between operations.
  static constexpr unsigned notes = 3;
  Cell note(unsigned index) const;
  /// Where a condition, or any value that fits a cell, waits in the base plane.
  Cell result() const { return at(sum); }
  /// The first cell of the rail. It is 0 while the program skips code.
  Cell running() const { return at(rail, firstPlane); }
  /// How many places have been written that stop the program on an overflow.
  size_t overflowChecks = 0;

  // Moving the origin.

  void up(int planes = 1) { shift(planes * stride()); }
  void down(int planes = 1) { shift(-planes * stride()); }
  /// Runs `body` in this plane and in each one above, and ends in the first where the lane is empty.
  void climb(Lane lane, Code body);
  /// Runs `body` in this plane and in each one below, and ends in the first where the lane is empty.
  void descend(Lane lane, Code body);
  /// Down to the base, along a lane that is filled from here on. At the base, the origin stays.
  void returnAlong(Lane lane) { scan(at(lane), -stride()); }

  // At the base.

  /// `result()` = 1 - `result()`
  void invertResult();
  /// Runs the case that `result` names, which must be one of them. Within it, `result` and `flag` are 0.
  void switchOnResult(unsigned cases, llvm::function_ref<void(unsigned)> body) {
    switchOn(result(), at(flag), cases, body);
  }
  /// Borrows `flag` and `go`.
  void writeText(llvm::StringRef bytes);
};

} // namespace nzc::bf
