// The late passes, which take an optimised module to one that a target can write out. A target describes its machine,
// and the order is written here alone.
#pragma once

#include "ir/lowering/expand.h"
#include "ir/run_counts.h"

namespace nzc::ir {

/// Where a machine keeps the addresses that its calls return to.
enum class ReturnStack : uint8_t {
  Unbounded, ///< On a stack that never fills, so the program must count the depth of its recursion.
  Bounded,   ///< On a stack that raises RecursionError when it is full.
  /// Each function has one place for it. A program that uses no memory then recurs in frames of its own, and any other
  /// numbers its recursive calls.
  None,
};

struct MachineModel {
  Capabilities capabilities;
  ReturnStack returnStack;
  /// Functions that differ only in their regions become one, which saves room and loses what is known of their values.
  bool mergesAcrossRegions = false;
  /// `capabilities` may answer `Support::Shared`.
  bool sharesLargeOperations = false;
  /// Beyond these, the least used variables live in memory.
  std::optional<unsigned> mostGlobals = {}, mostLiveLocals = {};
  /// So do the globals that are likely to be used less often than this, if the program uses memory anyway.
  double leastUsesOfGlobal = 0;
  Rounds rounds = {};
  /// Words of the stack that expressions may use.
  std::optional<unsigned> stackDepth = {};
  /// The machine keeps all its variables in memory, from the end of the heap up to this address, and so needs no
  /// `Root`.
  std::optional<int64_t> endOfVariables = {};
  /// Off, a machine with no return stack keeps its frames in memory, even if the program has no other use for it.
  bool mayShiftFrames = true;
};

/// How the recursive functions were made to work on a machine with `ReturnStack::None`.
struct Recursion {
  bool shiftsFrames = false;
  std::vector<bool> isNumbered = {}; ///< From `numberRecursiveCalls`.
};

/// The module must have been optimised. Leaves only operations that the machine has, no allocator and no `HeapStart`,
/// and no local live across a recursive call unless frames shift.
Recursion fitToMachine(Module& module, const MachineModel& machine, Goal goal);

} // namespace nzc::ir
