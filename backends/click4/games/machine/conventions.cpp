// What the console's calls, drawings and lookups ask of the variables, before those get homes.
#include "backends/click4/games/machine/homes.h"

namespace nzc::click4::nibbles {
namespace {

/// What the coordinates of the second lookup are more than those of the first.
std::optional<Number> offsetBetween(const Instruction& first, const Instruction& second) {
  bool isSumAndCarry = (first.action == Action::SumWith && second.action == Action::CarryWith) ||
                       (first.action == Action::Sum && second.action == Action::Carry &&
                        stepsFor(first.operands[1]) > mostStepsBesideCarry);
  if (isSumAndCarry && first.operands == second.operands)
    return Number{1, 0, 0, 0};
  if (first.action != Action::Load || second.action != Action::Load)
    return {};
  Number offset;
  for (auto [from, to] : llvm::zip(first.operands, second.operands)) {
    if (from.var != to.var)
      return {};
    offset.push_back(from.isConstant() ? to.constant() - from.constant() : 0);
  }
  return offset;
}

} // namespace

void pairLookUps(Program& program) {
  for (Block& block : program.blocks)
    for (auto [first, second] : llvm::zip(block.code, llvm::drop_begin(block.code, !block.code.empty())))
      if (std::optional<Number> offset = offsetBetween(first, second);
          offset && !reads(second.operands, first.result)) {
        second = {Action::LoadBeside, second.result, *offset, 0, 0, second.origin};
        if (first.action == Action::Sum)
          first = {Action::SumWith, first.result, {first.operands[0], first.operands[1], 0}, 0, 0, first.origin};
        first.aimsNext = true;
      }
}

bool linkCalls(Program& program) {
  Flow flow(program);
  for (const Flow::RoutineFlow& routine : flow.routines) {
    std::map<BlockId, unsigned> sites;
    for (BlockId call : routine.calls) {
      Exit& exit = program.blocks[call].exit;
      exit.site = sites.try_emplace(exit.targets[0], sites.size()).first->second;
    }
    if (sites.size() > 256)
      return false;
    for (unsigned shift = 0; !routine.returns.empty() && 1U << shift < sites.size(); shift += 4) {
      Var link = program.vars++;
      for (BlockId call : routine.calls) {
        Block& block = program.blocks[call];
        block.code.push_back({Action::Copy, link, {block.exit.site >> shift}, 0, 0, block.exit.origin});
      }
      for (BlockId id : routine.returns)
        program.blocks[id].exit.operands.push_back(Value::of(link));
    }
  }
  return true;
}

void pinDraws(Program& program) {
  for (Block& block : program.blocks)
    for (Instruction& instruction : std::exchange(block.code, {})) {
      for (Var pinned = R6; instruction.action == Action::Draw && pinned <= R9; ++pinned) {
        Value source = std::exchange(instruction.operands[pinned], Value::of(pinned));
        block.code.push_back({Action::Copy, pinned, {source}, 0, 0, instruction.origin});
      }
      block.code.push_back(std::move(instruction));
    }
}

} // namespace nzc::click4::nibbles
