#include "backends/click4/games/machine/colouring.h"

#include <random>

namespace nzc::click4::nibbles {
namespace {

// What a cell costs beyond a register, in nibbles.
constexpr int toRead = 9, toReadAgain = 4, toWrite = 7, toCopyInOrOut = 10, toCopyBetween = 14, toChangeInPlace = 8;
constexpr int toCopyRegister = 3;

/// Size comes first, but code in a loop counts a little more.
constexpr int heatOutsideLoops = 8;
int heatAt(unsigned depth) { return heatOutsideLoops + int(std::min(depth, 3U)); }

class Colouring {
public:
  Colouring(const Program& program, const Conflicts& conflicts, RegisterSet available, unsigned seed)
      : conflicts(conflicts), available(available), nodes(program.vars), homes(program.vars, noVar), random(seed + 1) {
    Flow flow(program);
    Liveness liveness(program, flow);
    std::vector<unsigned> depthsOfCalls(program.routines.size());
    for (BlockId id : flow.blocks) {
      const Block& block = program.blocks[id];
      unsigned depth = depthsOfCalls[block.routine] + block.depth;
      if (block.exit.kind == Exit::Kind::Call)
        depthsOfCalls[block.exit.detail] = std::max(depthsOfCalls[block.exit.detail], depth);
      weigh(block, heatAt(depth), liveness.afterEach(id));
    }
    for (Var var = 0; var < program.vars; ++var)
      if (var < registerCount)
        homes[var] = var;
      else if (nodes[var].ofCell || !nodes[var].copies.empty())
        contenders.push_back(var);
    for (Var var : contenders) {
      forEachMember(allRegisters, [&](Var other) { nodes[var].barred |= conflicts[var][other] ? only(other) : 0; });
      llvm::copy_if(contenders, std::back_inserter(nodes[var].neighbours),
                    [&](Var other) { return conflicts[var][other]; });
    }
  }

  std::vector<Var> search() {
    constexpr int firstThreshold = 14 * heatOutsideLoops, cooling = 4;
    // With more variables than any cartridge has room for, a rough answer will do.
    constexpr size_t triesEach = 10, mostThatFit = 400;
    size_t triesAtEach = contenders.size() <= mostThatFit ? triesEach * contenders.size() : contenders.size() / 4;
    for (int threshold = firstThreshold; threshold >= 0; threshold -= cooling)
      for (size_t tries = triesAtEach; tries--;)
        tryChange(int(random() % (threshold + 1)));
    for (Var var : contenders)
      homes[var] = bestFreeHome(var);
    return homes;
  }

private:
  struct Copy {
    Var other;
    int heat;
    int inCells; ///< If both are.
  };

  struct Node {
    int ofCell = 0; ///< What that costs, apart from its copies.
    RegisterSet barred = 0;
    std::vector<Var> neighbours;
    std::vector<Copy> copies;
  };

  void weighCopy(const Instruction& instruction, int heat) {
    Var target = instruction.result, source = instruction.operands[0].var;
    int inCells = conflicts[target][source] ? toCopyBetween : instruction.action == Action::Copy ? 0 : toChangeInPlace;
    if (target == source) {
      nodes[target].ofCell += heat * inCells;
      return;
    }
    nodes[target].copies.push_back({source, heat, inCells});
    nodes[source].copies.push_back({target, heat, inCells});
  }

