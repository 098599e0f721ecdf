// The ways through a program, and which variables are needed along them.
#pragma once

#include "backends/click4/games/nibbles/program.h"

#include <llvm/ADT/BitVector.h>

namespace nzc::click4::nibbles {

using VarSet = llvm::BitVector;

/// Knows only of what can be reached.
struct Flow {
  explicit Flow(const Program& program);

  struct RoutineFlow {
    std::vector<BlockId> blocks; ///< Each after all that lead to it, except by going back in a loop.
    std::vector<BlockId> calls, returns;
    VarSet changes; ///< Its callees' too.
  };

  bool goesBack(BlockId from, BlockId to) const { return rank[to] <= rank[from]; }

  std::vector<RoutineFlow> routines;
  std::vector<RoutineId> calleesFirst;
  std::vector<BlockId> blocks;                             ///< Callers first.
  std::vector<llvm::SmallVector<BlockId, 2>> predecessors; ///< Within a routine, so a call leads to where it returns.
  std::vector<unsigned> rank;                              ///< In `blocks`.
};

std::vector<BlockId> inSourceOrder(const Program& program);

/// A variable is live where its value may yet have an effect. One that a routine leaves alone is not live inside it
/// merely because a caller needs it later.
class Liveness {
public:
  Liveness(const Program& program, const Flow& flow);

  const VarSet& atStart(BlockId block) const { return starts[block]; }
  /// Before the exit reads its operands.
  VarSet atEnd(BlockId block) const;
  /// Those that a call does not change, and that are needed after it.
  VarSet across(const Exit& call) const;
  /// What the callers of a routine need after it, and so what it must go on leaving alone.
  const VarSet& keptForCallers(RoutineId routine) const { return kept[routine]; }
  /// For each instruction, what is live after it.
  std::vector<VarSet> afterEach(BlockId block) const;

  static bool isDead(const Instruction& instruction, const VarSet& after) {
    return !instruction.hasEffect() && !after[instruction.result];
  }
  /// From after the instruction to before it.
  static void stepBack(const Instruction& instruction, VarSet& live);

private:
  const Program& program;
  const Flow& flow;
  std::vector<VarSet> starts, kept;
};

} // namespace nzc::click4::nibbles
