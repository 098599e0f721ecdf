#include "ir/liveness.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

class Pipeline {
public:
  Pipeline(Module& module, Goal goal, llvm::function_ref<void(const Module&)> afterEachPass)
      : module(module), goal(goal), afterEachPass(afterEachPass) {}

  void run() {
    apply(removeUnusedFunctions);
    tidyFunctions();
    inlineFunctions(true);
    simplify();
    apply(mergeFunctions);
    for (int round = 0; round < 2; ++round) {
      inlineFunctions(false);
      simplify();
    }
    if (goal == Goal::Speed)
      apply(cacheLoopInvariants);
    finish();
  }

  void runAfterExpansion() {
    simplify();
    apply(mergeFunctions);
    inlineFunctions(false);
    finish();
  }

private:
  void apply(llvm::function_ref<void(Module&)> pass) {
    pass(module);
    if (afterEachPass)
      afterEachPass(module);
  }

  void applyToEach(llvm::function_ref<void(Function&)> pass) {
    apply([&](Module& module) { llvm::for_each(module.functions, pass); });
  }

  void finish() {
    simplify();
    apply(inferRanges);
    applyToEach(simplifyControl);
  }

  void inlineFunctions(bool smallOnly) {
    apply([&](Module& module) { inlineCalls(module, goal, smallOnly); });
    apply(removeUnusedFunctions);
  }

  void tidyFunctions() {
    applyToEach(simplifyControl);
    applyToEach(compactLocals);
    apply(reuseValues);
    applyToEach(removeDeadAssignments);
    applyToEach(buildTrees);
    applyToEach(compactLocals);
  }

  void simplify() {
    if (goal != Goal::Debugging)
      apply(trimGlobals);
    tidyFunctions();
    apply(inferRanges);
    apply(foldExpressions);
    applyToEach(simplifyControl);
    apply(removeUnusedFunctions);
    applyToEach(removeDeadAssignments);
    apply(trimSignatures);
    applyToEach(buildTrees);
  }

  Module& module;
  Goal goal;
  llvm::function_ref<void(const Module&)> afterEachPass;
};

} // namespace

void optimize(Module& module, Goal goal, llvm::function_ref<void(const Module&)> afterEachPass) {
  Pipeline(module, goal, afterEachPass).run();
}

void optimizeExpansions(Module& module, Goal goal) { Pipeline(module, goal, {}).runAfterExpansion(); }

} // namespace nzc::ir
