#include "backends/bf/control/exits.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::bf {

void Exits::writeBlock(int64_t label, Code body) {
  blocks.push_back({label});
  size_t endingsBefore = endings();
  bf.recover(body, [&] {
    Block block = blocks.pop_back_val();
    if (block.isPassed)
      countBlock();
    else if (block.isLeft)
      bf.drain(skips(), bf.running());
    return block.isPassed || endings() != endingsBefore;
  });
}

/// Takes 1 off `skips` unless it is 0, and sets `running` if that was the last. The origin stays. Borrows `flag`.
void Exits::countBlock() {
  Cell rest = bf.at(bf.flag);
  bf.when(skips(), [&] {
    bf.add(bf.running(), 1);
    bf.once(skips(), [&] {
      bf.add(bf.running(), -1);
      bf.drain(skips(), rest);
    });
  });
  bf.drain(rest, skips());
}

void Exits::startSkipping() {
  bf.add(bf.running(), -1);
  bf.mayStop();
}

void Exits::leave(int64_t label) {
  auto target = llvm::find_if(llvm::reverse(blocks), [&](Block block) { return block.label == label; });
  assert(target != blocks.rend() && "only a block around the code can be left");
  target->isLeft = true;
  for (Block& inner : llvm::make_range(blocks.rbegin(), target))
    inner.isPassed = true;
  bf.add(skips(), int(target - blocks.rbegin()) + 1);
  startSkipping();
}

void Exits::halt(const Outcome& how) {
  size_t index = llvm::find(llvm::drop_begin(outcomes), how) - outcomes.begin();
  if (index == outcomes.size())
    outcomes.push_back(how);
  bf.add(outcome(), int(index));
  startSkipping();
  ++halts;
}

Cell Exits::writeOutcome() {
  assert(blocks.empty() && "the program ends outside all blocks");
  Cell status = bf.at(bf.spare);
  bf.drain(outcome(), bf.result());
  bf.switchOnResult(outcomes.size(), [&](unsigned index) {
    if (index || bf.overflowChecks)
      bf.writeText(outcomes[index].text);
    bf.add(status, outcomes[index].status);
  });
  return status;
}

} // namespace nzc::bf
