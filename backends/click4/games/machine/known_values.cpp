#include "backends/click4/games/machine/machine_code.h"

#include <numeric>

namespace nzc::click4::nibbles {
namespace {

using Kind = Exit::Kind;

/// Each variable has a mark. Those with one mark hold the same value, and a mark below 16 is that value.
class Contents {
public:
  explicit Contents(Var vars) : marks(vars), nextMark(16 + vars) { std::iota(marks.begin(), marks.end(), 16); }

  unsigned markOf(Value value) const { return value.isConstant() ? value.constant() : marks[value.var]; }
  std::optional<unsigned> constantIn(Value value) const {
    return markOf(value) < 16 ? std::optional(markOf(value)) : std::nullopt;
  }
  void forget(Var var) { marks[var] = nextMark++; }
  void set(Var var, unsigned mark) { marks[var] = mark; }
  void learnZero(Var var) {
    if (unsigned mark = marks[var]; mark >= 16)
      std::ranges::replace(marks, mark, 0U);
  }

  void perform(const Instruction& instruction) {
    std::optional<unsigned> mark;
    if (instruction.action == Action::Copy)
      mark = markOf(instruction.operands[0]);
    else if (instruction.action == Action::Sum && constantIn(instruction.operands[0]))
      mark = (markOf(instruction.operands[0]) + markOf(instruction.operands[1])) & 15;
    forEachChanged(instruction, [&](Var var) { forget(var); });
    if (mark)
      set(instruction.result, *mark);
  }

  /// What holds both here and in `other`, in a form that is equal for equal knowledge.
  Contents common(const Contents& other) const {
    Contents result(marks.size());
    // For each mark here, the first variables that have it, one for each mark that they have in `other`.
    std::vector<Var> firstWith(nextMark, noVar), nextWith(marks.size());
    for (Var var = 0; var < marks.size(); ++var) {
      Var same = firstWith[marks[var]];
      while (same != noVar && other.marks[same] != other.marks[var])
        same = nextWith[same];
      if (same == noVar)
        nextWith[var] = std::exchange(firstWith[marks[var]], same = var);
      result.marks[var] = marks[var] < 16 && marks[var] == other.marks[var] ? marks[var] : 16 + same;
    }
    return result;
  }

  /// This is before a call, and `callee` is at its end.
  Contents afterCall(const Contents& callee, const VarSet& changes) const {
    Contents result = *this;
    for (Var var : changes.set_bits())
      result.marks[var] = callee.marks[var] + (callee.marks[var] < 16 ? 0 : nextMark);
    result.nextMark += callee.nextMark;
    return result;
  }

  bool operator==(const Contents& other) const { return marks == other.marks; }

private:
  std::vector<unsigned> marks;
  unsigned nextMark;
};

/// The contents at the start of each block.
class Analysis {
public:
  Analysis(const Program& program, unsigned clearedCells)
      : flow(program), starts(program.blocks.size()), program(program), returned(program.routines.size()),
        isPending(program.blocks.size()) {
    for (const Routine& routine : llvm::make_filter_range(program.routines, std::mem_fn(&Routine::isRoot))) {
      Contents contents(program.vars);
      for (Var cell = registerCount; cell < std::min(program.vars, registerCount + clearedCells); ++cell)
        if (!routine.calledByTokensAs)
          contents.set(cell, 0);
      arrive(routine.entry, contents);
    }
    while (isPending.any())
      for (BlockId id : flow.blocks)
        if (isPending[id])
          follow(id);
  }

  Flow flow;
  std::vector<std::optional<Contents>> starts;

private:
  static bool merge(std::optional<Contents>& known, const Contents& more) {
    Contents common = more.common(known ? *known : more);
    return std::exchange(known, common) != common;
  }

  void arrive(BlockId id, const Contents& contents) {
    if (merge(starts[id], contents))
      isPending.set(id);
  }

