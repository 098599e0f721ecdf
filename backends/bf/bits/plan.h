// Fits a module to the machine of bits.
#pragma once

#include "backends/bf/control/machine.h"

namespace nzc::bf::bits {

/// The `Device` statements that loads and stores become.
namespace device {
inline constexpr llvm::StringLiteral access = "access", stepUp = "step up", stepDown = "step down", take = "take",
                                     put = "put";
} // namespace device

/// The module must have been optimised.
Plan makePlan(ir::Module module, ir::Goal goal);

std::unique_ptr<Machine> buildMachine(const Blueprint& blueprint);

} // namespace nzc::bf::bits
