// Assumes nothing. Leaves no device operation that only reads and whose results are all dead.
#include "ir/liveness.h"
#include "ir/passes/passes.h"

namespace nzc::ir {

void removeUnusedReadings(Module& module) {
  for (Function& function : module.functions) {
    if (!contains(function.body, Op::Device))
      continue;
    // Each is marked by the loss of its results, as nothing can be removed during this walk.
    forEachStmtWithLiveness(function, [&](Stmt& stmt, const LiveSet& live) {
      if (stmt.op == Op::Device && module.operationOf(stmt).effect == DeviceEffect::Reads &&
          llvm::none_of(stmt.results, [&](Local result) { return live[result]; }) &&
          llvm::none_of(stmt.operands, std::mem_fn(&Expr::canTrap)))
        stmt.results.clear();
    });
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      if (stmt.op != Op::Device || stmt.results.size() == module.operationOf(stmt).results)
        out.push_back(std::move(stmt));
    });
  }
}

} // namespace nzc::ir