  void follow(BlockId id) {
    isPending.reset(id);
    const Block& block = program.blocks[id];
    const Exit& exit = block.exit;
    Contents now = *starts[id];
    for (const Instruction& instruction : block.code)
      now.perform(instruction);
    if (exit.kind == Kind::Call) {
      arrive(program.routines[exit.detail].entry, now);
      if (returned[exit.detail])
        arrive(exit.targets[0], now.afterCall(*returned[exit.detail], flow.routines[exit.detail].changes));
    } else if (exit.kind == Kind::Return) {
      for (Value link : exit.operands)
        now.forget(link.var);
      if (merge(returned[block.routine], now))
        for (BlockId call : flow.routines[block.routine].calls)
          isPending[call] = starts[call].has_value();
    } else if (!exit.targets.empty()) {
      arrive(exit.targets[0], now);
      if (exit.kind == Kind::Branch) {
        now.learnZero(exit.operands[0].var);
        arrive(exit.targets[1], now);
      }
    }
  }

  const Program& program;
  std::vector<std::optional<Contents>> returned;
  llvm::BitVector isPending;
};

/// Rewrites one block.
class Improver {
public:
  Improver(Contents start, bool mayKeepCells) : now(std::move(start)), mayKeepCells(mayKeepCells) {}

  bool run(Block& block) {
    for (Instruction& instruction : std::exchange(block.code, {})) {
      if (isRedundant(instruction)) {
        hasChanged = true;
        continue;
      }
      improve(instruction);
      now.perform(instruction);
      if (instruction.result < registerCount)
        writtenAt[instruction.result] = block.code.size() + 1;
      block.code.push_back(std::move(instruction));
    }
    if (block.exit.kind == Kind::Branch)
      useOldest(block.exit.operands[0]);
    return hasChanged;
  }

private:
  bool isRedundant(const Instruction& instruction) const {
    return instruction.action == Action::Copy && (mayKeepCells || !isPut(instruction)) &&
           now.markOf(Value::of(instruction.result)) == now.markOf(instruction.operands[0]);
  }

  /// Takes the value from the register that has had it longest, so that the later copies may not be needed.
  void useOldest(Value& operand) {
    for (Var other = 0; other < registerCount; ++other)
      if (now.markOf(Value::of(other)) == now.markOf(operand) &&
          (isCell(operand.var) || writtenAt[other] < writtenAt[operand.var])) {
        operand = Value::of(other);
        hasChanged = true;
      }
  }

  void improve(Instruction& instruction) {
    if (instruction.action == Action::Sum && now.constantIn(instruction.operands[0])) {
      instruction = copy(instruction.result, now.markOf(instruction.operands[0]) + now.markOf(instruction.operands[1]),
                         instruction.origin);
      hasChanged = true;
    }
    if (instruction.action == Action::Copy && !isPut(instruction) && !instruction.operands[0].isConstant()) {
      Value source = instruction.operands[0];
      if (std::optional<unsigned> constant = now.constantIn(source)) {
        source = *constant;
        hasChanged = true;
      } else {
        useOldest(source);
      }
      instruction = copy(instruction.result, source, instruction.origin);
    } else if (!hasFixedRegisters(instruction)) {
      for (Value& operand : llvm::drop_begin(instruction.operands, worksInPlace(instruction)))
        if (!operand.isConstant())
          useOldest(operand);
    }
  }

  Contents now;
  bool mayKeepCells, hasChanged = false;
  std::array<size_t, registerCount> writtenAt{};
};

} // namespace

bool useKnownValues(Program& program, std::optional<unsigned> clearedCells) {
  Analysis analysis(program, clearedCells.value_or(0));
  bool hasChanged = false;
  for (BlockId id : analysis.flow.blocks)
    if (analysis.starts[id])
      hasChanged |= Improver(*analysis.starts[id], clearedCells.has_value()).run(program.blocks[id]);
  return hasChanged;
}

void stepToConstants(Program& program) {
  Analysis analysis(program, 0);
  for (BlockId id : analysis.flow.blocks) {
    std::optional<Contents>& now = analysis.starts[id];
    if (!now)
      continue;
    for (Instruction& instruction : program.blocks[id].code) {
      if (instruction.action == Action::Copy && instruction.operands[0].isConstant()) {
        Value target = Value::of(instruction.result), step = instruction.operands[0].constant() - now->markOf(target);
        if (now->constantIn(target) && (step.is(1) || step.is(15)))
          instruction = {Action::Sum, target.var, {target, step}, 0, 0, instruction.origin};
      }
      now->perform(instruction);
    }
  }
}

} // namespace nzc::click4::nibbles
