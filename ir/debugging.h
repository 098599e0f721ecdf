#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Counts the depth of the user's calls in a new global, and has each function put back, as it returns, the globals
/// that mirror its variables. A debugger then needs nothing of a target but its globals.
void addCallTracking(Module& module);

} // namespace nzc::ir
