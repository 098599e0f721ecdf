#include "backends/click4/games/machine/machine_code.h"

#include <llvm/ADT/IntEqClasses.h>

namespace nzc::click4::nibbles {
namespace {

using Kind = Exit::Kind;
using Code = std::vector<Instruction>;

constexpr unsigned lengthOfJump = 5;

bool areSame(const Instruction& a, const Instruction& b) { return a.result == b.result && a.doesTheSameAs(b); }

bool dependsOn(const Instruction& a, const Instruction& b) {
  bool depends = false;
  forEachChanged(a, [&](Var var) { depends |= reads(b.operands, var) || b.result == var; });
  return depends;
}

bool canSwap(const Instruction& a, const Instruction& b) {
  auto isOutward = [](const Instruction& instruction) { return instruction.action >= Action::Load; };
  return !dependsOn(a, b) && !dependsOn(b, a) && !(isOutward(a) && isOutward(b));
}

bool canGoLast(const Code& code, size_t index) {
  return llvm::all_of(llvm::drop_begin(code, index + 1),
                      [&](const Instruction& later) { return canSwap(code[index], later); });
}

/// Takes from both what can be the last instruction of each.
std::optional<Instruction> takeCommonLast(Code& a, Code& b) {
  constexpr size_t farthest = 12;
  for (size_t inA = a.size(); inA-- && a.size() - inA <= farthest;)
    for (size_t inB = b.size(); inB-- && b.size() - inB <= farthest;)
      if (areSame(a[inA], b[inB]) && canGoLast(a, inA) && canGoLast(b, inB)) {
        Instruction taken = std::move(a[inA]);
        a.erase(a.begin() + ptrdiff_t(inA));
        b.erase(b.begin() + ptrdiff_t(inB));
        return taken;
      }
  return {};
}

bool endAlike(const Block& a, const Block& b) {
  return a.routine == b.routine && a.exit.kind == b.exit.kind && a.exit.targets == b.exit.targets &&
         a.exit.operands == b.exit.operands && a.exit.detail == b.exit.detail && a.exit.site == b.exit.site &&
         a.exit.kind != Kind::Fail;
}

bool mergeTails(Program& program, BlockId first, BlockId second) {
  Code a = program.blocks[first].code, b = program.blocks[second].code, tail;
  // So each site of a routine ends up with one call.
  unsigned saved = program.blocks[first].exit.kind == Kind::Jump ? 0 : lengthOfJump;
  while (std::optional<Instruction> last = takeCommonLast(a, b)) {
    saved += lengthOf(*last);
    tail.insert(tail.begin(), std::move(*last));
  }
  if (!saved)
    return false;
  Block shared = program.blocks[second];
  shared.code = std::move(tail);
  shared.loop.reset();
  shared.position = std::max(shared.position, program.blocks[first].position);
  program.blocks[first].code = std::move(a);
  program.blocks[second].code = std::move(b);
  for (BlockId id : {first, second})
    program.blocks[id].exit = {
        .kind = Kind::Jump, .targets = {BlockId(program.blocks.size())}, .origin = shared.exit.origin};
  program.blocks.push_back(std::move(shared));
  return true;
}

/// Blocks in runs, each of which falls into the next.
class Chains {
public:
  explicit Chains(size_t blocks) : next(blocks), hasPrevious(blocks), chains(blocks) {}

  void link(BlockId from, BlockId to) {
    if (next[from] || hasPrevious[to] || chains.findLeader(from) == chains.findLeader(to))
      return;
    next[from] = to;
    hasPrevious[to] = true;
    chains.join(from, to);
  }

