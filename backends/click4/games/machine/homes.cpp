#include "backends/click4/games/machine/homes.h"

#include "backends/click4/games/machine/colouring.h"

#include <llvm/ADT/IntEqClasses.h>

namespace nzc::click4::nibbles {
namespace {

/// Makes one variable of the two in each copy that `isWanted` picks, unless they conflict.
void coalesce(Program& program, Conflicts& conflicts, llvm::function_ref<bool(Var, Var)> isWanted) {
  llvm::IntEqClasses groups(program.vars);
  std::vector<BlockId> blocks = Flow(program).blocks;
  std::ranges::stable_sort(blocks, std::greater(), [&](BlockId id) { return program.blocks[id].depth; });
  for (BlockId id : blocks)
    for (const Instruction& instruction : llvm::make_filter_range(program.blocks[id].code, startsAsCopy)) {
      auto [kept, gone] =
          std::minmax({groups.findLeader(instruction.result), groups.findLeader(instruction.operands[0].var)});
      if (kept < registerCount || kept == gone || conflicts[kept][gone] || !isWanted(kept, gone))
        continue;
      groups.join(kept, gone);
      conflicts[kept] |= conflicts[gone];
      for (Var other : conflicts[gone].set_bits())
        conflicts[other].set(kept).reset(gone);
    }
  for (BlockId id : blocks) {
    forEachMention(program.blocks[id], [&](Var& var) { var = groups.findLeader(var); });
    std::erase_if(program.blocks[id].code, [](const Instruction& instruction) {
      return instruction.action == Action::Copy && instruction.result == instruction.operands[0].var;
    });
  }
}

} // namespace

Conflicts assignHomes(Program& program, RegisterSet available, unsigned seed) {
  Conflicts conflicts = findConflicts(program);
  // That makes neither harder to find a register for.
  coalesce(program, conflicts,
           [&](Var a, Var b) { return !conflicts[a].test(conflicts[b]) || !conflicts[b].test(conflicts[a]); });
  std::vector<Var> homes = chooseRegisters(program, conflicts, available, seed), inCells;
  coalesce(program, conflicts, [&](Var a, Var b) { return homes[a] == noVar && homes[b] == noVar; });
  for (BlockId id : Flow(program).blocks)
    forEachMention(program.blocks[id], [&](Var& var) {
      if (homes[var] == noVar) {
        homes[var] = registerCount + inCells.size();
        inCells.push_back(var);
      }
      var = homes[var];
    });
  program.vars = registerCount + inCells.size();
  Conflicts ofCells(program.vars, VarSet(program.vars));
  for (Var var : inCells)
    for (Var other : inCells)
      ofCells[homes[var]][homes[other]] = conflicts[var][other];
  return ofCells;
}

} // namespace nzc::click4::nibbles
