#include "backends/bf/control/plan.h"

namespace nzc::bf {

void Plan::assignSlots(ir::Recursion recursion, ir::Convention convention) {
  shiftsFrames = recursion.shiftsFrames;
  convention.passing = shiftsFrames ? ir::Passing::ShiftingFrames : ir::Passing::Slots;
  slots = ir::assignSlots(module, convention);
  isNumbered = std::move(recursion.isNumbered);
  isNumbered.resize(module.functions.size());
}

ir::MachineModel machineModel(ir::Capabilities capabilities, ir::Goal goal) {
  // Each lane makes every operation longer, so beyond these the least used variables live in memory.
  constexpr unsigned fewVariables = 12, mostGlobals = 20, mostLiveLocals = 24;
  ir::MachineModel machine{.capabilities = std::move(capabilities),
                           .returnStack = ir::ReturnStack::None,
                           .mergesAcrossRegions = true,
                           .sharesLargeOperations = true,
                           .mostLiveLocals = goal == ir::Goal::Size ? fewVariables : mostLiveLocals};
  machine.mostGlobals = goal == ir::Goal::Size ? fewVariables : mostGlobals;
  return machine;
}

ir::Range findStoredValues(const ir::Module& module) {
  if (!ir::usesMemory(module))
    return ir::Range::none();
  ir::Range values{0, 1};
  for (int64_t word : module.data)
    values = join(values, ir::Range::exactly(word));
  for (const ir::Function& function : module.functions)
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) {
      if (stmt.op == ir::Op::Store)
        values = join(values, meet(stmt.operands[1].range, module.word()));
    });
  return values;
}

} // namespace nzc::bf
