#include "ir/ranges/junction.h"

namespace nzc::ir {
namespace {

/// Copies the links and relations among the `count` slots from `from` on to those from `to` on.
void copyFacts(const RangeState& source, Slot from, size_t count, RangeState& target, Slot to) {
  for (Link link : source.links)
    if (link.target - from < count) {
      link.target += to - from;
      link.source += to - from;
      target.links.push_back(link);
    }
  for (auto [kind, first, second] : source.relations)
    if (first - from < count)
      target.relations.push_back({kind, first + to - from, second + to - from});
}

} // namespace

unsigned Junction::keyOf(const RangeState& state) const {
  unsigned key = flag && state.ranges[*flag] == Range::exactly(0);
  for (Slot slot : *directions)
    key = 2 * key + (slot < state.ranges.size() && state.ranges[slot].low < 0);
  return key;
}

void Junction::add(RangeState state) {
  for (Slot slot : *directions)
    if (state.isReachable && slot < state.ranges.size() && state.ranges[slot].low < 0 && state.ranges[slot].high >= 0) {
      RangeState backwards = state;
      backwards.narrow(slot, {Range().low, -1});
      add(std::move(backwards));
      state.narrow(slot, {0, Range().high});
    }
  if (!state.isReachable)
    return;
  for (RangeState& known : states)
    if (keyOf(known) == keyOf(state))
      return known.join(std::move(state));
  states.push_back(std::move(state));
}

void Junction::add(Junction&& other) {
  for (RangeState& state : other.states)
    add(std::move(state));
}

/// After the slots of each state comes one that is empty if there is no such state.
RangeState Junction::packed() const {
  assert(!flag);
  if (states.empty() || directions->empty())
    return states.empty() ? RangeState() : states[0];
  size_t slots = states[0].ranges.size();
  RangeState all{true, std::vector((slots + 1) << directions->size(), Range::none())};
  for (const RangeState& state : states) {
    Slot first = keyOf(state) * (slots + 1);
    *std::ranges::copy(state.ranges, &all.ranges[first]).out = Range::exactly(0);
    copyFacts(state, 0, slots, all, first);
  }
  return all;
}

void Junction::addPacked(const RangeState& packed, size_t slots) {
  if (directions->empty())
    return add(packed);
  for (Slot first = 0; first < packed.ranges.size(); first += slots + 1)
    if (!packed.ranges[first + slots].isEmpty()) {
      RangeState state{true, llvm::ArrayRef(packed.ranges).slice(first, slots)};
      copyFacts(packed, first, slots, state, 0);
      add(std::move(state));
    }
}

} // namespace nzc::ir