  std::vector<BlockId> inOrder(llvm::ArrayRef<BlockId> blocks) const {
    std::vector<BlockId> order;
    for (BlockId first : blocks)
      for (std::optional<BlockId> id = first; id && !hasPrevious[first]; id = next[*id])
        order.push_back(*id);
    return order;
  }

private:
  std::vector<std::optional<BlockId>> next;
  std::vector<bool> hasPrevious;
  llvm::IntEqClasses chains;
};

} // namespace

unsigned lengthOf(const Instruction& instruction) {
  constexpr unsigned usualAddressing = 7;
  switch (instruction.action) {
  case Action::Copy: return cellOf(instruction) == noVar ? 3 : usualAddressing;
  case Action::Nand:
  case Action::IncIf:
  case Action::DecIf:
  case Action::Charge: return 4;
  case Action::Sum:
  case Action::Keys:
  case Action::Sound: return 2;
  default: return 1;
  }
}

bool mergeTails(Program& program) {
  Flow flow(program);
  std::vector<BlockId> blocks = inSourceOrder(program);
  // The way into a loop stays apart from the ways round it, or the clock could not tell them apart.
  auto canMerge = [&](BlockId a, BlockId b) {
    return endAlike(program.blocks[a], program.blocks[b]) &&
           llvm::all_of(program.blocks[a].exit.targets, [&](BlockId target) {
             return target < flow.rank.size() && flow.goesBack(a, target) == flow.goesBack(b, target);
           });
  };
  bool hasChanged = false;
  for (size_t first = 0; first < blocks.size(); ++first)
    for (BlockId second : llvm::drop_begin(blocks, first + 1))
      if (canMerge(blocks[first], second) && mergeTails(program, blocks[first], second)) {
        hasChanged = true;
        break;
      }
  return hasChanged;
}

void skipSteps(Program& program) {
  Flow flow(program);
  for (BlockId id : flow.blocks) {
    Block& block = program.blocks[id];
    if (block.exit.kind != Kind::Branch)
      continue;
    const Block& skipped = program.blocks[block.exit.targets[0]];
    if (skipped.code.size() != 1 || skipped.code[0].action != Action::Sum || skipped.exit.kind != Kind::Jump ||
        skipped.exit.targets[0] != block.exit.targets[1] || skipped.loop)
      continue;
    Instruction step = skipped.code[0];
    step.action = std::exchange(step.operands[1], block.exit.operands[0]).is(1) ? Action::IncIf : Action::DecIf;
    block.code.push_back(std::move(step));
    block.exit = skipped.exit;
  }
}

std::vector<BlockId> layOutBlocks(const Program& program) {
  Flow flow(program);
  std::vector<BlockId> blocks = inSourceOrder(program);
  std::erase_if(blocks, [&](BlockId id) {
    return onlyFails(program.blocks[id]) && id != program.routines[program.blocks[id].routine].entry;
  });
  // What may come next without a jump.
  auto followersOf = [&](BlockId id) {
    const Exit& exit = program.blocks[id].exit;
    llvm::SmallVector<BlockId, 2> followers = exit.targets;
    if (exit.kind == Kind::Call)
      followers = {program.routines[exit.detail].entry};
    if (llvm::ArrayRef<BlockId> calls = flow.routines[program.blocks[id].routine].calls; exit.kind == Kind::Return)
      followers = program
                      .blocks[*std::ranges::max_element(calls, {},
                                                        [&](BlockId call) { return program.blocks[call].exit.site; })]
                      .exit.targets;
    llvm::erase_if(followers, [&](BlockId follower) { return onlyFails(program.blocks[follower]); });
    return followers;
  };
  Chains chains(program.blocks.size());
  // The order of the source keeps jumps short.
  for (auto [id, next] : llvm::zip(blocks, llvm::drop_begin(blocks)))
    if (llvm::is_contained(followersOf(id), next))
      chains.link(id, next);
  for (BlockId id : blocks)
    for (BlockId follower : followersOf(id))
      chains.link(id, follower);
  std::stable_partition(blocks.begin(), blocks.end(), [&](BlockId id) { return id == program.routines[0].entry; });
  return chains.inOrder(blocks);
}

} // namespace nzc::click4::nibbles
