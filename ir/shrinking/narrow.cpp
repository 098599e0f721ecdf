// The order of the passes that shrink a program.
#include "ir/call_graph.h"
#include "ir/pass_runner.h"
#include "ir/passes/passes.h"
#include "ir/passes/reuse_values.h"
#include "ir/ranges/ranges.h"
#include "ir/shrinking/shrinking.h"
#include "ir/tables/costs.h"
#include "ir/tables/tables.h"

namespace nzc::ir {
namespace {

/// Has the optimiser copy each function to its calls, if the copies would take less than the calls and the function.
void markCheapFunctions(Module& module) {
  std::vector<int64_t> costOfCalls(module.functions.size());
  for (const Function& function : module.functions)
    forEachStmt(function.body, [&](const Stmt& stmt) {
      if (stmt.op == Op::Call)
        costOfCalls[stmt.immediate] += costOfCalling(stmt);
    });
  CallGraph graph(module);
  for (FunctionId id : graph.calleesFirst()) {
    Function& function = module.functions[id];
    function.isForDevice = (graph.callSites(id) - int64_t(1)) * costOf(function.body) < costOfCalls[id];
  }
}

bool isDearerThanALocal(const Expr& node) {
  constexpr int64_t cheapest = 30;
  return isFallible(node.op) && costOf(node) >= cheapest;
}

class Narrowing : PassRunner {
public:
  using PassRunner::PassRunner;

  void straighten(bool leavesLoops) {
    runOnEach(NZC_PASS(splitLocals));
    runOnEach(NZC_PASS(coalesceTemporaries));
    runOnEach("threadJumps", [&](Function& function) { threadJumps(function, leavesLoops); });
    runOnEach(NZC_PASS(mergeCounters));
    runOnEach(NZC_PASS(foldConstantChains));
    optimize(module, Goal::Size);
  }

  void narrow() {
    // Ranges must be tight before tables are made, and a search loop must have had its chance to become one before
    // jumps out of it are threaded.
    constexpr unsigned firstWithTables = 1, firstToThreadLoops = 2, mostRounds = 6;
    optimize(module, Goal::Size);
    for (unsigned round = 0; round < mostRounds; ++round) {
      int64_t before = costOf(module);
      narrowValues();
      if (round >= firstWithTables) {
        run(NZC_PASS(tabulate));
        run(NZC_PASS(markCheapFunctions));
        run(NZC_PASS(reuseValuesThat), isDearerThanALocal);
      }
      straighten(round >= firstToThreadLoops);
      if (round >= firstToThreadLoops && costOf(module) == before)
        break;
    }
  }

  void finish() {
    run(NZC_PASS(maskRangeTests));
    optimize(module, Goal::Size);
    run(NZC_PASS(removeUnusedFunctions));
    runOnEach(NZC_PASS(splitLocals));
    runOnEach(NZC_PASS(coalesceCopies));
    std::vector<RegionUse> uses = findRegionUses(module);
    std::erase_if(module.tables, [&](const auto& entry) { return !uses[entry.first].loads; });
  }

private:
  void narrowValues() {
    runOnEach(NZC_PASS(splitLocals));
    run(NZC_PASS(wrapCounters));
    run(NZC_PASS(refineRanges));
    run(NZC_PASS(foldExpressions));
    run(NZC_PASS(trimTables));
    run(NZC_PASS(replaceWordsByGlobals));
    run(NZC_PASS(numberSymbols));
  }
};

} // namespace

void narrow(Module& module) { Narrowing(module).narrow(); }
void finishNarrowing(Module& module) { Narrowing(module).finish(); }
void straighten(Module& module) { Narrowing(module).straighten(false); }

} // namespace nzc::ir
