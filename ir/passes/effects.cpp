#include "ir/passes/effects.h"

#include "ir/call_graph.h"

namespace nzc::ir {

Effects::Effects(const Module& module)
    : firstRegion(module.globals), firstLocal(module.globals + module.regions),
      writtenBy(module.functions.size(), llvm::BitVector(firstLocal)) {
  CallGraph graph(module);
  for (bool grew = true; std::exchange(grew, false);)
    for (FunctionId id : graph.calleesFirst()) {
      size_t before = writtenBy[id].count();
      for (FunctionId callee : graph.callees(id))
        writtenBy[id] |= writtenBy[callee];
      forEachStmt(module.functions[id].body, [&](const Stmt& stmt) {
        if (stmt.op == Op::SetGlobal || stmt.op == Op::Store)
          forEachPlaceWritten(stmt, [&](size_t place) { writtenBy[id].set(place); });
      });
      grew |= graph.isRecursive(id) && writtenBy[id].count() != before;
    }
}

std::optional<size_t> Effects::placeRead(const Expr& node) const {
  switch (node.op) {
  case Op::Global: return node.immediate;
  case Op::Load: return firstRegion + node.immediate;
  case Op::Local: return placeOfLocal(node.immediate);
  default: return {};
  }
}

void Effects::forEachPlaceWritten(const Stmt& stmt, llvm::function_ref<void(size_t)> visit) const {
  if (stmt.op == Op::SetGlobal)
    visit(stmt.immediate);
  else if (stmt.op == Op::Store)
    visit(firstRegion + stmt.immediate);
  else if (stmt.op == Op::Call)
    llvm::for_each(writtenBy[stmt.immediate].set_bits(), visit);
  for (Local result : stmt.results)
    visit(placeOfLocal(result));
}

bool isWorthKeeping(const Expr& expr) {
  bool isRepeatable = true;
  forEachNode(expr, [&](const Expr& node) {
    isRepeatable &= info(node.op).kind != OpKind::Reader || (node.op == Op::Load && node.immediate != anyRegion);
  });
  bool isSlow =
      expr.op == Op::Load || expr.op == Op::Div || expr.op == Op::Mod ||
      ((expr.op == Op::Mul || expr.op == Op::MulOrMax || expr.op == Op::Shl) && !expr.operands[1].isConstant());
  return isSlow && isRepeatable;
}

} // namespace nzc::ir
