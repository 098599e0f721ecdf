#include "runtime/ir/interpreter.h"

#include "ir/error_stream.h"
#include "runtime/ir/stack_machine.h"

namespace nzc::runtime {

llvm::Expected<IrOutcome> interpret(const ir::Module& module, Streams& streams, const RunOptions& options) {
  Streams errors({}, options.errorStream, /*flushesLines=*/true);
  auto writeError = [&](unsigned operation, const int64_t* words) -> llvm::Expected<bool> {
    if (module.deviceOperations[operation].name != ir::writeErrorDevice || !options.errorStream)
      return failure("the IR interpreter has no devices; run with --target");
    // What was printed before comes first.
    streams.flush();
    errors.write(uint8_t(words[0]));
    return false;
  };
  StackMachine machine(module, streams, options);
  if (llvm::Error error = machine.runUntil(options.maxSteps.value_or(UINT64_MAX), writeError))
    return error;
  if (!machine.outcome)
    return failure("the program ran past --max-steps");
  return std::move(*machine.outcome);
}

} // namespace nzc::runtime
