#include "ir/ranges/range_state.h"

namespace nzc::ir {
namespace {

int64_t saturated(Wide value) { return int64_t(std::clamp<Wide>(value, Range().low, Range().high)); }

/// Finds where the ranges of a loop come to rest. A bound that moves is followed for a few rounds, and then jumps to
/// the next landmark. If there is none, one round is run with no bound at all, to see where the tests would stop it.
class Widening {
public:
  Widening(Range word, Round round, llvm::function_ref<Landmarks&(Slot)> landmarksOf)
      : word(word), round(round), landmarksOf(landmarksOf) {}

  /// False if `head` already held `next`.
  bool absorb(RangeState& head, const RangeState& next) {
    if (!next.isReachable)
      return false;
    size_t facts = head.links.size() + head.relations.size();
    llvm::erase_if(head.links, [&](const Link& link) { return !llvm::is_contained(next.links, link); });
    llvm::erase_if(head.relations,
                   [&](const Relation& relation) { return !llvm::is_contained(next.relations, relation); });
    bool hasGrown = head.links.size() + head.relations.size() < facts;
    moves.resize(head.ranges.size());
    std::vector<std::pair<Slot, Range>> restless;
    for (Slot slot = 0; slot < head.ranges.size(); ++slot) {
      Range& range = head.ranges[slot];
      if (next.ranges[slot].within(range))
        continue;
      hasGrown = true;
      if (!range.isEmpty() && ++moves[slot] > landmarksOf(slot).patience)
        restless.emplace_back(slot, range);
      range = join(range, next.ranges[slot]);
    }
    scout(head, restless);
    for (auto [slot, before] : restless)
      head.ranges[slot] = jump(slot, before, head.ranges[slot]);
    hasJumped |= !restless.empty();
    return hasGrown;
  }

  bool hasJumped = false;

private:
  Range jump(Slot slot, Range before, Range after) const {
    Range widest{after.low < before.low ? word.low : after.low, after.high > before.high ? word.high : after.high};
    for (int64_t bound : landmarksOf(slot).bounds) {
      widest.low = bound <= after.low ? std::max(widest.low, bound) : widest.low;
      widest.high = bound >= after.high ? std::min(widest.high, bound) : widest.high;
    }
    return widest;
  }

  void scout(RangeState head, llvm::ArrayRef<std::pair<Slot, Range>> restless) const {
    constexpr unsigned mostScoutings = 8;
    std::vector<Landmarks*> scouted;
    for (auto [slot, before] : restless) {
      Landmarks& landmarks = landmarksOf(slot);
      Range widest = jump(slot, before, head.ranges[slot]);
      if (isUnbounded(widest, word) && !landmarks.isScouted && landmarks.scoutings++ < mostScoutings)
        scouted.push_back(&landmarks);
      head.ranges[slot] = widest;
    }
    if (scouted.empty())
      return;
    for (Landmarks* landmarks : scouted)
      landmarks->isScouted = true;
    round(head, true);
    for (Landmarks* landmarks : scouted)
      landmarks->isScouted = false;
  }

