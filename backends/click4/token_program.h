#pragma once

#include "backends/click4/assembler.h"

namespace nzc::click4 {

struct Compiled {
  Image image;
  std::string instructionSet;
};

/// Compiles a program that has no devices to tokens and the machine that runs them. The module is not yet optimised.
llvm::Expected<Compiled> compileToTokens(const ir::Module& module, const backends::EmitOptions& options);

} // namespace nzc::click4
