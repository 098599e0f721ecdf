#include "backends/click4/games/machine/homes.h"

#include <llvm/ADT/IntEqClasses.h>

namespace nzc::click4::nibbles {
namespace {

using Kind = Exit::Kind;

/// Each assignment, and each variable at the start of a block, first gets a new number. Those that meet are joined.
class WebFinder {
public:
  explicit WebFinder(Program& program)
      : program(program), flow(program), liveness(program, flow), atStart(program.blocks.size()), now(program.vars) {}

  void run() {
    for (BlockId id : flow.blocks)
      for (Var var : liveness.atStart(id).set_bits())
        atStart[id].emplace_back(var, renumber(var));
    for (BlockId id : flow.blocks)
      follow(id);
    webs.compress();
    for (BlockId id : flow.blocks)
      forEachMention(program.blocks[id], [&](Var& var) { var = webs[var]; });
    program.vars = webs.getNumClasses();
  }

private:
  Var renumber(Var var) {
    if (var < registerCount)
      return var;
    webs.grow(++count);
    return count - 1;
  }

  void rename(Number& operands) const {
    for (Value& operand : operands)
      if (!operand.isConstant())
        operand.var = now[operand.var];
  }

  void meet(BlockId target, llvm::function_ref<bool(Var)> isPassed = {}) {
    for (auto [var, there] : atStart[target])
      if (!isPassed || isPassed(var))
        webs.join(now[var], there);
  }

  void follow(BlockId id) {
    Block& block = program.blocks[id];
    for (auto [var, number] : atStart[id])
      now[var] = number;
    for (Instruction& instruction : block.code) {
      rename(instruction.operands);
      if (Var result = instruction.result; result != noVar)
        instruction.result = now[result] = renumber(result);
    }
    Exit& exit = block.exit;
    rename(exit.operands);
    if (exit.kind == Kind::Call) {
      meet(program.routines[exit.detail].entry);
      meet(exit.targets[0], [&](Var var) { return !flow.routines[exit.detail].changes[var]; });
    } else if (exit.kind == Kind::Return) {
      const Flow::RoutineFlow& routine = flow.routines[block.routine];
      for (BlockId call : routine.calls)
        meet(program.blocks[call].exit.targets[0], [&](Var var) { return routine.changes[var]; });
    } else {
      for (BlockId target : exit.targets)
        meet(target);
    }
  }

  Program& program;
  Flow flow;
  Liveness liveness;
  std::vector<std::vector<std::pair<Var, Var>>> atStart;
  std::vector<Var> now;
  Var count = registerCount;
  llvm::IntEqClasses webs{registerCount};
};

} // namespace

void splitWebs(Program& program) { WebFinder(program).run(); }

} // namespace nzc::click4::nibbles
