#include "ir/reached.h"

#include <llvm/ADT/SetVector.h>

namespace nzc::ir {

void forEachStmtReached(const Module& module, const Stmt& start, llvm::function_ref<void(const Stmt&)> visit) {
  llvm::SetVector<FunctionId> callees;
  auto visitAll = [&](llvm::ArrayRef<Stmt> body) {
    forEachStmt(body, [&](const Stmt& stmt) {
      visit(stmt);
      if (stmt.op == Op::Call)
        callees.insert(stmt.immediate);
    });
  };
  visitAll(start);
  for (size_t next = 0; next < callees.size(); ++next)
    visitAll(module.functions[callees[next]].body);
}

} // namespace nzc::ir
