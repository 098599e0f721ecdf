// Inlines, callees first, the functions that have one call or are hardly larger than a call.
#include "ir/passes/inline_calls.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

void inlineCall(Function& caller, Stmt& call, const Function& callee, Body& out) {
  assert(&caller != &callee && call.operands.size() == callee.parameters && call.results.size() == callee.results);
  Body body = callee.body;
  Local firstLocal = std::exchange(caller.locals, caller.locals + callee.locals);
  Label firstLabel = std::exchange(caller.labels, caller.labels + callee.labels + 1);
  renameLocals(body, [&](Local local) { return firstLocal + local; });
  forEachStmt(body, [&](Stmt& stmt) {
    if (stmt.op == Op::Block || stmt.op == Op::Loop || stmt.op == Op::Break)
      stmt.immediate += firstLabel;
    if (!stmt.place.line)
      stmt.place = call.place;
  });
  for (Local parameter = 0; parameter < callee.parameters; ++parameter)
    out.push_back({Op::SetLocal, 0, {std::move(call.operands[parameter])}, {firstLocal + parameter}, call.place});
  out.push_back(returnsAsBreaks(std::move(body), firstLabel + callee.labels, call.results));
}

} // namespace

void inlineEveryCall(Module& module, FunctionId callee) {
  for (Function& caller : module.functions)
    if (&caller != &module.functions[callee])
      rewriteStmts(caller.body, [&](Stmt& stmt, Body& out) {
        if (stmt.op == Op::Call && stmt.immediate == callee)
          inlineCall(caller, stmt, module.functions[callee], out);
        else
          out.push_back(std::move(stmt));
      });
}

void inlineCalls(Module& module, Goal goal, bool smallOnly) {
  // Beyond this size a function stops absorbing others, which keeps the work on it linear.
  constexpr size_t largestCaller = 6000;
  const size_t smallSize = goal == Goal::Size ? 6 : 20;
  CallGraph graph(module);
  std::vector<size_t> sizes(module.functions.size());
  for (FunctionId id : graph.calleesFirst()) {
    Function& caller = module.functions[id];
    size_t& size = sizes[id] = countInstructions(caller.body);
    auto isWanted = [&](FunctionId calleeId) {
      const Function& callee = module.functions[calleeId];
      if (graph.isRecursive(calleeId) || callee.isNative != caller.isNative || callee.standsFor ||
          callee.isCold > caller.isCold || (goal == Goal::Debugging && isFromUser(callee)))
        return false;
      bool isSmall = !callee.isLarge && sizes[calleeId] <= smallSize + callee.parameters + callee.results;
      if ((isSmall || callee.isForDevice) && !contains(callee.body, Op::Loop))
        return true;
      return !smallOnly && graph.callSites(calleeId) == 1 && !graph.isRoot(calleeId) && size < largestCaller;
    };
    if (llvm::none_of(graph.callees(id), isWanted))
      continue;
    rewriteStmts(caller.body, [&](Stmt& stmt, Body& out) {
      if (stmt.op != Op::Call || !isWanted(stmt.immediate))
        return out.push_back(std::move(stmt));
      size += sizes[stmt.immediate];
      inlineCall(caller, stmt, module.functions[stmt.immediate], out);
    });
    simplifyControl(caller);
    buildTrees(caller);
    size = countInstructions(caller.body);
  }
}

} // namespace nzc::ir
