#include "ir/lowering/pipeline.h"

#include "ir/call_graph.h"
#include "ir/isa/tokens.h"
#include "ir/lowering/reserved_memory.h"
#include "ir/lowering/static_frames.h"
#include "ir/pass_runner.h"

namespace nzc::ir {
namespace {

class Pipeline : PassRunner {
public:
  Pipeline(Module& module, const MachineModel& machine) : PassRunner(module), machine(machine) {}

  Recursion runAll(Goal goal) {
    run(NZC_PASS(expandMissing), machine.capabilities, goal);
    if (machine.mergesAcrossRegions) {
      run(NZC_PASS(forgetRegions));
      run(NZC_PASS(mergeFunctions));
    }
    fitVariables();
    // This asks whether the program uses memory, which moving a variable there can change.
    Recursion recursion = fitRecursion();
    if (machine.endOfVariables)
      run(NZC_PASS(findRootsInMemory), *machine.endOfVariables);
    run(NZC_PASS(fixHeapStart));
    if (machine.sharesLargeOperations)
      run(NZC_PASS(shareLargeOperations), machine.capabilities);
    return recursion;
  }

private:
  void fitVariables() {
    if (machine.mostGlobals)
      run(NZC_PASS(moveGlobalsToMemory), *machine.mostGlobals, usesMemory(module) ? machine.leastUsesOfGlobal : 0,
          machine.rounds);
    if (machine.mostLiveLocals)
      run("moveLocalsToMemory", [&](Module&) {
        CallGraph graph(module);
        for (FunctionId id : graph.calleesFirst())
          if (!graph.isRecursive(id))
            moveLocalsToMemory(module, module.functions[id], *machine.mostLiveLocals);
      });
    if (machine.stackDepth)
      run(NZC_PASS(limitStackDepth), *machine.stackDepth);
    run(NZC_PASS(addReservedWordsToRoots));
  }

  Recursion fitRecursion() {
    bool hasNoStack = machine.returnStack == ReturnStack::None;
    Recursion recursion{.shiftsFrames = hasNoStack && machine.mayShiftFrames && !usesMemory(module)};
    bool numbersCalls = hasNoStack && !recursion.shiftsFrames;
    if (numbersCalls)
      run("numberRecursiveCalls", [&](Module&) { recursion.isNumbered = numberRecursiveCalls(module); });
    if (recursion.shiftsFrames || machine.returnStack == ReturnStack::Unbounded)
      run(NZC_PASS(countRecursionDepth));
    // Last, as the numbers and the depths are locals too.
    if (!recursion.shiftsFrames)
      run(NZC_PASS(saveLocalsAcrossRecursion), /*slack=*/0, /*limitsDepth=*/numbersCalls && module.recursionLimit);
    module.allocator.reset();
    return recursion;
  }

  const MachineModel& machine;
};

} // namespace

Recursion fitToMachine(Module& module, const MachineModel& machine, Goal goal) {
  assert(machine.capabilities);
  return Pipeline(module, machine).runAll(goal);
}

} // namespace nzc::ir
