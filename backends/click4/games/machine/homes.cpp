#include "backends/click4/games/machine/homes.h"

#include <llvm/ADT/IntEqClasses.h>

#include <numeric>
#include <random>

namespace nzc::click4::nibbles {
namespace {

// In nibbles, roughly.
constexpr int costOfCell = 9, costOfCopy = 3;

/// Size comes first, but code in a loop counts a little more. A nibble outside all loops counts 8.
int heatOf(const Block& block) { return 8 + int(std::min(block.depth, 3U)); }

/// Makes one variable of the two in a copy, unless they conflict.
void coalesce(Program& program, const Flow& flow, Conflicts& conflicts) {
  llvm::IntEqClasses groups(program.vars);
  std::vector<BlockId> blocks = flow.blocks;
  std::ranges::stable_sort(blocks, std::greater(), [&](BlockId id) { return program.blocks[id].depth; });
  for (BlockId id : blocks)
    for (const Instruction& instruction : program.blocks[id].code) {
      if (instruction.action != Action::Copy || instruction.operands[0].isConstant())
        continue;
      auto [kept, gone] =
          std::minmax({groups.findLeader(instruction.result), groups.findLeader(instruction.operands[0].var)});
      if (kept < registerCount || conflicts[kept][gone])
        continue;
      groups.join(kept, gone);
      conflicts[kept] |= conflicts[gone];
      for (Var other : conflicts[gone].set_bits())
        conflicts[other].set(kept);
    }
  for (BlockId id : blocks) {
    forEachMention(program.blocks[id], [&](Var& var) { var = groups.findLeader(var); });
    std::erase_if(program.blocks[id].code, [](const Instruction& instruction) {
      return instruction.action == Action::Copy && instruction.result == instruction.operands[0].var;
    });
  }
}

/// Looks for the homes that save most, by giving a register to one variable after another and moving those in its way.
class Colouring {
public:
  Colouring(Program& program, const Flow& flow, const Conflicts& conflicts, RegisterSet available)
      : available(available), nodes(program.vars) {
    for (Var var = 0; var < registerCount; ++var)
      nodes[var].home = var;
    for (BlockId id : flow.blocks) {
      forEachMention(program.blocks[id], [&](Var var) { nodes[var].isUsed = true; });
      weigh(program.blocks[id]);
    }
    for (Var var = registerCount; var < program.vars; ++var) {
      if (!nodes[var].isUsed)
        continue;
      order.push_back(var);
      for (Var other : conflicts[var].set_bits())
        if (other < registerCount)
          nodes[var].barred |= only(other);
        else if (nodes[other].isUsed)
          nodes[var].neighbours.push_back(other);
    }
  }

  void search(unsigned seed) {
    std::minstd_rand random(seed + 1);
    std::vector<double> urgency(nodes.size());
    for (Var var : order)
      urgency[var] = nodes[var].saving * (seed ? 1 + double(random() % 100) / 50 : 1) /
                     std::sqrt(double(nodes[var].neighbours.size() + 1));
    std::ranges::stable_sort(order, std::greater(), [&](Var var) { return urgency[var]; });
    for (bool hasGained = true; std::exchange(hasGained, false);)
      for (Var var : order)
        hasGained |= improve(var);
  }

  /// `noVar` for a cell.
  Var homeOf(Var var) const { return nodes[var].home; }
  llvm::ArrayRef<Var> variables() const { return order; }

private:
  struct Node {
    Var home = noVar;
    bool isUsed = false;
    int saving = 1; ///< Of a register.
    RegisterSet barred = 0;
    std::vector<Var> neighbours;
    /// Each saves a copy if it has the same register.
    std::vector<std::pair<Var, int>> partners;
  };

  void pair(Var a, Var b, int saving) {
    nodes[a].partners.emplace_back(b, saving);
    nodes[b].partners.emplace_back(a, saving);
  }

