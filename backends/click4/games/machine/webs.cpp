// What has to be settled before variables can get homes.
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

std::vector<bool> findCallersOfTokens(const Program& program, const Flow& flow) {
  std::vector<bool> callsTokens(program.routines.size());
  for (RoutineId routine : flow.calleesFirst)
    for (BlockId id : flow.routines[routine].blocks) {
      const Block& block = program.blocks[id];
      if (llvm::is_contained(llvm::map_range(block.code, std::mem_fn(&Instruction::action)), Action::CallTokens) ||
          (block.exit.kind == Kind::Call && callsTokens[block.exit.detail]))
        callsTokens[routine] = true;
    }
  return callsTokens;
}

/// What the coordinates of the second lookup are more than those of the first.
std::optional<Number> offsetBetween(const Instruction& first, const Instruction& second) {
  bool isSumAndCarry = (first.action == Action::SumWith && second.action == Action::CarryWith) ||
                       (first.action == Action::Sum && second.action == Action::Carry &&
                        stepsFor(first.operands[1]) > mostStepsBesideCarry);
  if (isSumAndCarry && first.operands == second.operands)
    return Number{1, 0, 0, 0};
  if (first.action != Action::Load || second.action != Action::Load)
    return {};
  Number offset;
  for (auto [from, to] : llvm::zip(first.operands, second.operands)) {
    if (from.var != to.var)
      return {};
    offset.push_back(from.isConstant() ? to.constant() - from.constant() : 0);
  }
  return offset;
}

} // namespace

void pairLookUps(Program& program) {
  for (Block& block : program.blocks)
    for (auto [first, second] : llvm::zip(block.code, llvm::drop_begin(block.code, !block.code.empty())))
      if (std::optional<Number> offset = offsetBetween(first, second);
          offset && !reads(second.operands, first.result)) {
        second = {Action::LoadBeside, second.result, *offset, 0, 0, second.origin};
        if (first.action == Action::Sum)
          first = {Action::SumWith, first.result, {first.operands[0], first.operands[1], 0}, 0, 0, first.origin};
        first.aimsNext = true;
      }
}

bool linkCalls(Program& program) {
  Flow flow(program);
  for (const Flow::RoutineFlow& routine : flow.routines) {
    std::map<BlockId, unsigned> sites;
    for (BlockId call : routine.calls) {
      Exit& exit = program.blocks[call].exit;
      exit.site = sites.try_emplace(exit.targets[0], sites.size()).first->second;
    }
    if (sites.size() > 256)
      return false;
    for (unsigned shift = 0; !routine.returns.empty() && 1U << shift < sites.size(); shift += 4) {
      Var link = program.vars++;
      for (BlockId call : routine.calls) {
        Block& block = program.blocks[call];
        block.code.push_back({Action::Copy, link, {block.exit.site >> shift}, 0, 0, block.exit.origin});
      }
      for (BlockId id : routine.returns)
        program.blocks[id].exit.operands.push_back(Value::of(link));
    }
  }
  return true;
}

void pinDraws(Program& program) {
  for (Block& block : program.blocks)
    for (Instruction& instruction : std::exchange(block.code, {})) {
      for (Var pinned = R6; instruction.action == Action::Draw && pinned <= R9; ++pinned) {
        Value source = std::exchange(instruction.operands[pinned], Value::of(pinned));
        block.code.push_back({Action::Copy, pinned, {source}, 0, 0, instruction.origin});
      }
      block.code.push_back(std::move(instruction));
    }
}

void splitWebs(Program& program) { WebFinder(program).run(); }

Conflicts findConflicts(const Program& program) {
  Flow flow(program);
  Liveness liveness(program, flow);
  Conflicts conflicts(program.vars, VarSet(program.vars));
  auto separate = [&](const VarSet& some, const VarSet& others) {
    for (Var var : some.set_bits())
      conflicts[var] |= others;
  };
  // Tokens may call any native code.
  const VarSet all(program.vars, true);
  std::vector<bool> callsTokens = findCallersOfTokens(program, flow);
  for (BlockId id : flow.blocks) {
    const Block& block = program.blocks[id];
    if (block.exit.kind == Kind::Call)
      separate(liveness.across(block.exit),
               callsTokens[block.exit.detail] ? all : flow.routines[block.exit.detail].changes);
    VarSet live = liveness.atEnd(id);
    for (const Instruction& instruction : llvm::reverse(block.code)) {
      if (instruction.action == Action::CallTokens)
        separate(live, all);
      VarSet others = live;
      if (instruction.action == Action::Copy && !instruction.operands[0].isConstant())
        others.reset(instruction.operands[0].var);
      forEachChanged(instruction, [&](Var var) { conflicts[var] |= others; });
      Liveness::stepBack(instruction, live);
    }
  }
  for (Var var = 0; var < program.vars; ++var)
    for (Var other : conflicts[var].set_bits())
      conflicts[other].set(var);
  for (Var var = 0; var < program.vars; ++var)
    conflicts[var].reset(var);
  return conflicts;
}

} // namespace nzc::click4::nibbles
