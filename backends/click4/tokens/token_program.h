#pragma once

#include "backends/click4/assembler.h"

namespace nzc::click4 {

struct Compiled {
  Image image;
  std::string instructionSet;
};

/// Compiles a program that has no devices to tokens and the machine that runs them. The module is not yet optimised.
llvm::Expected<Compiled> compileToTokens(const ir::Module& module, const backends::EmitOptions& options);

/// The console keeps its memory from one run to the next, so the program sets all that it starts with.
void initialiseMemory(ir::Module& module, int64_t firstAddress = 0);

} // namespace nzc::click4
