#include "ir/call_graph.h"

namespace nzc::ir {

CallGraph::CallGraph(const Module& module) : nodes(module.functions.size()), roots{0} {
  if (module.allocator)
    roots.push_back(*module.allocator);
  for (FunctionId root : llvm::reverse(roots))
    if (!nodes[root].visitTime)
      visit(module, root);
}

// Tarjan's strongly connected components.
void CallGraph::visit(const Module& module, FunctionId function) {
  assert(function < nodes.size() && !nodes[function].visitTime);
  Node& node = nodes[function];
  node.visitTime = node.earliest = ++clock;
  node.isPinned = module.functions[function].standsFor.has_value();
  size_t firstMember = open.size();
  open.push_back(function);
  forEachStmt(module.functions[function].body, [&](const Stmt& stmt) {
    if (stmt.op != Op::Call)
      return;
    ++nodes[stmt.immediate].callSites;
    if (!llvm::is_contained(node.callees, stmt.immediate))
      node.callees.push_back(stmt.immediate);
  });
  for (FunctionId callee : node.callees) {
    if (!nodes[callee].visitTime)
      visit(module, callee);
    if (!nodes[callee].cycle)
      node.earliest = std::min(node.earliest, nodes[callee].earliest);
  }
  if (node.earliest != node.visitTime)
    return;
  bool isRecursive = open.size() > firstMember + 1 || llvm::is_contained(node.callees, function);
  for (; open.size() > firstMember; open.pop_back()) {
    nodes[open.back()].cycle = node.visitTime;
    nodes[open.back()].isRecursive = isRecursive;
    order.push_back(open.back());
  }
}

unsigned CallGraph::longestChain() const {
  std::vector<unsigned> lengths(nodes.size());
  for (FunctionId function : order)
    for (FunctionId callee : callees(function))
      lengths[function] = std::max(lengths[function], lengths[callee] + 1);
  return *std::ranges::max_element(lengths) + lengths[roots.back()] + 2;
}

} // namespace nzc::ir
