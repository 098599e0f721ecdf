#include "backends/click4/games/nibbles/flow.h"

namespace nzc::click4::nibbles {
namespace {

using Kind = Exit::Kind;

class Explorer {
public:
  Explorer(const Program& program, Flow& flow) : program(program), flow(flow), isSeen(program.blocks.size()) {}

  void explore(RoutineId id) {
    if (isSeen[program.routines[id].entry])
      return;
    Flow::RoutineFlow& routine = flow.routines[id];
    routine.blocks = reversePostOrder(program.routines[id].entry);
    routine.changes.resize(program.vars);
    for (BlockId at : routine.blocks) {
      const Block& block = program.blocks[at];
      for (const Instruction& instruction : block.code)
        forEachChanged(instruction, [&](Var var) { routine.changes.set(var); });
      for (BlockId target : block.exit.targets)
        flow.predecessors[target].push_back(at);
      if (block.exit.kind == Kind::Call) {
        explore(block.exit.detail);
        flow.routines[block.exit.detail].calls.push_back(at);
        routine.changes |= flow.routines[block.exit.detail].changes;
      } else if (block.exit.kind == Kind::Return) {
        routine.returns.push_back(at);
        for (Value link : block.exit.operands)
          routine.changes.set(link.var);
      }
    }
    flow.calleesFirst.push_back(id);
  }

private:
  std::vector<BlockId> reversePostOrder(BlockId entry) {
    std::vector<BlockId> order;
    std::vector<std::pair<BlockId, size_t>> path{{entry, 0}};
    isSeen[entry] = true;
    while (!path.empty()) {
      auto& [block, targetsTried] = path.back();
      llvm::ArrayRef<BlockId> targets = program.blocks[block].exit.targets;
      if (targetsTried == targets.size()) {
        order.push_back(block);
        path.pop_back();
      } else if (BlockId next = targets[targetsTried++]; !isSeen[next]) {
        isSeen[next] = true;
        path.emplace_back(next, 0);
      }
    }
    std::ranges::reverse(order);
    return order;
  }

  const Program& program;
  Flow& flow;
  std::vector<bool> isSeen;
};

void addAll(VarSet& set, NumberRef values) {
  for (Value value : values)
    if (!value.isConstant())
      set.set(value.var);
}

} // namespace

Flow::Flow(const Program& program)
    : routines(program.routines.size()), predecessors(program.blocks.size()), rank(program.blocks.size()) {
  Explorer explorer(program, *this);
  for (RoutineId id = 0; id < program.routines.size(); ++id)
    if (program.routines[id].isRoot)
      explorer.explore(id);
  for (RoutineId id : llvm::reverse(calleesFirst))
    for (BlockId block : routines[id].blocks) {
      rank[block] = blocks.size();
      blocks.push_back(block);
    }
}

std::vector<BlockId> inSourceOrder(const Program& program) {
  std::vector<BlockId> order = Flow(program).blocks;
  std::ranges::stable_sort(order, {}, [&](BlockId id) { return program.blocks[id].position; });
  return order;
}

Liveness::Liveness(const Program& program, const Flow& flow)
    : program(program), flow(flow), starts(program.blocks.size()) {
  for (BlockId id : flow.blocks)
    starts[id].resize(program.vars);
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (BlockId id : llvm::reverse(flow.blocks)) {
      VarSet live = atEnd(id);
      for (const Instruction& instruction : llvm::reverse(program.blocks[id].code))
        stepBack(instruction, live);
      hasGrown |= live != starts[id];
      starts[id] = std::move(live);
    }
  kept.resize(program.routines.size(), VarSet(program.vars));
  for (RoutineId routine : llvm::reverse(flow.calleesFirst))
    for (BlockId call : flow.routines[routine].calls)
      (kept[routine] |= across(program.blocks[call].exit)) |= kept[program.blocks[call].routine];
}

VarSet Liveness::across(const Exit& call) const {
  return VarSet(starts[call.targets[0]]).reset(flow.routines[call.detail].changes);
}

VarSet Liveness::atEnd(BlockId block) const {
  const Exit& exit = program.blocks[block].exit;
  if (exit.kind == Kind::Call)
    return across(exit) |= starts[program.routines[exit.detail].entry];
  VarSet live(program.vars);
  for (BlockId target : exit.targets)
    live |= starts[target];
  if (exit.kind == Kind::Return) {
    const Flow::RoutineFlow& routine = flow.routines[program.blocks[block].routine];
    for (BlockId call : routine.calls)
      live |= starts[program.blocks[call].exit.targets[0]];
    live &= routine.changes;
  }
  addAll(live, exit.operands);
  return live;
}

std::vector<VarSet> Liveness::afterEach(BlockId block) const {
  const std::vector<Instruction>& code = program.blocks[block].code;
  std::vector<VarSet> after(code.size());
  VarSet live = atEnd(block);
  for (size_t index = code.size(); index--; stepBack(code[index], live))
    after[index] = live;
  return after;
}

void Liveness::stepBack(const Instruction& instruction, VarSet& live) {
  if (isDead(instruction, live))
    return;
  forEachChanged(instruction, [&](Var var) { live.reset(var); });
  addAll(live, instruction.operands);
}

} // namespace nzc::click4::nibbles
