// What the control flow needs of a machine, whose business is the words: how they lie, and what is done with them.
//
// Everything here starts and ends *at rest*: the origin is at the base, and the scratch lanes and the notes are 0.
#pragma once

#include "backends/bf/control/exits.h"
#include "backends/bf/control/plan.h"

#include <functional>

namespace nzc::bf {

inline bool isConstantIn(const ir::Expr& expr, ir::Range range) {
  return expr.isConstant() && range.contains(expr.immediate);
}

/// What a machine is built for.
struct Blueprint {
  const Plan& plan;
  unsigned headerCells, firstFlag;
  /// Lanes for the values within a statement. A draft has none, and finds how many it takes.
  unsigned temporaries;
  /// One of the plan's `hopLengths`.
  int hopLength;
};

class Machine {
public:
  virtual ~Machine() = default;

  virtual Planes& planes() = 0;
  virtual Exits& exits() = 0;

  // The start, in this order. Only the last ends at rest.

  /// From the first cell of an empty tape, leaving room on the left for all that lies there.
  virtual void goToBase() = 0;
  virtual void writeData() = 0;
  virtual void layRails() = 0;

  /// Says whether the code from here on runs so often that bytes are well spent on its speed.
  virtual void setHot(bool) {}
  /// Writes a statement that holds no others and that, but for an error, goes on to the next.
  virtual void write(const ir::Stmt& stmt) = 0;
  /// `write` may put off some copies. This must come before any other code.
  virtual void finishCopies() {}
  /// Writes what runs after each piece, and before any leaf that it calls.
  virtual void finishRound() {}
  /// Sets `result()` to whether the value is not 0, or to the opposite. Returns whether it is the opposite.
  virtual bool testOrOpposite(const ir::Expr& condition) = 0;
  /// Sets `result()` to a value that fits a cell. False, with no code, if the machine has no short way to do so.
  virtual bool loadResult(const ir::Expr&) { return false; }

  /// Both move the machine, with the globals and the first slots, between the frames of a recursive function and its
  /// caller. The ranges are those of the arguments, or of the results.
  virtual void enterFrame(const ir::Function& callee, llvm::ArrayRef<ir::Range> arguments) = 0;
  virtual void leaveFrame(const ir::Function& callee, llvm::ArrayRef<ir::Range> results) = 0;

  /// About how much of the size depends on `Blueprint::hopLength`. The program must have a courier.
  virtual size_t bytesOfHops() const = 0;
  /// Whether it can start within `Plan::mostCells`.
  virtual bool fitsTape() const { return true; }
  virtual unsigned temporariesUsed() const = 0;
};

} // namespace nzc::bf
