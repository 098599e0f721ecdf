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

/// Whether the statement is the collector's loop over the roots, or only wraps it.
static bool marksRoots(const Stmt& stmt) {
  if (stmt.op == Op::Block || (stmt.op == Op::If && stmt.body.size() == 1))
    return llvm::any_of(stmt.body, marksRoots);
  bool holdsLoopWithRoots = false;
  if (stmt.op != Op::Loop || !contains(stmt.body, Op::Root))
    return false;
  forEachStmt(stmt.body,
              [&](const Stmt& inner) { holdsLoopWithRoots |= inner.op == Op::Loop && contains(inner.body, Op::Root); });
  return !holdsLoopWithRoots;
}

/// The share of the times that a body is reached in which it runs. A collection is seldom due.
static double shareOf(const Body& body, double usual) {
  constexpr double shareOfCollections = 1e-5;
  return body.size() > 1 && llvm::any_of(body, marksRoots) ? shareOfCollections : usual;
}

void forEachStmtWithRuns(llvm::ArrayRef<Stmt> body, double runs, llvm::function_ref<void(const Stmt&, double)> visit,
                         Rounds rounds) {
  constexpr double branchShare = 0.6;
  for (const Stmt& stmt : body) {
    visit(stmt, runs);
    double times = stmt.op == Op::Loop ? (rounds ? rounds(stmt) : roundsPerLoop) : 1;
    for (const Body* inner : {&stmt.body, &stmt.otherwise})
      forEachStmtWithRuns(*inner, runs * (stmt.op == Op::If ? shareOf(*inner, branchShare) : times), visit, rounds);
  }
}

std::vector<double> estimateCalls(const Module& module, Rounds rounds) {
  CallGraph graph(module);
  std::vector<double> calls(module.functions.size());
  calls[0] = 1;
  for (FunctionId id : llvm::reverse(graph.calleesFirst())) {
    calls[id] *= shareOf(module.functions[id].body, 1);
    if (graph.isRecursive(id))
      calls[id] *= roundsPerLoop * roundsPerLoop;
    forEachStmtWithRuns(
        module.functions[id].body, calls[id],
        [&](const Stmt& stmt, double runs) {
          if (stmt.op == Op::Call && stmt.immediate != id)
            calls[stmt.immediate] += graph.inOneCycle(id, stmt.immediate) ? runs / roundsPerLoop / roundsPerLoop : runs;
        },
        rounds);
  }
  return calls;
}

} // namespace nzc::ir
