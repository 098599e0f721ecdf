#include "ir/ranges/value_flow.h"

namespace nzc::ir {

ValueFlow::ValueFlow(const Module& module) : firstRegion(module.globals) {
  Node count = firstRegion + module.regions;
  for (const Function& function : module.functions)
    firstLocals.push_back(std::exchange(count, count + function.locals + function.results));
  successors.resize(count);
  auto ofResult = [&](FunctionId id, size_t index) { return ofLocal(id, module.functions[id].locals + index); };
  for (FunctionId id = 0; id < module.functions.size(); ++id)
    forEachStmt(module.functions[id].body, [&](const Stmt& stmt) {
      auto feed = [&](Node target, const Expr& value) {
        forEachSource(id, value, [&](Node source) { successors[source].push_back(target); });
      };
      if (std::optional<Node> target = targetOf(id, stmt))
        feed(*target, stmt.operands.back());
      for (size_t index = 0; index < stmt.operands.size(); ++index)
        if (stmt.op == Op::Call || stmt.op == Op::Return)
          feed(stmt.op == Op::Call ? ofLocal(stmt.immediate, index) : ofResult(id, index), stmt.operands[index]);
      for (size_t index = 0; index < stmt.results.size(); ++index)
        if (stmt.op == Op::Call)
          successors[ofResult(stmt.immediate, index)].push_back(ofLocal(id, stmt.results[index]));
        else if (stmt.op == Op::DivMod)
          feed(ofLocal(id, stmt.results[index]), stmt.operands[0]);
    });
}

std::optional<ValueFlow::Node> ValueFlow::targetOf(FunctionId function, const Stmt& stmt) const {
  switch (stmt.op) {
  case Op::SetLocal: return ofLocal(function, stmt.results[0]);
  case Op::SetGlobal: return ofGlobal(stmt.immediate);
  case Op::Store: return ofRegion(stmt.immediate);
  default: return {};
  }
}

void ValueFlow::forEachSource(FunctionId function, const Expr& value, llvm::function_ref<void(Node)> visit) const {
  switch (value.op) {
  case Op::Local: return visit(ofLocal(function, value.immediate));
  case Op::Global: return visit(ofGlobal(value.immediate));
  case Op::Load: return visit(ofRegion(value.immediate));
  case Op::Eq:
  case Op::Lt:
  case Op::Not:
  case Op::Within: return;
  default:
    for (const Expr& operand : value.operands)
      forEachSource(function, operand, visit);
  }
}

llvm::BitVector ValueFlow::reachedFrom(llvm::ArrayRef<Node> starts) const {
  llvm::BitVector reached(successors.size());
  for (std::vector<Node> open = starts; !open.empty();) {
    Node node = open.back();
    open.pop_back();
    if (!reached[node])
      llvm::append_range(open, successors[node]);
    reached.set(node);
  }
  return reached;
}

} // namespace nzc::ir
