// Which locals hold a value that is still to be read.
#pragma once

#include "ir/module.h"

#include <llvm/ADT/BitVector.h>

namespace nzc::ir {

using LiveSet = llvm::BitVector;

/// Visits each statement, last to first, with the locals that are live after it, and sets `Expr::isLastUse` on the
/// way. For an `If`, those are the locals that either branch needs. Returns the locals that are live on entry.
LiveSet forEachStmtWithLiveness(Function& function, llvm::function_ref<void(Stmt&, const LiveSet&)> visit);

inline LiveSet markLastUses(Function& function) {
  return forEachStmtWithLiveness(function, [](Stmt&, const LiveSet&) {});
}

/// Removes assignments whose values nothing needs, not even through other assignments.
void removeDeadAssignments(Function& function);

/// Makes the death of every value visible, for a machine that must clear what it no longer needs: afterwards a
/// value ends either in a last use, which is its statement's only read of that local, or in a `Forget`.
void insertForgets(Function& function);

} // namespace nzc::ir
