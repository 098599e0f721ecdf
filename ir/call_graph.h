#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Who calls whom, among the functions that the entry and the allocator reach.
class CallGraph {
public:
  explicit CallGraph(const Module& module);

  /// Reachable functions, each after those it calls, as far as recursion allows.
  llvm::ArrayRef<FunctionId> calleesFirst() const { return order; }
  llvm::ArrayRef<FunctionId> callees(FunctionId function) const { return nodes[function].callees; }
  unsigned callSites(FunctionId function) const { return nodes[function].callSites; }
  bool isRecursive(FunctionId function) const { return nodes[function].isRecursive; }
  bool hasRecursion() const { return llvm::any_of(nodes, std::mem_fn(&Node::isRecursive)); }
  /// The most calls that can be in progress without a recursive one among them, or more.
  unsigned longestChain() const;
  /// Whether a call from `caller` to `callee` can come back to `caller`.
  bool inOneCycle(FunctionId caller, FunctionId callee) const { return nodes[caller].cycle == nodes[callee].cycle; }
  /// Whether something that the graph does not show may call it, or relies on its staying as it is.
  bool isRoot(FunctionId function) const { return nodes[function].isPinned || llvm::is_contained(roots, function); }

private:
  struct Node {
    std::vector<FunctionId> callees;
    unsigned callSites = 0, visitTime = 0, earliest = 0, cycle = 0;
    bool isRecursive = false, isPinned = false;
  };

  void visit(const Module& module, FunctionId function);

  std::vector<Node> nodes;
  std::vector<FunctionId> roots, order, open;
  unsigned clock = 0;
};

} // namespace nzc::ir
