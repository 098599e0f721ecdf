#pragma once

#include "ir/isa/pieces.h"
#include "ir/lowering/pipeline.h"
#include "ir/lowering/slots.h"

namespace nzc::bf {

class Machine;
struct Order;

/// A module that is ready to be written, and the machine that it was fitted to.
struct Plan {
  std::unique_ptr<Machine> (*buildMachine)(const Order&);
  bool isForBytes = false; ///< Otherwise it is for the machine of bits.
  ir::Module module;
  ir::Slots slots = {};
  std::vector<bool> isNumbered = {}; ///< From `numberRecursiveCalls`.
  ir::Pieces pieces = {};
  bool shiftsFrames = false;
  bool walksMemory = false;
  bool givesOrders = false;
  ir::Range storedValues = ir::Range::none(); ///< Empty unless a courier serves the memory.
  std::vector<int> hopLengths = {};           ///< What the courier's longest hop may be, the longest first.

  // The last steps, once the module has only what the machine can write.
  void assignSlots(ir::Recursion recursion, ir::Convention convention);
  void cut() { pieces = ir::cutIntoPieces(module, isNumbered); }
};

/// What the late passes must know of either machine.
ir::MachineModel machineModel(ir::Capabilities capabilities, ir::Goal goal);

/// A word must hold its sign, and the address after the last.
inline int64_t mostWordsOfMemory(unsigned wordBits) { return int64_t(1) << std::min(23U, wordBits - 2); }

/// All that memory ever holds. Empty if the module uses none.
ir::Range findStoredValues(const ir::Module& module);

} // namespace nzc::bf
