#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Turns each function that calls itself into a loop, which keeps what it will need after a call in a pool of its own.
/// Calls nested deeper than `deepest` raise RecursionError. Functions that call each other stay as they are.
void loopInsteadOfRecurring(Module& module, int64_t deepest);

} // namespace nzc::ir
