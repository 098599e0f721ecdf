// Where values can go, whatever the order of the statements.
#pragma once

#include "ir/module.h"

#include <llvm/ADT/IntEqClasses.h>

namespace nzc::ir {

class ValueFlow {
public:
  /// A global, a region, or a local or result of some function.
  using Node = unsigned;

  explicit ValueFlow(const Module& module);

  size_t size() const { return successors.size(); }
  static Node ofGlobal(unsigned global) { return global; }
  Node ofRegion(Region region) const { return firstRegion + region; }
  Node ofLocal(FunctionId function, Local local) const { return firstLocals[function] + local; }
  Node ofResult(FunctionId function, size_t index) const { return firstLocals[function + 1] - 1 - index; }
  /// What a `Local`, `Global` or `Load` reads.
  std::optional<Node> readBy(FunctionId function, const Expr& expr) const;
  /// Where the statement puts that operand, if it only stores it or hands it on.
  std::optional<Node> targetOf(FunctionId function, const Stmt& stmt, const Expr& operand) const;
  /// Visits what the value is computed from. Neither an address nor what is only compared counts.
  void forEachSource(FunctionId function, const Expr& value, llvm::function_ref<void(Node)> visit) const;
  /// Those nodes, and all that they flow into.
  llvm::BitVector reachedFrom(llvm::ArrayRef<Node> starts) const;
  /// The node, and all that get its value unchanged.
  llvm::BitVector copiesOf(Node start) const;
  /// One number for all nodes between which values are copied unchanged, in either direction.
  Node classOf(Node node) const { return copies.findLeader(node); }
  void mergeClasses(Node a, Node b) { copies.join(a, b); }

private:
  void follow(FunctionId function, const Stmt& stmt);

  Node firstRegion;
  std::vector<Node> firstLocals; ///< A function's results come after its locals, the last one first.
  std::vector<std::vector<Node>> successors, copiers;
  llvm::IntEqClasses copies;
};

} // namespace nzc::ir
