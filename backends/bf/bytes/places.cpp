#include "backends/bf/bytes/places.h"

#include "backends/bf/bytes/workshop.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::bf::bytes {
namespace {

TapeLayout layoutFor(const Blueprint& blueprint) {
  const Plan& plan = blueprint.plan;
  unsigned lanes =
      Words::lanesOfItsOwn + blueprint.temporaries + plan.slots.words + plan.slots.shorts + plan.module.globals;
  // Two of the workshop's planes lie in one of these.
  lanes = std::max<unsigned>(lanes + lanes % 2, 2 * Workshop::lanes);
  return {.wordBits = plan.module.wordBits,
          .fixedLanes = Words::lanesOfItsOwn,
          .wordLanes = lanes - Words::lanesOfItsOwn,
          .headerCells = blueprint.headerCells,
          .planesRunLeft = !plan.storedValues.isEmpty()};
}

} // namespace

Places::Places(const Blueprint& blueprint)
    : layout(layoutFor(blueprint)), temporaries(blueprint.temporaries), firstFlag(blueprint.firstFlag) {
  const ir::Slots& slots = blueprint.plan.slots;
  int all = int(layout.wordBits) / byteBits, part = shortPlanesOf(layout.wordBits);
  words.resize(slots.words, {.planes = all});
  shorts.resize(slots.shorts, {.planes = part});
  for (bool isShort : slots.isShortGlobal)
    globals.push_back({.planes = isShort ? part : all});
  giveLanes(blueprint.plan.module);
}

/// Each mention of a variable takes the head to its lane and back, so those with the most lie nearest.
void Places::giveLanes(const ir::Module& module) {
  llvm::DenseMap<const Home*, unsigned> mentions;
  auto mentionSlot = [&](ir::Local local) {
    if (ir::kindOfSlot(local) != ir::SlotKind::Flag)
      ++mentions[&slot(local)];
  };
  for (const ir::Function& function : module.functions)
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) {
      bool keepsValue = stmt.op == ir::Op::SetLocal && stmt.operands[0].sameAs({ir::Op::Local, stmt.results[0]});
      if (keepsValue || stmt.op == ir::Op::Call || stmt.op == ir::Op::Return)
        return;
      llvm::for_each(stmt.results, mentionSlot);
      if (stmt.op == ir::Op::SetGlobal)
        ++mentions[&global(stmt.immediate)];
      ir::forEachOperandNode(stmt, [&](const ir::Expr& node) {
        if (node.op == ir::Op::Global)
          ++mentions[&global(node.immediate)];
        else if (node.isLocal())
          mentionSlot(node.immediate);
      });
    });
  std::vector<Home*> homes;
  for (Home& home : llvm::concat<Home>(words, shorts, globals))
    homes.push_back(&home);
  llvm::stable_sort(homes, [&](const Home* a, const Home* b) { return mentions.lookup(a) > mentions.lookup(b); });
  for (unsigned index = temporaries; Home * home : homes) {
    home->lane = layout.word(index);
    home->index = index++;
  }
}

const Home& Places::slot(ir::Local local) const {
  assert(!flag(local) && "a flag has no lane");
  return (ir::kindOfSlot(local) == ir::SlotKind::Word ? words : shorts).at(ir::indexOfSlot(local));
}

std::optional<Cell> Places::flag(ir::Local local) const {
  if (ir::kindOfSlot(local) != ir::SlotKind::Flag)
    return {};
  return layout.header(firstFlag + ir::indexOfSlot(local));
}

Home Places::home(unsigned index) const {
  for (const Home& variable : llvm::concat<const Home>(words, shorts, globals))
    if (variable.index == index)
      return variable;
  return {temporary(index), int(layout.wordBits) / byteBits, index};
}

std::vector<Lane> Places::variables() const {
  std::vector<Lane> lanes;
  for (const Home& home : llvm::concat<const Home>(words, shorts, globals))
    lanes.push_back(home.lane);
  return lanes;
}

} // namespace nzc::bf::bytes
