// The front end compiles a function once for each set of argument types, and many of those come out the same.
#include "ir/call_graph.h"
#include "ir/passes/passes.h"

#include <numeric>

namespace nzc::ir {
namespace {

std::vector<int64_t> fingerprint(const Function& function, FunctionId self) {
  std::vector<int64_t> print{function.parameters, function.results, function.isNative, function.isCold};
  auto add = [&](Op op, int64_t immediate) {
    print.insert(print.end(), {int64_t(op), op == Op::Call && immediate == self ? -1 : immediate});
  };
  forEachStmt(function.body, [&](const Stmt& stmt) {
    forEachOperandNode(stmt, [&](const Expr& node) {
      add(node.op, node.immediate);
      print.push_back(node.safety == Safety::Wrapping);
    });
    add(stmt.op, stmt.immediate);
    print.insert(print.end(), stmt.results.begin(), stmt.results.end());
    print.insert(print.end(), {int64_t(stmt.body.size()), int64_t(stmt.otherwise.size()), stmt.place.line});
  });
  return print;
}

/// Weakens what `kept` knows about its values until it is true for the callers of `twin` as well.
void absorbFacts(Function& kept, const Function& twin) {
  std::vector<const Expr*> nodes;
  forEachExpr(twin.body, [&](const Expr& node) { nodes.push_back(&node); });
  auto next = nodes.begin();
  forEachExpr(kept.body, [&](Expr& node) {
    assert(next != nodes.end() && (*next)->op == node.op && "the functions have the same code");
    const Expr& other = **next++;
    node.range = join(node.range, other.range);
    node.safety = std::max(node.safety, other.safety);
  });
}

void redirectCalls(Function& function, llvm::ArrayRef<FunctionId> newIds) {
  forEachStmt(function.body, [&](Stmt& stmt) {
    if (stmt.op == Op::Call)
      stmt.immediate = newIds[stmt.immediate];
  });
}

} // namespace

void forgetRegions(Module& module) {
  for (Function& function : module.functions)
    forEachStmt(function.body, [](Stmt& stmt) {
      stmt.immediate = stmt.op == Op::Store ? anyRegion : stmt.immediate;
      forEachOperandNode(stmt, [](Expr& node) { node.immediate = node.op == Op::Load ? anyRegion : node.immediate; });
    });
}

void mergeFunctions(Module& module) {
  CallGraph graph(module);
  std::vector<FunctionId> replacements(module.functions.size());
  std::iota(replacements.begin(), replacements.end(), 0);
  std::map<std::vector<int64_t>, FunctionId> seen;
  for (FunctionId id : graph.calleesFirst()) {
    Function& function = module.functions[id];
    redirectCalls(function, replacements);
    if (graph.isRoot(id))
      continue;
    compactLocals(function);
    replacements[id] = seen.try_emplace(fingerprint(function, id), id).first->second;
    // The first call of a recursion often has other types of integers than the rest.
    for (FunctionId callee : graph.callees(id))
      if (auto twin = module.hasPools ? seen.find(fingerprint(function, callee)) : seen.end();
          twin != seen.end() && twin->second == callee)
        replacements[id] = seen[fingerprint(function, id)] = callee;
    if (replacements[id] != id)
      absorbFacts(module.functions[replacements[id]], function);
  }
  removeUnusedFunctions(module);
}

void releaseAllocator(Module& module) {
  if (!CallGraph(module).hasRecursion())
    module.allocator.reset();
}

void removeUnusedFunctions(Module& module) {
  std::vector<FunctionId> used = CallGraph(module).calleesFirst().vec(), newIds(module.functions.size());
  if (used.size() == module.functions.size())
    return;
  llvm::sort(used);
  std::deque<Function> kept;
  for (FunctionId id : used) {
    newIds[id] = kept.size();
    kept.push_back(std::move(module.functions[id]));
  }
  module.functions = std::move(kept);
  for (Function& function : module.functions)
    redirectCalls(function, newIds);
  if (module.allocator)
    module.allocator = newIds[*module.allocator];
}

} // namespace nzc::ir
