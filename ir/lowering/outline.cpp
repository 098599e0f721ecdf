#include "ir/lowering/outline.h"

#include "ir/builder.h"
#include "ir/liveness.h"
#include "ir/passes/passes.h"

#include <set>

namespace nzc::ir {

bool isSelfContained(const Stmt& stmt) {
  std::set<int64_t> labels;
  bool staysInside = true;
  llvm::ArrayRef<Stmt> whole = stmt;
  forEachStmt(whole, [&](const Stmt& inner) {
    if (inner.op == Op::Block || inner.op == Op::Loop)
      labels.insert(inner.immediate);
    staysInside &= inner.op != Op::Return && (inner.op != Op::Break || labels.contains(inner.immediate));
  });
  return staysInside;
}

void outline(Module& module, Function& function, llvm::function_ref<bool(const Stmt&)> wanted) {
  std::map<const Stmt*, LiveSet> liveAfter;
  forEachStmtWithLiveness(function, [&](Stmt& stmt, const LiveSet& live) {
    if (stmt.op == Op::Loop || stmt.op == Op::Block)
      liveAfter[&stmt] = live;
  });
  forEachStmt(function.body, [&](Stmt& stmt) {
    if (!liveAfter.contains(&stmt) || !wanted(stmt))
      return;
    assert(isSelfContained(stmt));
    Stmt call{.op = Op::Call, .immediate = module.addFunction(function.name, 0, 0), .place = stmt.place},
        done{Op::Return};
    forEachStmt(stmt.body, [&, &live = liveAfter[&stmt]](const Stmt& inner) {
      for (Local result : inner.results)
        if (live[result] && !llvm::is_contained(call.results, result)) {
          call.results.push_back(result);
          done.operands.push_back(Variable{result});
        }
    });
    Function& outlined = module.functions.back();
    outlined = {function.name,   0,    unsigned(call.results.size()),     function.locals,
                function.labels, true, {std::move(stmt), std::move(done)}};
    std::map<Local, Local> parameters;
    for (LiveSet inputs = markLastUses(outlined); Local input : inputs.set_bits()) {
      parameters[input] = outlined.parameters++;
      call.operands.push_back(Variable{input});
    }
    outlined.locals += outlined.parameters;
    renameLocals(outlined.body, [&](Local local) {
      return parameters.contains(local) ? parameters[local] : local + outlined.parameters;
    });
    compactLocals(outlined);
    stmt = std::move(call);
  });
}

} // namespace nzc::ir
