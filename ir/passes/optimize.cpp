// The order of the passes that every target runs first. Those that fit a module to a target are in
// ir/lowering/pipeline.cpp.
#include "ir/liveness.h"
#include "ir/pass_runner.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

class Optimizer : PassRunner {
public:
  Optimizer(Module& module, Goal goal) : PassRunner(module), goal(goal) {}

  void runAll(OptionalPasses optional) {
    if (optional.placesObjects)
      run(NZC_PASS(placeObjects));
    runOnEach(NZC_PASS(forgetAllocations));
    run(NZC_PASS(removeUnusedFunctions));
    tidyFunctions();
    inlineFunctions(true);
    simplify();
    run(NZC_PASS(mergeFunctions));
    for (int round = 0; round < 2; ++round) {
      inlineFunctions(false);
      simplify();
      runOptionalFolds(module, optional);
    }
    if (llvm::any_of(module.functions, std::mem_fn(&Function::isCold))) {
      run(NZC_PASS(addShortPaths), goal);
      simplify();
      inlineFunctions(false);
    }
    if (goal == Goal::Speed)
      run(NZC_PASS(cacheLoopInvariants));
    finish();
  }

  void runAfterExpansion() {
    simplify();
    run(NZC_PASS(mergeFunctions));
    inlineFunctions(false);
    finish();
  }

private:
  void finish() {
    simplify();
    run(NZC_PASS(inferRanges));
    runOnEach(NZC_PASS(simplifyControl));
  }

  void inlineFunctions(bool smallOnly) {
    run(NZC_PASS(inlineCalls), goal, smallOnly);
    run(NZC_PASS(removeUnusedFunctions));
  }

  void tidyFunctions() {
    runOnEach(NZC_PASS(simplifyControl));
    runOnEach(NZC_PASS(compactLocals));
    run(NZC_PASS(reuseValues));
    runOnEach(NZC_PASS(removeDeadAssignments));
    runOnEach(NZC_PASS(buildTrees));
    runOnEach(NZC_PASS(compactLocals));
  }

  void simplify() {
    if (goal != Goal::Debugging)
      run(NZC_PASS(trimGlobals));
    tidyFunctions();
    run(NZC_PASS(inferRanges));
    run(NZC_PASS(foldExpressions));
    runOnEach(NZC_PASS(simplifyControl));
    run(NZC_PASS(removeUnusedFunctions));
    run(NZC_PASS(removeUnusedReadings));
    runOnEach(NZC_PASS(removeDeadAssignments));
    run(NZC_PASS(trimSignatures));
    runOnEach(NZC_PASS(buildTrees));
  }

  Goal goal;
};

} // namespace

void optimize(Module& module, Goal goal, OptionalPasses optional) { Optimizer(module, goal).runAll(optional); }

void optimizeExpansions(Module& module, Goal goal) { Optimizer(module, goal).runAfterExpansion(); }

void runOptionalFolds(Module& module, OptionalPasses optional) {
  PassRunner passes(module);
  if (optional.foldsConstantGlobals)
    passes.run(NZC_PASS(foldConstantGlobals));
  if (optional.foldsConstantWords)
    passes.run(NZC_PASS(foldConstantWords));
  if (optional.mergesTests)
    passes.runOnEach(NZC_PASS(mergeTests));
}

} // namespace nzc::ir
