// Moves parts of a function into functions of their own, so that a target can run them in another way.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// No `Break` or `Return` leads out of it.
bool isSelfContained(const Stmt& stmt);

/// Replaces the outermost blocks and loops that `wanted` picks by calls. They must be self-contained.
void outline(Module& module, Function& function, llvm::function_ref<bool(const Stmt&)> wanted);

} // namespace nzc::ir
