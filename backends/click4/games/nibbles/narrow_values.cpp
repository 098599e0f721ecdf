#include "backends/click4/games/nibbles/flow.h"
#include "backends/click4/games/nibbles/optimize.h"

namespace nzc::click4::nibbles {
namespace {

using Kind = Exit::Kind;

class Narrower {
public:
  explicit Narrower(Program& program)
      : program(program), flow(program), liveness(program, flow), starts(program.blocks.size()),
        isPending(program.blocks.size()), now(program.vars, anyNibble) {}

  bool run() {
    for (const Routine& routine : program.routines)
      if (routine.isRoot)
        arrive(routine.entry);
    while (isPending.any())
      for (BlockId id : flow.blocks)
        if (isPending[id])
          follow(id);
    for (BlockId id : flow.blocks)
      if (starts[id].isReached)
        rewrite(id);
    return hasChanged;
  }

private:
  struct Start {
    bool isReached = false;
    std::vector<std::pair<Var, NibbleSet>> values; ///< Of the live variables.
  };

  /// The variables that `isTold` picks may have their present values there.
  void arrive(BlockId id, llvm::function_ref<bool(Var)> isTold = {}) {
    Start& start = starts[id];
    if (!std::exchange(start.isReached, true)) {
      for (Var var : liveness.atStart(id).set_bits())
        start.values.emplace_back(var, 0);
      isPending.set(id);
    }
    for (auto& [var, possible] : start.values)
      if ((!isTold || isTold(var)) && now[var] & ~possible) {
        possible |= now[var];
        isPending.set(id);
      }
  }

  void enter(BlockId id) {
    for (auto [var, possible] : starts[id].values)
      now[var] = possible;
  }

  /// False if an operand has no value yet.
  bool narrow(Number& operands) {
    for (Value& operand : operands)
      if (!operand.isConstant()) {
        if (!(now[operand.var] &= operand.possible))
          return false;
        operand = operand.within(now[operand.var]);
      }
    return true;
  }

  /// Gives the instruction a simpler form if it has one.
  void perform(Instruction& instruction) {
    Outcome outcome = narrow(instruction.operands) ? foresee(program, instruction) : Outcome{0};
    if (instruction.result == noVar)
      return;
    now[instruction.result] = outcome.possible;
    if (outcome.sameAs)
      instruction = {Action::Copy, instruction.result, {*outcome.sameAs}, 0, 0, instruction.origin};
    bool hasCarry = instruction.action == Action::SumWith || instruction.action == Action::CarryWith;
    if (hasCarry && instruction.operands[2].is(0)) {
      instruction.operands.pop_back();
      instruction.action = instruction.action == Action::SumWith ? Action::Sum : Action::Carry;
    }
    bool isConditional = instruction.action == Action::IncIf || instruction.action == Action::DecIf;
    if (isConditional && !instruction.operands[1].canBe(0)) {
      instruction.operands[1] = instruction.action == Action::IncIf ? 1 : 15;
      instruction.action = Action::Sum;
    }
  }

  NibbleSet possibleOf(Value value) const { return value.possible & (value.isConstant() ? anyNibble : now[value.var]); }

  void follow(BlockId id) {
    isPending.reset(id);
    enter(id);
    const Block& block = program.blocks[id];
    for (Instruction instruction : block.code)
      perform(instruction);
    const Exit& exit = block.exit;
    if (exit.kind == Kind::Jump) {
      arrive(exit.targets[0]);
    } else if (exit.kind == Kind::Branch) {
      followBranch(exit);
    } else if (exit.kind == Kind::Call) {
      arrive(program.routines[exit.detail].entry);
      arrive(exit.targets[0], [&](Var var) { return !flow.routines[exit.detail].changes[var]; });
    } else if (exit.kind == Kind::Return) {
      const Flow::RoutineFlow& routine = flow.routines[block.routine];
      for (BlockId call : routine.calls)
        arrive(program.blocks[call].exit.targets[0], [&](Var var) { return routine.changes[var]; });
    }
  }

  void followBranch(const Exit& exit) {
    Value tested = exit.operands[0];
    NibbleSet possible = possibleOf(tested);
    for (bool isZero : {false, true})
      if (NibbleSet left = possible & (isZero ? only(0) : ~only(0))) {
        if (!tested.isConstant())
          now[tested.var] = left;
        arrive(exit.targets[isZero]);
      }
  }

