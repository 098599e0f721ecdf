#pragma once

#include "backends/bf/tape/tape_layout.h"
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
  bool walksMemory = false;
  ir::Range storedValues = ir::Range::none(); ///< Empty unless a courier serves the memory.
};

/// The `Device` statements that loads and stores become.
namespace device {
inline constexpr llvm::StringLiteral access = "access", stepUp = "step up", stepDown = "step down", take = "take",
                                     put = "put";
} // namespace device

/// The module must have been optimised.
Plan makePlan(ir::Module module, unsigned digitBits, ir::Goal goal);

} // namespace nzc::bf
