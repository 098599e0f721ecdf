#pragma once

#include "ir/module.h"

#include <llvm/Support/Error.h>

namespace nzc::ir {

/// Checks stack effects against the table of operations and the declarations of the device, and that every index and
/// label names something.
llvm::Error verify(const Module& module);

} // namespace nzc::ir
