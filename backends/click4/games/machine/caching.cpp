#include "backends/click4/games/machine/machine_code.h"

namespace nzc::click4::nibbles {
namespace {

/// Looks back from each reading of a cell, as far as there is only one way to it.
class Cacher {
public:
  Cacher(Program& program, RegisterSet available)
      : program(program), flow(program), liveness(program, flow), busy(program.blocks.size()),
        usable(available | 0b111110) {}

  bool run() {
    for (BlockId id : flow.blocks)
      for (VarSet& after : liveness.afterEach(id))
        busy[id].push_back(registersOf(after |= liveness.keptForCallers(program.blocks[id].routine)));
    bool hasChanged = false;
    for (BlockId id : flow.blocks)
      for (size_t index = 0; index < program.blocks[id].code.size(); ++index)
        if (isFetch(program.blocks[id].code[index]))
          hasChanged |= tryToCache({id, index});
    return hasChanged;
  }

private:
  struct Point {
    BlockId block;
    size_t index;
  };

  static RegisterSet registersOf(const VarSet& vars) {
    RegisterSet registers = 0;
    for (Var var = 0; var < registerCount; ++var)
      registers |= vars[var] ? only(var) : 0;
    return registers;
  }

  Instruction& at(Point point) { return program.blocks[point.block].code[point.index]; }

  std::optional<Point> before(Point point) const {
    while (point.index == 0) {
      llvm::ArrayRef<BlockId> ways = flow.predecessors[point.block];
      if (ways.size() != 1 || flow.goesBack(ways[0], point.block) ||
          program.blocks[ways[0]].exit.kind == Exit::Kind::Call)
        return {};
      point = {ways[0], program.blocks[ways[0]].code.size()};
    }
    return Point{point.block, point.index - 1};
  }

  bool tryToCache(Point fetch) {
    Var cell = cellOf(at(fetch));
    RegisterSet idle = usable;
    std::vector<Point> between;
    for (std::optional<Point> point = before(fetch); point && idle; point = before(*point)) {
      idle &= ~busy[point->block][point->index];
      if (idle && cellOf(at(*point)) == cell) {
        cache(*point, between, fetch, std::bit_width(idle) - 1);
        return true;
      }
      forEachChanged(at(*point), [&](Var var) { idle &= isCell(var) ? allRegisters : ~only(var); });
      between.push_back(*point);
    }
    return false;
  }

  void cache(Point earlier, llvm::ArrayRef<Point> between, Point fetch, Var holder) {
    at(fetch) = copy(R0, Value::of(holder), at(fetch).origin);
    for (Point point : between)
      busy[point.block][point.index] |= only(holder);
    auto next = ptrdiff_t(earlier.index + 1);
    std::vector<Instruction>& code = program.blocks[earlier.block].code;
    code.insert(code.begin() + next, copy(holder, Value::of(R0), at(earlier).origin));
    std::vector<RegisterSet>& own = busy[earlier.block];
    own.insert(own.begin() + next, own[earlier.index] | only(holder));
  }

  Program& program;
  Flow flow;
  Liveness liveness;
  std::vector<std::vector<RegisterSet>> busy; ///< After each instruction.
  RegisterSet usable;
};

} // namespace

bool cacheCells(Program& program, RegisterSet available) { return Cacher(program, available).run(); }

} // namespace nzc::click4::nibbles
