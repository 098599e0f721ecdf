// The widths of values, for a target on which every digit counts. These passes take far more time than `inferRanges`,
// and suit small programs only.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Like `inferRanges`, but follows each call with its own arguments, globals along the control flow, and short loops
/// round by round. Does nothing to a program that recurs, or that would take too long.
void refineRanges(Module& module);

using OperandFilter = llvm::function_ref<bool(const Stmt& stmt, size_t operand)>;

/// Finds the assignments by which a variable, a field or the items of a list can grow without a bound.
std::vector<Place> findEndlessGrowth(const Module& module);
/// Makes each of those raise OverflowError if the value takes more than about 16 bits, with a sign only if it can be
/// negative.
/// With `isCoordinate`, one that is part of such an operand of a statement gets only 8 bits.
void boundEndlessGrowth(Module& module, OperandFilter isCoordinate = {});

} // namespace nzc::ir
