#include "backends/bf/plan.h"

#include "backends/bf/expressions.h"
#include "ir/call_graph.h"
#include "ir/lowering/static_frames.h"

namespace nzc::bf {
namespace {

using ir::Op;

/// Each lane makes every operation longer, so beyond these the least used variables live in memory.
constexpr unsigned mostGlobals = 20, mostLiveLocals = 28;

ir::Range findStoredValues(const ir::Module& module) {
  ir::Range values = ir::usesMemory(module) ? ir::Range{0, 1} : ir::Range::none();
  for (int64_t word : values.isEmpty() ? llvm::None : llvm::ArrayRef(module.data))
    values = join(values, ir::Range::exactly(word));
  for (const ir::Function& function : module.functions)
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) {
      if (stmt.op == Op::Store)
        values = join(values, meet(stmt.operands[1].range, module.word()));
    });
  return values;
}

void callForMemory(ir::Module& module) {
  size_t callers = module.functions.size();
  ir::FunctionId access = module.addFunction("memory", 3, 1);
  for (size_t id = 0; id < callers; ++id) {
    ir::Function& function = module.functions[id];
    ir::hoistNodes(module, function, [](const ir::Expr& node) { return node.op == Op::Load; },
                   [&](ir::Builder& code, ir::Expr node) -> ir::Expr { return code.call(access, {std::move(node.operands[0]), 0, 0})[0]; });
    // A store leaves the result's lane empty, so its call need not name one.
    ir::forEachStmt(function.body, [&](ir::Stmt& stmt) {
      if (stmt.op != Op::Store)
        return;
      stmt.op = Op::Call;
      stmt.immediate = access;
      stmt.operands.emplace_back(1);
    });
    ir::buildTrees(function);
  }
  ir::Builder code(module, module.functions[access]);
  code.returnValues({code.perform(Op::Device, module.internText("memory"), {ir::Variable{0}, ir::Variable{1}, ir::Variable{2}}, 1)[0]});
}

} // namespace

Plan makePlan(ir::Module module, unsigned digitBits, ir::Goal goal) {
  ir::Capabilities capabilities = capabilitiesOf({module.wordBits, digitBits}, goal);
  ir::expandMissing(module, capabilities, goal);
  ir::mergeFunctions(module, true);
  ir::moveGlobalsToMemory(module, mostGlobals);
  ir::CallGraph graph(module);
  for (ir::FunctionId id : graph.calleesFirst())
    if (!graph.isRecursive(id))
      ir::moveLocalsToMemory(module, module.functions[id], mostLiveLocals);
  ir::addReservedWordsToRoots(module);

  Plan plan;
  plan.shiftsFrames = !ir::usesMemory(module);
  std::vector<bool> isNumbered = ir::numberRecursiveCalls(module, [&](ir::FunctionId) { return !plan.shiftsFrames; });
  if (plan.shiftsFrames)
    ir::countRecursionDepth(module);
  else
    ir::saveLocalsAcrossRecursion(module);
  module.allocator.reset();
  ir::shareLargeOperations(module, capabilities);
  plan.storedValues = findStoredValues(module);
  if (!plan.storedValues.isEmpty())
    callForMemory(module);
  isNumbered.resize(module.functions.size());
  plan.slots = ir::assignSlots(module, plan.shiftsFrames ? ir::Convention::ShiftingFrames : ir::Convention::Slots);
  plan.pieces = ir::cutIntoPieces(module, isNumbered);
  plan.module = std::move(module);
  return plan;
}

} // namespace nzc::bf
