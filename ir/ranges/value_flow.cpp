#include "ir/ranges/value_flow.h"

namespace nzc::ir {
namespace {

using Node = ValueFlow::Node;

llvm::BitVector walk(llvm::ArrayRef<std::vector<Node>> successors, llvm::ArrayRef<Node> starts) {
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

} // namespace

ValueFlow::ValueFlow(const Module& module) : firstRegion(module.globals), firstLocals{module.globals + module.regions} {
  for (const Function& function : module.functions)
    firstLocals.push_back(firstLocals.back() + function.locals + function.results);
  successors.resize(firstLocals.back());
  copiers.resize(firstLocals.back());
  copies.grow(firstLocals.back());
  for (FunctionId id = 0; id < module.functions.size(); ++id)
    forEachStmt(module.functions[id].body, [&](const Stmt& stmt) { follow(id, stmt); });
}

void ValueFlow::follow(FunctionId function, const Stmt& stmt) {
  auto feed = [&](Node target, const Expr& value) {
    forEachSource(function, value, [&](Node source) { successors[source].push_back(target); });
  };
  auto copy = [&](Node target, Node source) {
    copiers[source].push_back(target);
    copies.join(target, source);
  };
  for (const Expr& operand : stmt.operands)
    if (std::optional<Node> target = targetOf(function, stmt, operand)) {
      feed(*target, operand);
      if (std::optional<Node> source = readBy(function, operand))
        copy(*target, *source);
    }
  for (size_t index = 0; index < stmt.results.size(); ++index) {
    Node target = ofLocal(function, stmt.results[index]);
    if (stmt.op == Op::Call) {
      successors[ofResult(stmt.immediate, index)].push_back(target);
      copy(target, ofResult(stmt.immediate, index));
    } else if (stmt.op == Op::DivMod) {
      feed(target, stmt.operands[0]);
    }
  }
}

std::optional<ValueFlow::Node> ValueFlow::readBy(FunctionId function, const Expr& expr) const {
  switch (expr.op) {
  case Op::Local: return ofLocal(function, expr.immediate);
  case Op::Global: return ofGlobal(expr.immediate);
  case Op::Load: return ofRegion(expr.immediate);
  default: return {};
  }
}

std::optional<ValueFlow::Node> ValueFlow::targetOf(FunctionId function, const Stmt& stmt, const Expr& operand) const {
  size_t index = &operand - stmt.operands.data();
  assert(index < stmt.operands.size());
  switch (stmt.op) {
  case Op::SetLocal: return ofLocal(function, stmt.results[0]);
  case Op::SetGlobal: return ofGlobal(stmt.immediate);
  case Op::Store: return index ? std::optional(ofRegion(stmt.immediate)) : std::nullopt;
  case Op::Call: return ofLocal(stmt.immediate, index);
  case Op::Return: return ofResult(function, index);
  default: return {};
  }
}

void ValueFlow::forEachSource(FunctionId function, const Expr& value, llvm::function_ref<void(Node)> visit) const {
  if (std::optional<Node> source = readBy(function, value))
    return visit(*source);
  if (!llvm::is_contained(std::array{Op::Eq, Op::Lt, Op::Not, Op::Within}, value.op))
    for (const Expr& operand : value.operands)
      forEachSource(function, operand, visit);
}

llvm::BitVector ValueFlow::reachedFrom(llvm::ArrayRef<Node> starts) const { return walk(successors, starts); }
llvm::BitVector ValueFlow::copiesOf(Node start) const { return walk(copiers, start); }

} // namespace nzc::ir
