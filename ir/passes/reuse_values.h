#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Like `reuseValues`, but also for the arithmetic that `isDear` picks.
void reuseValuesThat(Module& module, llvm::function_ref<bool(const Expr&)> isDear);

} // namespace nzc::ir
