#include "backends/click4/games/machine/homes.h"

namespace nzc::click4::nibbles {
namespace {

using Kind = Exit::Kind;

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

} // namespace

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