  void weigh(const Block& block) {
    int heat = heatOf(block);
    Var inR0 = noVar; // It would be, if it were in a cell.
    auto weighReads = [&](NumberRef operands) {
      for (const Value& operand : operands)
        if (!operand.isConstant() && &operand == llvm::find(operands, operand))
          nodes[operand.var].saving += heat * (operand.var == inR0 ? 1 : costOfCell);
    };
    for (const Instruction& instruction : block.code) {
      weighReads(instruction.operands);
      if ((inR0 = instruction.result) == noVar)
        continue;
      nodes[inR0].saving += heat * (reads(instruction.operands, inR0) ? 1 : costOfCell - 1);
      bool startsAsCopy = instruction.action == Action::Copy || instruction.action == Action::IncIf ||
                          instruction.action == Action::DecIf ||
                          (instruction.action == Action::Sum && instruction.operands[1].isConstant());
      if (startsAsCopy && !instruction.operands[0].isConstant() && instruction.operands[0].var != inR0)
        pair(inR0, instruction.operands[0].var, heat * costOfCopy);
    }
    weighReads(block.exit.operands);
  }

  int savingAt(Var var, Var home) const {
    if (home == noVar)
      return 0;
    int saving = nodes[var].saving;
    for (auto [partner, ofCopy] : nodes[var].partners)
      saving += nodes[partner].home == home ? ofCopy : 0;
    return saving;
  }

  Var bestFreeHome(Var var) const {
    RegisterSet free = available & ~nodes[var].barred;
    for (Var other : nodes[var].neighbours)
      free &= nodes[other].home == noVar ? allRegisters : ~only(nodes[other].home);
    Var best = noVar;
    forEachMember(free, [&](Var home) { best = savingAt(var, home) > savingAt(var, best) ? home : best; });
    return best;
  }

  using Moves = llvm::SmallVector<std::pair<Var, Var>, 8>; ///< Each variable with its home before.

  /// Gives what that gains.
  int move(Var var, Var home, Moves& moves) {
    int gain = savingAt(var, home) - savingAt(var, nodes[var].home);
    moves.emplace_back(var, std::exchange(nodes[var].home, home));
    return gain;
  }

  int seize(Var var, Var home, Moves& moves) {
    int gain = move(var, home, moves);
    for (Var other : nodes[var].neighbours)
      if (nodes[other].home == home)
        gain += move(other, bestFreeHome(other), moves);
    return gain;
  }

  bool improve(Var var) {
    int mostGain = 0;
    Var best = noVar;
    forEachMember(available & ~nodes[var].barred, [&](Var home) {
      Moves moves;
      if (int gain = seize(var, home, moves); gain > mostGain) {
        mostGain = gain;
        best = home;
      }
      for (auto [moved, before] : llvm::reverse(moves))
        nodes[moved].home = before;
    });
    Moves moves;
    return best != noVar && seize(var, best, moves) > 0;
  }

  RegisterSet available;
  std::vector<Node> nodes;
  std::vector<Var> order;
};

} // namespace

Conflicts assignHomes(Program& program, RegisterSet available, unsigned seed) {
  Flow flow(program);
  Conflicts conflicts = findConflicts(program);
  coalesce(program, flow, conflicts);
  Colouring colouring(program, flow, conflicts, available);
  colouring.search(seed);
  std::vector<Var> homes(program.vars), inCells;
  std::iota(homes.begin(), homes.begin() + registerCount, 0);
  for (Var var : colouring.variables())
    if ((homes[var] = colouring.homeOf(var)) == noVar) {
      homes[var] = registerCount + inCells.size();
      inCells.push_back(var);
    }
  for (BlockId id : flow.blocks)
    forEachMention(program.blocks[id], [&](Var& var) { var = homes[var]; });
  program.vars = registerCount + inCells.size();
  Conflicts ofCells(program.vars, VarSet(program.vars));
  for (Var var : inCells)
    for (Var other : inCells)
      ofCells[homes[var]][homes[other]] = conflicts[var][other];
  return ofCells;
}

} // namespace nzc::click4::nibbles
