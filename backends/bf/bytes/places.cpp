#include "backends/bf/bytes/places.h"

#include "backends/bf/bytes/queue.h"

namespace nzc::bf::bytes {
namespace {

TapeLayout layoutFor(const Order& order) {
  const Plan& plan = order.plan;
  unsigned lanes =
      Words::lanesOfItsOwn + order.temporaries + plan.slots.words + plan.slots.shorts + plan.module.globals;
  // Two of the workshop's planes lie in one of these.
  lanes = std::max<unsigned>(lanes + lanes % 2, 2 * Workshop::lanes);
  return {.wordBits = plan.module.wordBits,
          .fixedLanes = Words::lanesOfItsOwn,
          .wordLanes = lanes - Words::lanesOfItsOwn,
          .headerCells = order.headerCells + (plan.givesOrders ? Queue::cells + 1 : 0),
          .planesRunLeft = !plan.storedValues.isEmpty()};
}

} // namespace

Places::Places(const Order& order)
    : layout(layoutFor(order)), temporaries(order.temporaries), firstFlag(order.firstFlag),
      headerCells(order.headerCells) {
  const ir::Slots& slots = order.plan.slots;
  int all = int(layout.wordBits) / byteBits, part = shortPlanesOf(layout.wordBits);
  unsigned next = temporaries;
  auto nextHome = [&](int planes) { return Home{layout.word(next), planes, next++}; };
  // The lowest slots of both kinds are the busiest.
  for (unsigned index = 0; index < std::max(slots.words, slots.shorts); ++index) {
    if (index < slots.words)
      words.push_back(nextHome(all));
    if (index < slots.shorts)
      shorts.push_back(nextHome(part));
  }
  for (bool isShort : slots.isShortGlobal)
    globals.push_back(nextHome(isShort ? part : all));
}

Home Places::slot(ir::Local local) const {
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

Cell Places::afterHeader(int index) const {
  return layout.header(headerCells) + (layout.planesRunLeft ? index : -index);
}

std::vector<Lane> Places::variables() const {
  std::vector<Lane> lanes;
  for (const Home& home : llvm::concat<const Home>(words, shorts, globals))
    lanes.push_back(home.lane);
  return lanes;
}

} // namespace nzc::bf::bytes
