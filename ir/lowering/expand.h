// Fits a module to what a target can do. Every target has constants, locals, globals, `Add`, `Sub`, `Lt`, `Not`,
// `Load`, `Store`, bytes in and out, calls and control flow; each other operation has a routine here that is made of
// those.
#pragma once

#include "ir/passes/passes.h"

#include <functional>

namespace nzc::ir {

enum class Support : uint8_t {
  Inline,  ///< Cheap enough to stand wherever it is used.
  Shared,  ///< The target has it, but it is so large that one copy should serve all its uses.
  Missing, ///< Replace it by simpler operations.
};

/// Asked about each operation, with the operands whose ranges and constants may decide it.
using Capabilities = std::function<Support(Op op, Safety safety, llvm::ArrayRef<Expr> operands)>;

/// Replaces what is missing, and optimises the result. The module must have been optimised, so that it has ranges.
/// Functions that are marked native stay as they are.
void expandMissing(Module& module, const Capabilities& capabilities, Goal goal);

/// Moves each shared operation that is used twice into a function of its own.
void shareLargeOperations(Module& module, const Capabilities& capabilities);

inline bool areNatural(llvm::ArrayRef<Expr> operands) {
  return llvm::all_of(operands, [](const Expr& operand) { return operand.range.isNatural(); });
}
/// The easy case of a division, which is all that a target needs to have.
inline bool isNaturalDivision(llvm::ArrayRef<Expr> operands) {
  return operands[0].range.isNatural() && operands[1].range.low > 0;
}

} // namespace nzc::ir
