// Where values can go, whatever the order of the statements.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

class ValueFlow {
public:
  /// A global, a region, or a local or result of some function.
  using Node = unsigned;

  explicit ValueFlow(const Module& module);

  static Node ofGlobal(unsigned global) { return global; }
  Node ofRegion(Region region) const { return firstRegion + region; }
  Node ofLocal(FunctionId function, Local local) const { return firstLocals[function] + local; }
  /// What a `SetLocal`, `SetGlobal` or `Store` writes.
  std::optional<Node> targetOf(FunctionId function, const Stmt& stmt) const;
  /// Visits what the value is computed from. Neither an address nor what is only compared counts.
  void forEachSource(FunctionId function, const Expr& value, llvm::function_ref<void(Node)> visit) const;
  /// Those nodes, and all that they flow into.
  llvm::BitVector reachedFrom(llvm::ArrayRef<Node> starts) const;

private:
  Node firstRegion;
  std::vector<Node> firstLocals; ///< A function's results come after its locals.
  std::vector<std::vector<Node>> successors;
};

} // namespace nzc::ir
