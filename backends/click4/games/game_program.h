// A program that uses the `click4` module runs as native code, with each value in as few nibbles as its range needs.
// With a heap, what does not fit that way, or recurs, runs as tokens.
#pragma once

#include "backends/click4/tokens/token_program.h"

namespace nzc::click4 {

llvm::Expected<Compiled> compileGame(const ir::Module& source, const backends::EmitOptions& options);

} // namespace nzc::click4
