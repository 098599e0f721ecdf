#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Visits the statement, those inside it, and those of the functions that any of them may call.
void forEachStmtReached(const Module& module, const Stmt& start, llvm::function_ref<void(const Stmt&)> visit);

} // namespace nzc::ir
