#pragma once

#include "ir/module.h"
#include "runtime/machine.h"

#include <llvm/Support/Error.h>

namespace nzc::runtime {

struct IrOutcome : Outcome {
  std::string trap; ///< The error that stopped the program, if any.
  ir::Place place;  ///< The innermost line of the user's that was running then.
};

/// Fails only if the program runs past the step limit or needs a device.
llvm::Expected<IrOutcome> interpret(const ir::Module& module, Streams& streams, const RunOptions& options = {});

} // namespace nzc::runtime