  std::optional<BlockId> settledTarget(const Exit& exit) const {
    NibbleSet possible = exit.kind == Kind::Branch ? possibleOf(exit.operands[0]) : anyNibble;
    if (possible & only(0) && possible != only(0))
      return {};
    return exit.targets[possible == only(0)];
  }

  void rewrite(BlockId id) {
    enter(id);
    Block& block = program.blocks[id];
    for (Instruction& instruction : block.code) {
      Instruction before = instruction;
      perform(instruction);
      hasChanged |= !instruction.doesTheSameAs(before);
    }
    std::optional<BlockId> target = settledTarget(block.exit);
    if (!target && block.exit.kind == Kind::Branch)
      target = makeFlag(block);
    // A flag that is set only to be tested at once.
    if (block.exit.kind == Kind::Jump)
      if (const Block& next = program.blocks[block.exit.targets[0]]; next.code.empty() && !next.loop)
        target = settledTarget(next.exit);
    if (!target && block.exit.kind == Kind::Jump)
      target = skipFirstTest(id);
    if (target) {
      block.exit = {.kind = Kind::Jump, .targets = {*target}, .origin = block.exit.origin};
      hasChanged = true;
    }
  }

  bool isInLoop(BlockId block, BlockId start) const {
    std::vector<BlockId> inside{start};
    for (size_t index = 0; index < inside.size(); ++index)
      for (BlockId from : flow.predecessors[inside[index]])
        if (flow.goesBack(from, start) && !llvm::is_contained(inside, from))
          inside.push_back(from);
    return llvm::is_contained(inside, block);
  }

  /// If the only way into a loop is known to pass its test, the test can come at the end. Gives the new start.
  std::optional<BlockId> skipFirstTest(BlockId id) {
    BlockId testId = program.blocks[id].exit.targets[0];
    Block& test = program.blocks[testId];
    auto entersLoop = [&](BlockId from) { return !flow.goesBack(from, testId); };
    if (!test.loop || !entersLoop(id) || llvm::count_if(flow.predecessors[testId], entersLoop) != 1)
      return {};
    for (Instruction instruction : test.code)
      perform(instruction);
    std::optional<BlockId> start = settledTarget(test.exit);
    if (!start || flow.predecessors[*start].size() != 1 || program.blocks[*start].loop ||
        isInLoop(test.exit.targets[test.exit.targets[0] == *start], testId) ||
        llvm::any_of(test.code, [&](const Instruction& instruction) {
          return instruction.hasEffect() || liveness.atStart(*start)[instruction.result];
        }))
      return {};
    for (BlockId from : flow.predecessors[testId])
      test.position = std::max(test.position, program.blocks[from].position);
    std::optional<Loop>& loop = program.blocks[*start].loop = std::exchange(test.loop, {});
    if (loop->mostRepeats > 0)
      --*loop->mostRepeats;
    return start;
  }

  /// A branch that only picks one of two neighbouring constants needs no jump. Gives where its ways meet.
  std::optional<BlockId> makeFlag(Block& block) const {
    for (size_t way = 0; way < 2; ++way) {
      const Block& setter = program.blocks[block.exit.targets[way]];
      BlockId joined = block.exit.targets[1 - way];
      if (setter.code.size() != 1 || setter.code[0].action != Action::Copy ||
          !setter.code[0].operands[0].isConstant() || setter.exit.kind != Kind::Jump ||
          setter.exit.targets[0] != joined || setter.loop)
        continue;
      Var flag = setter.code[0].result;
      if (!liveness.atStart(joined)[flag] || std::popcount(now[flag]) != 1)
        continue;
      unsigned ifNonZero = setter.code[0].operands[0].constant(), ifZero = std::countr_zero(now[flag]);
      if (way == 1)
        std::swap(ifNonZero, ifZero);
      if (Value step = ifNonZero - ifZero; step.is(1) || step.is(15)) {
        block.code.push_back({step.is(1) ? Action::IncIf : Action::DecIf,
                              flag,
                              {ifZero, block.exit.operands[0]},
                              0,
                              0,
                              block.exit.origin});
        return joined;
      }
    }
    return {};
  }

  Program& program;
  Flow flow;
  Liveness liveness;
  std::vector<Start> starts;
  llvm::BitVector isPending;
  std::vector<NibbleSet> now; ///< Right only for the live variables, so the program must have no dead code.
  bool hasChanged = false;
};

} // namespace

bool narrowValues(Program& program) { return Narrower(program).run(); }

} // namespace nzc::click4::nibbles
