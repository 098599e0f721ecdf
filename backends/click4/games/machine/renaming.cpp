#include "backends/click4/games/machine/machine_code.h"

namespace nzc::click4::nibbles {
namespace {

bool mentions(const Instruction& instruction, Var var) {
  return reads(instruction.operands, var) || changes(instruction, var);
}

bool copiesRegister(const Instruction& instruction) {
  return instruction.action == Action::Copy && instruction.result < registerCount &&
         instruction.operands[0].var < registerCount && instruction.operands[0].var != instruction.result;
}

void renameReads(Number& operands, Var from, Var to) { std::ranges::replace(operands, Value::of(from), Value::of(to)); }

void rename(llvm::MutableArrayRef<Instruction> code, Var from, Var to) {
  for (Instruction& instruction : code) {
    renameReads(instruction.operands, from, to);
    if (instruction.result == from)
      instruction.result = to;
  }
}

class CopyAvoider {
public:
  CopyAvoider(Block& block, VarSet atEnd, const VarSet& kept) : block(block), atEnd(std::move(atEnd)), kept(kept) {}

  bool run() {
    bool hasChanged = false;
    for (size_t index = block.code.size(); index--;)
      if (copiesRegister(block.code[index]) && (computeInTarget(index) || workInSource(index))) {
        block.code.erase(block.code.begin() + ptrdiff_t(index));
        hasChanged = true;
      }
    return hasChanged;
  }

private:
  bool isLiveAfter(size_t index, Var var) const {
    for (const Instruction& later : llvm::drop_begin(block.code, index + 1))
      if (mentions(later, var))
        return reads(later.operands, var);
    return atEnd[var] || reads(block.exit.operands, var);
  }

  bool computeInTarget(size_t copyAt) {
    Var target = block.code[copyAt].result, source = block.code[copyAt].operands[0].var;
    if (isLiveAfter(copyAt, source))
      return false;
    for (size_t index = copyAt; index--;) {
      Instruction& earlier = block.code[index];
      if (mentions(earlier, source) && (hasFixedRegisters(earlier) || earlier.clobbers))
        return false;
      if (earlier.result == source && !worksInPlace(earlier)) {
        earlier.result = target;
        rename(llvm::MutableArrayRef<Instruction>(block.code).slice(index + 1, copyAt - index - 1), source, target);
        return true;
      }
      if (mentions(earlier, target))
        return false;
    }
    return false;
  }

  bool workInSource(size_t copyAt) {
    Var target = block.code[copyAt].result, source = block.code[copyAt].operands[0].var;
    if (isLiveAfter(copyAt, source) || kept[source])
      return false;
    auto renameUpTo = [&](size_t end) {
      rename(llvm::MutableArrayRef<Instruction>(block.code).slice(copyAt + 1, end - copyAt - 1), target, source);
    };
    for (size_t index = copyAt + 1; index < block.code.size(); ++index) {
      Instruction& later = block.code[index];
      if (reads(later.operands, target) && hasFixedRegisters(later))
        return false;
      if (!(later.result == target && worksInPlace(later)) && (changes(later, target) || !isLiveAfter(index, target))) {
        renameUpTo(index);
        renameReads(later.operands, target, source);
        return true;
      }
      if (changes(later, source))
        return false;
    }
    if (block.exit.kind != Exit::Kind::Branch || block.exit.operands[0].var != target || atEnd[target])
      return false;
    renameUpTo(block.code.size());
    block.exit.operands[0] = Value::of(source);
    return true;
  }

  Block& block;
  VarSet atEnd; ///< Without what only a branch needs.
  const VarSet& kept;
};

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

bool avoidCopies(Program& program) {
  Flow flow(program);
  Liveness liveness(program, flow);
  bool hasChanged = false;
  for (BlockId id : flow.blocks) {
    Block& block = program.blocks[id];
    VarSet beyond(program.vars);
    for (BlockId target : block.exit.targets)
      beyond |= liveness.atStart(target);
    hasChanged |= CopyAvoider(block, block.exit.kind == Exit::Kind::Branch ? beyond : liveness.atEnd(id),
                              liveness.keptForCallers(block.routine))
                      .run();
  }
  return hasChanged;
}

bool cacheCells(Program& program, RegisterSet available) { return Cacher(program, available).run(); }

} // namespace nzc::click4::nibbles
