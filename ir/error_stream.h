#pragma once

#include <llvm/ADT/StringRef.h>

namespace nzc::ir {

/// The device operation that writes a byte to standard error. Only the IR interpreter has it.
inline constexpr llvm::StringLiteral writeErrorDevice = "write.error";

} // namespace nzc::ir
