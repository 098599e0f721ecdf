// To go from one cell to another costs a `SET` for each coordinate that differs, so neighbours in the code should be
// neighbours in memory.
#include "backends/click4/games/machine/machine_code.h"

namespace nzc::click4::nibbles {
namespace {

unsigned costOfGoing(unsigned from, unsigned to) {
  unsigned cost = 0;
  for (unsigned shift : {0, 4, 8}) {
    unsigned step = ((to >> shift) - (from >> shift)) & 15;
    cost += step == 0 ? 0 : step == 1 || step == 15 ? 2 : 3;
  }
  return cost;
}

class CellPlacer {
public:
  CellPlacer(Program& program, const Conflicts& conflicts, unsigned cells)
      : program(program), conflicts(conflicts), cells(cells), flow(program), neighbours(program.vars),
        places(program.vars) {}

  bool run() {
    findNeighbours();
    std::ranges::stable_sort(used, std::greater(), [&](Var var) { return neighbours[var].size(); });
    constexpr unsigned rounds = 3;
    for (unsigned round = 0; round < rounds; ++round)
      for (Var var : used)
        if (!(places[var] = bestPlace(var)))
          return false;
    Var vars = registerCount;
    for (BlockId id : flow.blocks)
      forEachMention(program.blocks[id], [&](Var& var) {
        var = isCell(var) ? registerCount + *places[var] : var;
        vars = std::max(vars, var + 1);
      });
    program.vars = vars;
    return true;
  }

private:
  struct Neighbour {
    Var var;
    bool isCopy; ///< In one cell, the two would need no code at all.
  };

  void findNeighbours() {
    std::vector<Var> lastOf(program.blocks.size(), noVar);
    for (BlockId id : flow.blocks) {
      llvm::ArrayRef<BlockId> ways = flow.predecessors[id];
      Var last = ways.size() == 1 && program.blocks[ways[0]].exit.kind != Exit::Kind::Call ? lastOf[ways[0]] : noVar;
      bool hasJustFetched = false;
      for (const Instruction& instruction : program.blocks[id].code) {
        Var cell = cellOf(instruction);
        if (cell != noVar && !llvm::is_contained(used, cell))
          used.push_back(cell);
        if (cell != noVar && last != noVar && cell != last) {
          neighbours[cell].push_back({last, hasJustFetched && isPut(instruction)});
          neighbours[last].push_back({cell, hasJustFetched && isPut(instruction)});
        }
        if (hasFixedRegisters(instruction))
          last = cell;
        hasJustFetched = isFetch(instruction);
      }
      lastOf[id] = last;
    }
  }

  bool conflict(Var a, Var b) const { return std::max(a, b) >= conflicts.size() || conflicts[a][b]; }

  std::optional<unsigned> bestPlace(Var var) const {
    constexpr unsigned costOfCopying = 8;
    std::vector<bool> isTaken(cells);
    for (Var other : used)
      if (other != var && places[other] && conflict(var, other))
        isTaken[*places[other]] = true;
    std::optional<unsigned> best;
    unsigned leastCost = 0;
    for (unsigned place = program.firstFreeCell; place < cells; ++place) {
      unsigned cost = 0;
      for (auto [other, isCopy] : neighbours[var])
        if (places[other] && place != places[other])
          cost += costOfGoing(place, *places[other]) + (isCopy ? costOfCopying : 0);
      if (!isTaken[place] && (!best || cost < leastCost)) {
        best = place;
        leastCost = cost;
      }
    }
    return best;
  }

  Program& program;
  const Conflicts& conflicts;
  unsigned cells;
  Flow flow;
  std::vector<Var> used;
  std::vector<std::vector<Neighbour>> neighbours;
  std::vector<std::optional<unsigned>> places;
};

} // namespace

bool placeCells(Program& program, const Conflicts& conflicts, unsigned cells) {
  return CellPlacer(program, conflicts, cells).run();
}

void addressCells(Program& program, const GameLayout& layout) {
  for (BlockId id : Flow(program).blocks) {
    std::vector<Instruction>& code = program.blocks[id].code;
    for (Instruction& instruction : std::exchange(code, {})) {
      if (Var cell = cellOf(instruction); cell != noVar) {
        Number operands;
        for (Nibble coordinate : coordinates(layout.addressOfCell(cell - registerCount))) {
          operands.push_back(Value::of(R1 + operands.size()));
          code.push_back(copy(operands.back().var, unsigned(coordinate.value), instruction.origin));
        }
        if (isPut(instruction))
          operands.push_back(Value::of(R0));
        instruction = {isPut(instruction) ? Action::Store : Action::Load,
                       isPut(instruction) ? noVar : Var(R0),
                       operands,
                       0,
                       0,
                       instruction.origin};
      }
      code.push_back(std::move(instruction));
    }
  }
  program.vars = registerCount;
}

} // namespace nzc::click4::nibbles
