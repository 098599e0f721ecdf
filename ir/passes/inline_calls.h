#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Replaces each call of the function by a copy of it, whatever its size. It must not recur.
void inlineEveryCall(Module& module, FunctionId callee);

} // namespace nzc::ir
