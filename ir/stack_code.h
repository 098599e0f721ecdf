// A function as a flat list of instructions, with jumps in place of structure.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

struct Instruction {
  Op op;
  Safety safety = Safety::Proven;
  int64_t immediate = 0; ///< `SetLocal` has its local here.
  Place place = {};
  llvm::ArrayRef<Expr> operands = {}; ///< The function's trees that give them, for their ranges.
};

/// Labels are numbered from 0 within the function.
std::vector<Instruction> toStackCode(const Function& function);

} // namespace nzc::ir
