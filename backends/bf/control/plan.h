#pragma once

#include "ir/isa/pieces.h"
#include "ir/lowering/pipeline.h"
#include "ir/lowering/slots.h"

namespace nzc::bf {

class Machine;
struct Blueprint;

/// A module that is ready to be written, and the machine that it was fitted to.
struct Plan {
  std::function<std::unique_ptr<Machine>(const Blueprint&)> buildMachine;
  bool isForBytes = false; ///< Otherwise it is for the machine of bits.
  ir::Module module;
  ir::Slots slots = {};
  std::vector<bool> isNumbered = {}; ///< From `numberRecursiveCalls`.
  ir::Pieces pieces = {};
  bool shiftsFrames = false;
  bool walksMemory = false;
  /// The cells of the header in which a piece can leave an order, of which the last holds the `verdict`.
  unsigned orderCells = 0;
  double orderRuns = 0;                       ///< A guess at how many orders are obeyed.
  ir::Range storedValues = ir::Range::none(); ///< Empty unless a courier serves the memory.
  /// It is likely to use so much memory that longer hops are worth slower code.
  bool needsLongHops = false;
  std::vector<int> hopLengths = {};     ///< What the courier's longest hop may be, the longest first.
  std::optional<size_t> mostCells = {}; ///< Of the tape. Only for the machine of bits.
  bool wantsSmallest = false;

  // The last steps, once the module has only what the machine can write.
  void assignSlots(ir::Recursion recursion, ir::Convention convention);
  void cut() { pieces = ir::cutIntoPieces(module, isNumbered, rounds()); }

  /// The machine of bytes is for contests, whose inputs are large.
  ir::Rounds rounds() const { return isForBytes ? ir::Rounds(ir::roundsOnLargeInput) : nullptr; }
  /// A flag beyond all the others, which stands for what the last order found. A branch on it uses it up.
  ir::Expr verdict() const { return {ir::Op::Local, ir::slotOf(ir::SlotKind::Flag, slots.flags), {0, 1}}; }
};

/// What the late passes must know of either machine.
ir::MachineModel machineModel(ir::Capabilities capabilities, ir::Goal goal);

/// A word must hold its sign, and the address after the last.
inline int64_t mostWordsOfMemory(unsigned wordBits) { return int64_t(1) << std::min(23U, wordBits - 2); }

/// All that memory ever holds. Empty if the module uses none.
ir::Range findStoredValues(const ir::Module& module);

} // namespace nzc::bf
