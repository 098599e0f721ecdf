#pragma once

#include "ir/stack_code.h"

namespace nzc::ir {

/// Stack code with its labels numbered across functions. A `Call` names a label, unless it is native.
struct LinkedInstruction : Instruction {
  FunctionId function = 0;
  bool isNativeCall = false;
};

/// Moves sequences that come several times into subroutines, as long as that saves nibbles by `sizeOf`.
void shareSequences(std::vector<LinkedInstruction>& code, unsigned& labels,
                    llvm::function_ref<double(const LinkedInstruction&)> sizeOf);

} // namespace nzc::ir
