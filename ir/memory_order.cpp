#include "ir/memory_order.h"

#include <set>

namespace nzc::ir {
namespace {

constexpr Range smallStep{-4, 4};

std::vector<const Expr*> addressesIn(llvm::ArrayRef<Stmt> statements) {
  std::vector<const Expr*> addresses;
  forEachStmt(statements, [&](const Stmt& stmt) {
    if (stmt.op == Op::Store)
      addresses.push_back(stmt.operands.data());
    forEachOperandNode(stmt, [&](const Expr& node) {
      if (node.op == Op::Load)
        addresses.push_back(node.operands.data());
    });
  });
  return addresses;
}

class LoopSteps {
public:
  explicit LoopSteps(const Body& body) {
    forEachStmt(body, [&](const Stmt& stmt) {
      for (Local result : stmt.results)
        assignments[result].push_back(&stmt);
    });
  }

  bool movesSlowly(const Expr& address) {
    if (address.op == Op::Add || address.op == Op::Sub)
      return movesSlowly(address.operands[0]) && movesSlowly(address.operands[1]);
    if (address.isLocal())
      return !assignments.contains(address.immediate) || counts(address.immediate);
    return address.isConstant() || address.op == Op::HeapStart;
  }

private:
  /// Whether its one assignment in the loop adds a small constant to another such local, or to itself.
  bool counts(Local local) {
    if (!assignments.contains(local) || assignments[local].size() != 1 || assignments[local][0]->op != Op::SetLocal)
      return false;
    const Expr* value = assignments[local][0]->operands.data();
    if (value->op == Op::Add && value->operands[1].isConstant() && smallStep.contains(value->operands[1].immediate))
      value = value->operands.data();
    return value->isLocal() && (!visited.insert(local).second || counts(value->immediate));
  }

  std::map<Local, std::vector<const Stmt*>> assignments;
  std::set<Local> visited;
};

} // namespace

bool visitsMemoryInOrder(const Module& module) {
  bool inOrder = llvm::all_of(llvm::drop_begin(module.functions),
                              [](const Function& function) { return addressesIn(function.body).empty(); });
  forEachStmt(module.functions[0].body, [&](const Stmt& loop) {
    std::vector<const Expr*> addresses =
        loop.op == Op::Loop && inOrder ? addressesIn(loop.body) : std::vector<const Expr*>();
    if (!addresses.empty())
      inOrder =
          addresses.size() == 1 && !contains(loop.body, Op::Loop) && LoopSteps(loop.body).movesSlowly(*addresses[0]);
  });
  return inOrder;
}

} // namespace nzc::ir
