#include "backends/click4/games/nibbles/optimize.h"

#include "backends/click4/games/nibbles/flow.h"

namespace nzc::click4::nibbles {
namespace {

using Kind = Exit::Kind;

/// The start of a loop stays, for the clock.
BlockId pastEmptyBlocks(const Program& program, BlockId id) {
  for (size_t steps = 0; steps < program.blocks.size(); ++steps) {
    const Block& block = program.blocks[id];
    if (!block.code.empty() || block.exit.kind != Kind::Jump || block.loop)
      break;
    id = block.exit.targets[0];
  }
  return id;
}

bool shortenJumps(Program& program) {
  bool hasChanged = false;
  for (BlockId id : Flow(program).blocks) {
    Exit& exit = program.blocks[id].exit;
    for (BlockId& target : exit.targets) {
      BlockId further = pastEmptyBlocks(program, target);
      hasChanged |= std::exchange(target, further) != further;
    }
    if (exit.kind == Kind::Branch && exit.targets[0] == exit.targets[1]) {
      exit = {.kind = Kind::Jump, .targets = {exit.targets[0]}, .origin = exit.origin};
      hasChanged = true;
    }
  }
  return hasChanged;
}

bool joinBlocks(Program& program) {
  Flow flow(program);
  bool hasChanged = false;
  for (BlockId id : flow.blocks)
    for (Block& block = program.blocks[id]; block.exit.kind == Kind::Jump;) {
      BlockId nextId = block.exit.targets[0];
      Block& next = program.blocks[nextId];
      if (flow.predecessors[nextId].size() != 1 || nextId == id || nextId == program.routines[next.routine].entry)
        break;
      llvm::append_range(block.code, std::exchange(next.code, {}));
      block.exit = std::exchange(next.exit, {});
      hasChanged = true;
    }
  return hasChanged;
}

bool removeUnreadPlanes(Program& program, const Flow& flow) {
  std::vector<bool> isRead(program.planes.size());
  for (BlockId id : flow.blocks)
    for (const Instruction& instruction : program.blocks[id].code)
      if (instruction.action == Action::Read)
        isRead[instruction.detail] = true;
  size_t removed = 0;
  for (BlockId id : flow.blocks)
    removed += std::erase_if(program.blocks[id].code, [&](const Instruction& instruction) {
      return instruction.action == Action::Write && !isRead[instruction.detail];
    });
  return removed;
}

} // namespace

bool removeDeadCode(Program& program) {
  Flow flow(program);
  Liveness liveness(program, flow);
  bool hasChanged = false;
  for (BlockId id : flow.blocks) {
    std::vector<Instruction> kept;
    VarSet live = liveness.atEnd(id);
    for (Instruction& instruction : llvm::reverse(program.blocks[id].code)) {
      bool isIdle = instruction.action == Action::Copy && instruction.operands[0].var == instruction.result;
      if (isIdle || Liveness::isDead(instruction, live)) {
        hasChanged = true;
        continue;
      }
      Liveness::stepBack(instruction, live);
      kept.push_back(std::move(instruction));
    }
    std::ranges::reverse(kept);
    program.blocks[id].code = std::move(kept);
  }
  return removeUnreadPlanes(program, flow) || hasChanged;
}

bool simplifyFlow(Program& program) {
  bool hasShortened = shortenJumps(program);
  return joinBlocks(program) || hasShortened;
}

void optimize(Program& program) {
  constexpr unsigned mostRounds = 6;
  bool hasChanged = true;
  for (unsigned round = 0; round < mostRounds && std::exchange(hasChanged, false); ++round)
    for (auto pass : {simplifyFlow, reuseResults, removeDeadCode, narrowValues})
      hasChanged |= pass(program);
  while (removeDeadCode(program) || simplifyFlow(program)) {
  }
}

} // namespace nzc::click4::nibbles
