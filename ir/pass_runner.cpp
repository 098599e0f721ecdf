#include "ir/pass_runner.h"

#include "ir/verifier.h"

namespace nzc::ir {

void PassRunner::verifyAfter(llvm::StringRef name) const {
  if (!module.verifiesEachPass)
    return;
  if (llvm::Error error = verify(module))
    llvm::report_fatal_error("the IR is broken after " + name + ": " + toString(std::move(error)));
}

} // namespace nzc::ir
