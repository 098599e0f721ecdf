#include "ir/ranges/junction.h"

namespace nzc::ir {
namespace {

constexpr unsigned signs = 3;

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
    key = signs * key + (slot < state.ranges.size() ? (state.ranges[slot].low >= 0) + (state.ranges[slot].low > 0) : 0);
  return key;
}

void Junction::add(RangeState state) {
  for (Slot slot : *directions)
    for (int64_t limit : {0, 1})
      if (state.isReachable && slot < state.ranges.size() && state.ranges[slot].low < limit &&
          state.ranges[slot].high >= limit) {
        RangeState below = state;
        below.narrow(slot, {Range().low, limit - 1});
        add(std::move(below));
        state.narrow(slot, {limit, Range().high});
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
  size_t keys = 1;
  for (size_t count = directions->size(); count; --count)
    keys *= signs;
  RangeState all{true, std::vector((slots + 1) * keys, Range::none())};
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
