// The settled types of a program, as the plain layouts that a debugger reads values by.
#pragma once

#include "frontend/types.h"
#include "ir/debugging.h"

namespace nzc::frontend {

/// The first is for `DebugInfo::unbound`. The given types follow in their order, and then all that those hold.
std::vector<ir::DebugInfo::Type> describeForDebugger(llvm::ArrayRef<TypeRef> types);

} // namespace nzc::frontend