  void weigh(const Block& block, int heat, llvm::ArrayRef<VarSet> liveAfter) {
    // A result is in R0 for the next instruction. What was used lately may well be in an idle register.
    Var inR0 = noVar;
    llvm::SmallVector<Var> recent;
    auto weighReads = [&](NumberRef operands) {
      for (const Value& operand : operands)
        if (!operand.isConstant() && &operand == llvm::find(operands, operand)) {
          bool isRecent = llvm::is_contained(llvm::ArrayRef<Var>(recent).take_back(3), operand.var);
          nodes[operand.var].ofCell += heat * (operand.var == inR0 ? 0 : isRecent ? toReadAgain : toRead);
          recent.push_back(operand.var);
        }
    };
    for (size_t index = 0; index < block.code.size(); ++index) {
      const Instruction& instruction = block.code[index];
      bool isLast = index + 1 == block.code.size();
      bool isPassedOn =
          instruction.result != noVar && !isLast && !liveAfter[index + 1][instruction.result] &&
          !(startsAsCopy(block.code[index + 1]) && block.code[index + 1].operands[0].var == instruction.result);
      bool isCopy = startsAsCopy(instruction) && !isPassedOn;
      weighReads(NumberRef(instruction.operands).drop_front(isCopy));
      inR0 = instruction.result;
      if (isCopy)
        weighCopy(instruction, heat);
      else if (inR0 != noVar && !isPassedOn)
        nodes[inR0].ofCell += heat * toWrite;
    }
    weighReads(block.exit.operands);
  }

  int costAt(Var var, Var home) const {
    int cost = home == noVar ? nodes[var].ofCell : 0;
    for (auto [other, heat, inCells] : nodes[var].copies) {
      int cells = (home == noVar) + (homes[other] == noVar);
      cost += heat * (cells == 2 ? inCells : cells ? toCopyInOrOut : home == homes[other] ? 0 : toCopyRegister);
    }
    return cost;
  }

  Var bestFreeHome(Var var) const {
    RegisterSet free = available & ~nodes[var].barred;
    for (Var other : nodes[var].neighbours)
      free &= homes[other] == noVar ? allRegisters : ~only(homes[other]);
    Var best = noVar;
    int leastCost = costAt(var, noVar);
    forEachMember(free, [&](Var home) {
      if (int cost = costAt(var, home); cost < leastCost) {
        leastCost = cost;
        best = home;
      }
    });
    return best;
  }

  void move(Var var, Var home) {
    loss += costAt(var, home) - costAt(var, homes[var]);
    moved.emplace_back(var, std::exchange(homes[var], home));
  }

  /// Those that it is copied to or from may come along.
  void seize(Var var, Var home, bool bringsOthers) {
    Var before = homes[var];
    if (var < registerCount || before == home || (home != noVar && nodes[var].barred & only(home)) ||
        llvm::is_contained(llvm::make_first_range(moved), var))
      return;
    move(var, home);
    for (Var other : nodes[var].neighbours)
      if (home != noVar && homes[other] == home)
        move(other, bestFreeHome(other));
    for (const Copy& copy : nodes[var].copies)
      if (bringsOthers && homes[copy.other] == before && !conflicts[var][copy.other])
        seize(copy.other, home, true);
  }

  void tryChange(int mostLoss) {
    Var var = contenders[random() % contenders.size()],
        home = firstFreeRegister + random() % (registerCount + 1 - firstFreeRegister);
    loss = 0;
    moved.clear();
    seize(var, home < registerCount && available & only(home) ? home : noVar, random() % 2);
    if (loss > mostLoss)
      for (auto [undone, before] : llvm::reverse(moved))
        homes[undone] = before;
  }

  const Conflicts& conflicts;
  RegisterSet available;
  std::vector<Node> nodes;
  std::vector<Var> homes, contenders;
  std::minstd_rand random;
  // Of the change in hand.
  int loss = 0;
  std::vector<std::pair<Var, Var>> moved; ///< Each variable with its home before.
};

} // namespace

bool startsAsCopy(const Instruction& instruction) {
  bool steps = instruction.action == Action::IncIf || instruction.action == Action::DecIf ||
               (instruction.action == Action::Sum && stepsFor(instruction.operands[1]) <= mostSteps);
  return (instruction.action == Action::Copy || steps) && !instruction.operands[0].isConstant();
}

std::vector<Var> chooseRegisters(const Program& program, const Conflicts& conflicts, RegisterSet available,
                                 unsigned seed) {
  return Colouring(program, conflicts, available, seed).search();
}

} // namespace nzc::click4::nibbles
