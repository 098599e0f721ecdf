#pragma once

#include "ir/module.h"
#include "runtime/machine.h"

#include <llvm/Support/Error.h>

namespace nzc::runtime {

struct IrOutcome : Outcome {
  std::string trap; ///< The error that stopped the program, if any.
  /// Where each function that was running then had got to, the outermost first.
  std::vector<std::pair<ir::FunctionId, ir::Place>> calls;
};

/// Fails only if the program runs past the step limit, is stopped, or needs a device.
llvm::Expected<IrOutcome> interpret(const ir::Module& module, Streams& streams, const RunOptions& options = {});

} // namespace nzc::runtime
