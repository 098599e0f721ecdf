#pragma once

#include "backends/bf/tape_layout.h"
#include "ir/isa/pieces.h"
#include "ir/lowering/slots.h"
#include "ir/passes/passes.h"

namespace nzc::bf {

/// A module that is ready to be written.
struct Plan {
  ir::Module module;
  ir::Slots slots;
  ir::Pieces pieces;
  bool shiftsFrames = false;
  ir::Range storedValues = ir::Range::none(); ///< Empty if the program has no memory.
};

/// The module must have been optimised. Loads and stores become calls of one function, whose body is a `Device`.
Plan makePlan(ir::Module module, unsigned digitBits, ir::Goal goal);

} // namespace nzc::bf