  Range word;
  Round round;
  llvm::function_ref<Landmarks&(Slot)> landmarksOf;
  std::vector<unsigned> moves;
};

} // namespace

Range Link::sourcesOf(Range targets) const {
  Wide low = (Wide(targets.low) - outer.high) * divisor - inner.high,
       high = (Wide(targets.high) - outer.low + 1) * divisor - 1 - inner.low;
  if (scale < 0)
    std::swap(low, high);
  return {saturated(-floorDivide(-low, scale)), saturated(floorDivide(high, scale))};
}

Range Link::targetsOf(Range sources) const {
  auto [least, most] = std::minmax({Wide(sources.low) * scale, Wide(sources.high) * scale});
  auto divided = [&](Wide value) { return divisor == 1 ? value : floorDivide(value, divisor); };
  return {saturated(divided(least + inner.low) + outer.low), saturated(divided(most + inner.high) + outer.high)};
}

void RangeState::forget(llvm::function_ref<bool(Slot)> isGone) {
  llvm::erase_if(links, [&](const Link& link) { return isGone(link.target) || isGone(link.source); });
  llvm::erase_if(relations,
                 [&](const Relation& relation) { return isGone(relation.first) || isGone(relation.second); });
}

Slot RangeState::originalOf(Slot slot) const {
  for (const Link& link : llvm::reverse(links))
    slot = link.target == slot && link.isCopy() ? link.source : slot;
  return slot;
}

void RangeState::assign(Slot slot, Range range, llvm::ArrayRef<Link> sources) {
  constexpr size_t mostLinks = 24;
  ranges[slot] = range;
  forget([slot](Slot other) { return other == slot; });
  for (Link link : sources)
    if (link.target = slot; link.source != slot)
      links.push_back(link);
  if (links.size() > mostLinks)
    links.erase(links.begin(), links.end() - mostLinks);
}

/// A source is older than its target, so one pass back through the links and one forward reach all that it bears on.
void RangeState::narrow(Slot slot, Range range) {
  llvm::SmallVector<Slot, 8> changed;
  auto narrowOne = [&](Slot one, Range bound) {
    if (ranges[one].within(bound))
      return;
    ranges[one] = meet(ranges[one], bound);
    isReachable &= !ranges[one].isEmpty();
    changed.push_back(one);
  };
  narrowOne(slot, range);
  for (const Link& link : llvm::reverse(links))
    if (isReachable && llvm::is_contained(changed, link.target))
      narrowOne(link.source, link.sourcesOf(ranges[link.target]));
  for (const Link& link : links)
    if (isReachable && llvm::is_contained(changed, link.source))
      narrowOne(link.target, link.targetsOf(ranges[link.source]));
}

void RangeState::truncate(size_t count) {
  ranges.resize(count);
  forget([count](Slot slot) { return slot >= count; });
}

void RangeState::join(RangeState other) {
  if (!other.isReachable)
    return;
  if (!isReachable)
    return void(*this = std::move(other));
  assert(ranges.size() == other.ranges.size());
  for (size_t slot = 0; slot < ranges.size(); ++slot)
    if (ranges[slot] != other.ranges[slot])
      ranges[slot] = ir::join(ranges[slot], other.ranges[slot]);
  llvm::SmallVector<Link, 4> common;
  for (Link link : links) {
    const Link* twin = llvm::find_if(other.links, [&](const Link& theirs) {
      return std::tie(link.target, link.source, link.scale, link.divisor) ==
             std::tie(theirs.target, theirs.source, theirs.scale, theirs.divisor);
    });
    if (twin == other.links.end())
      continue;
    link.inner = ir::join(link.inner, twin->inner);
    link.outer = ir::join(link.outer, twin->outer);
    common.push_back(link);
  }
  links = std::move(common);
  llvm::erase_if(relations, [&](const Relation& relation) { return !llvm::is_contained(other.relations, relation); });
}

void Landmarks::add(int64_t bound) {
  constexpr size_t most = 48;
  if (bounds.size() < most && !llvm::is_contained(bounds, bound))
    bounds.push_back(bound);
}

void Landmarks::noteBounds(Range range, Range word) {
  for (int64_t bound : {range.low, range.high})
    if (isScouted && !range.isEmpty() && !isUnbounded(Range::exactly(bound), word))
      add(bound);
}

void settle(const RangeState& first, RangeState guess, Range word, Round round,
            llvm::function_ref<Landmarks&(Slot)> landmarksOf) {
  constexpr unsigned mostNarrowings = 3;
  Widening widening(word, round, landmarksOf);
  RangeState head = std::move(guess), next = round(head, false);
  while (widening.absorb(head, next))
    next = round(head, widening.hasJumped);
  if (!widening.hasJumped)
    return;
  // All that can happen is in `first` or `next`, which may be less than the landmarks allow.
  for (unsigned narrowing = 1;; ++narrowing) {
    next.join(first);
    bool foundBound = false;
    for (Slot slot = 0; slot < head.ranges.size(); ++slot) {
      Range narrower = meet(head.ranges[slot], next.ranges[slot]);
      foundBound |= isUnbounded(head.ranges[slot], word) && !isUnbounded(narrower, word);
      head.ranges[slot] = narrower;
    }
    if (!foundBound || narrowing == mostNarrowings)
      return void(round(head, false));
    next = round(head, true);
  }
}

} // namespace nzc::ir
