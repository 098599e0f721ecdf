#include "backends/bf/bytes/plan.h"

#include "backends/bf/bytes/clerk.h"
#include "backends/bf/bytes/words.h"
#include "backends/bf/memory/courier.h"
#include "ir/call_graph.h"
#include "ir/long_integers.h"

namespace nzc::bf::bytes {
namespace {

using ir::Op;

bool isTestOfTopByte(const ir::Expr& limit) {
  return isConstantIn(limit, {1, ir::Range().high}) && limit.immediate % ir::topByteUnit == 0;
}

ir::Support supportOf(Op op, ir::Safety safety, llvm::ArrayRef<ir::Expr> operands) {
  using enum ir::Support;
  // A few additions are quicker than a trip to the workshop.
  constexpr ir::Range smallFactors{2, 10};
  auto isCount = [](const ir::Expr& count) {
    return count.range.within({0, count.isConstant() ? ir::Range().high : largestCell});
  };
  switch (op) {
  case Op::Mul: return isConstantIn(operands[1], smallFactors) ? Missing : Shared;
  case Op::Div:
  case Op::Mod: return Missing;
  case Op::DivMod: return !ir::isNaturalDivision(operands) ? Missing : isSmallDivision(operands) ? Inline : Shared;
  case Op::Shl: return isCount(operands[1]) && !operands[1].is(1) && safety != ir::Safety::Checked ? Inline : Missing;
  case Op::Shr: return isCount(operands[1]) ? Inline : Missing;
  case Op::Within: return isTestOfTopByte(operands[1]) ? Inline : Missing;
  case Op::MulOrMax:
  case Op::ReadHead:
  case Op::ReadInt:
  case Op::WriteInt: return Shared;
  default: return Inline;
  }
}

/// Whether all uses of those operations run so few times that a small routine will do.
bool isRare(const ir::Module& module, llvm::ArrayRef<Op> operations) {
  constexpr double fewRuns = 20;
  double total = 0;
  std::vector<double> calls = ir::estimateCalls(module, ir::roundsOnLargeInput);
  auto count = [&](const ir::Stmt& stmt, double runs) {
    auto note = [&](Op op, ir::Safety safety, llvm::ArrayRef<ir::Expr> operands) {
      bool isCheap = op == Op::Mul || op == Op::MulOrMax ? supportOf(op, safety, operands) == ir::Support::Missing
                                                         : ir::isNaturalDivision(operands) && isSmallDivision(operands);
      total += isCheap ? 0 : runs;
    };
    if (llvm::is_contained(operations, stmt.op))
      note(stmt.op, ir::Safety::Proven, stmt.operands);
    ir::forEachOperandNode(stmt, [&](const ir::Expr& node) {
      if (llvm::is_contained(operations, node.op))
        note(node.op, node.safety, node.operands);
    });
  };
  for (auto [function, runs] : llvm::zip(module.functions, calls))
    ir::forEachStmtWithRuns(function.body, runs, count, ir::roundsOnLargeInput);
  return total < fewRuns;
}

/// The workshop's code for a product or a quotient takes bytes that the hops could have.
ir::Capabilities capabilitiesFor(const ir::Module& module, bool hasHops) {
  bool multiplies = !hasHops || !isRare(module, {Op::Mul, Op::MulOrMax});
  bool divides = !hasHops || !isRare(module, {Op::Div, Op::Mod, Op::DivMod});
  return [=](Op op, ir::Safety safety, llvm::ArrayRef<ir::Expr> operands) {
    ir::Support support = supportOf(op, safety, operands);
    bool isLeftOut = ((op == Op::Mul || op == Op::MulOrMax) && !multiplies) || (op == Op::DivMod && !divides);
    return isLeftOut && support == ir::Support::Shared ? ir::Support::Missing : support;
  };
}

} // namespace

Plan makePlan(ir::Module module, ir::Goal goal) {
  assert(module.deviceOperations.empty() && "the module was made for another target");
  if (goal == ir::Goal::Speed)
    ir::multiplyByAdding(module);
  expandShifts(module, goal);
  bool needsLongHops = ir::fillsMemory(module) || (ir::usesMemory(module) && ir::CallGraph(module).hasRecursion());
  ir::MachineModel machine = machineModel(capabilitiesFor(module, needsLongHops), goal);
  machine.rounds = ir::roundsOnLargeInput;
  machine.leastUsesOfGlobal = ir::runsForEachItem / 30;
  ir::Recursion recursion = ir::fitToMachine(module, machine, goal);
  recursion.shiftsFrames &= ir::CallGraph(module).hasRecursion();

  Plan plan{.buildMachine = [](const Blueprint& blueprint) { return buildMachine(blueprint, {}); },
            .isForBytes = true,
            .storedValues = findStoredValues(module)};
  plan.hopLengths = Courier::pageLengths(mostWordsOfMemory(module.wordBits));
  plan.needsLongHops = needsLongHops;
  if (goal == ir::Goal::Speed)
    ir::countByEquality(module);
  callForMemory(module);
  plan.module = std::move(module);
  ir::Range shortValues = recursion.shiftsFrames ? ir::Range::none() : shortValuesOf(plan.module.wordBits);
  plan.assignSlots(std::move(recursion), {.shortValues = shortValues});
  plan.cut();
  return plan;
}

Plan withOrders(Plan plan, double mostRuns) {
  Orders orders = giveOrders(plan.module, plan.verdict(), mostRuns);
  plan.orderCells = Clerk::Fields;
  plan.orderRuns = orders.runs;
  plan.buildMachine = [all = std::move(orders.all)](const Blueprint& blueprint) {
    return buildMachine(blueprint, all);
  };
  plan.cut();
  return plan;
}

} // namespace nzc::bf::bytes
