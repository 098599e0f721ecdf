#include "ir/ranges/expression_ranges.h"

#include "ir/tables/tables.h"

namespace nzc::ir {
namespace {

/// The arithmetic of links stays far from the limits of a word.
constexpr Range modest{-(int64_t(1) << 40), int64_t(1) << 40};
constexpr int64_t largestFactor = 1 << 12;

bool isVariable(const Expr& expr) { return expr.isLocal() || expr.op == Op::Global; }
bool isMask(const Expr& expr) {
  return expr.op == Op::And && expr.operands[1].isConstant() && expr.operands[1].immediate > 0 &&
         llvm::isMask_64(expr.operands[1].immediate);
}

Range exact(Op op, Range a, Range b) { return evaluate(op, Safety::Checked, 64, a, b).range; }

} // namespace

std::optional<std::pair<const Expr*, Range>> matchSignedWrap(const Expr& expr) {
  if (expr.op != Op::Add || !expr.operands[1].isConstant() || expr.operands[0].op != Op::Xor)
    return {};
  const Expr &flipped = expr.operands[0], &masked = flipped.operands[0];
  int64_t sign = flipped.operands[1].immediate;
  if (!flipped.operands[1].isConstant() || !isMask(masked) || masked.operands[1].immediate / 2 + 1 != sign ||
      !expr.operands[1].is(-sign))
    return {};
  return std::pair(masked.operands.data(), Range{-sign, sign - 1});
}

ExpressionRanges::ExpressionRanges(const Module& module, const ValueFlow& flow)
    : module(module), strides(findStrides(module, flow)) {
  constexpr Range tiny{0, 3};
  Slot next = module.globals;
  for (const RegionUse& use : findRegionUses(module)) {
    auto table = module.tables.find(regions.size());
    RegionSlots& region = regions.emplace_back();
    Range addresses = join(use.loaded, use.stored);
    region.hasEachWord = !use.isConstant() && addresses.within(tiny);
    region.count = region.hasEachWord ? addresses.high + 1 : use.isConstant() ? 0 : 2;
    region.first = std::exchange(next, next + region.count);
    if (table != module.tables.end()) {
      region.table = &table->second;
      region.ofTable = ir::rangeOf(table->second);
    }
  }
}

RangeState ExpressionRanges::startOfProgram() const {
  RangeState state{true, std::vector(module.globals, Range::exactly(0))};
  for (const RegionSlots& region : regions)
    for (Slot word = 0; word < region.count; ++word)
      state.ranges.push_back(!region.hasEachWord ? (word ? Range::none() : region.ofTable)
                             : region.table      ? ir::rangeOf(*region.table, Range::exactly(word))
                                                 : Range::none());
  return state;
}

llvm::iota_range<Slot> ExpressionRanges::slotsOf(Region region, Range addresses) const {
  const RegionSlots& own = regions[region];
  Range words = meet(own.hasEachWord ? addresses : Range(), {0, int64_t(own.count) - 1});
  return words.isEmpty() ? llvm::seq<Slot>(0, 0) : llvm::seq<Slot>(own.first + words.low, own.first + words.high + 1);
}

Range ExpressionRanges::rangeLoaded(Region region, Range addresses, const RangeState& state) const {
  const RegionSlots& own = regions[region];
  if (!own.count && own.table)
    return Range{0, int64_t(own.table->size()) - 1}.within(addresses) ? own.ofTable
                                                                      : ir::rangeOf(*own.table, addresses);
  Range range = Range::none();
  for (Slot slot : slotsOf(region, addresses))
    range = join(range, state.ranges[slot]);
  return range;
}

bool ExpressionRanges::isLastStored(Region region, const Expr& address, const RangeState& state) {
  const RegionSlots& own = regions[region];
  return own.count && !own.hasEachWord && isVariable(address) &&
         llvm::is_contained(state.relations,
                            Relation{Relation::IsWordAt, own.first + 1, state.originalOf(slotOf(address))});
}

void ExpressionRanges::store(Region region, const Expr& address, Range addresses, Range value,
                             llvm::ArrayRef<Link> links, RangeState& state) {
  const RegionSlots& own = regions[region];
  if (own.hasEachWord) {
    llvm::iota_range<Slot> slots = slotsOf(region, addresses);
    for (Slot slot : slots)
      slots.size() == 1 ? state.assign(slot, value, links) : state.assign(slot, join(state.ranges[slot], value));
    return;
  }
  Slot others = own.first, last = own.first + 1;
  if (!isLastStored(region, address, state))
    state.ranges[others] = join(state.ranges[others], state.ranges[last]);
  state.assign(last, value, links);
  if (isVariable(address))
    state.relations.push_back({Relation::IsWordAt, last, state.originalOf(slotOf(address))});
}

std::optional<Slot> ExpressionRanges::slotRead(const Expr& expr, const RangeState& state) {
  if (isVariable(expr))
    return slotOf(expr);
  if (expr.op == Op::Load && isLastStored(expr.immediate, expr.operands[0], state))
    return regions[expr.immediate].first + 1;
  if (expr.op != Op::Load || !regions[expr.immediate].hasEachWord)
    return {};
  llvm::iota_range<Slot> slots = slotsOf(expr.immediate, rangeOf(expr.operands[0], state));
  return slots.size() == 1 ? std::optional(*slots.begin()) : std::nullopt;
}

bool ExpressionRanges::areCopies(const Expr& a, const Expr& b, const RangeState& state) {
  std::optional<Slot> first = slotRead(a, state), second = slotRead(b, state);
  return first && second && state.originalOf(*first) == state.originalOf(*second);
}

bool ExpressionRanges::isKnownBelow(const Expr& index, const Expr& length, const RangeState& state) {
  if (index.op == Op::Mod)
    return areCopies(index.operands[1], length, state);
  if (index.op == Op::Add && index.safety != Safety::Wrapping && index.operands[1].range.high < 0)
    return areCopies(index.operands[0], length, state) || isKnownBelow(index.operands[0], length, state);
  std::optional<Slot> low = slotRead(index, state), high = slotRead(length, state);
  return low && high &&
         llvm::is_contained(state.relations,
                            Relation{Relation::IsLess, state.originalOf(*low), state.originalOf(*high)});
}

Range ExpressionRanges::rangeRead(const Expr& read, Range addresses, const RangeState& state) {
  if (read.op != Op::Load) {
    // A local that was never set is read only where its value does not matter.
    Range known = state.ranges[slotOf(read)];
    return known.isEmpty() ? Range::exactly(read.range.contains(0) ? 0 : read.range.low) : known;
  }
  if (isLastStored(read.immediate, read.operands[0], state))
    return state.ranges[regions[read.immediate].first + 1];
  return addresses.isEmpty() ? addresses : rangeLoaded(read.immediate, addresses, state);
}

RangeOutcome ExpressionRanges::outcomeOf(const Expr& node, Range left, Range right, const RangeState& state) {
  if (node.isConstant())
    return {Range::exactly(node.immediate)};
  if (isVariable(node) || node.op == Op::Load)
    return {strides.lookup(&node).tighten(rangeRead(node, left, state))};
  if (node.op == Op::Index && left.isNatural() && right.isNatural() && !left.isEmpty() && left.high >= right.low &&
      isKnownBelow(node.operands[0], node.operands[1], state))
    return {meet(left, {0, right.high - 1})};
  if (!isArithmetic(node.op))
    return {node.op == Op::Root ? module.word() : module.addresses()};
  if (int64_t mask = right.low; isMask(node) && !left.isEmpty() && (left.low & ~mask) == (left.high & ~mask))
    return {{left.low & mask, left.high & mask}};
  if (auto wrap = matchSignedWrap(node))
    if (Range value = rangeOf(*wrap->first, state); value.within(wrap->second))
      return {value};
  return evaluate(node.op, node.safety, module.wordBits, left, right);
}

Range ExpressionRanges::rangeOf(const Expr& expr, const RangeState& state) {
  auto operand = [&](size_t index) {
    return index < expr.operands.size() ? rangeOf(expr.operands[index], state) : Range::exactly(0);
  };
  return meet(outcomeOf(expr, operand(0), operand(1), state).range, expr.range);
}

Range ExpressionRanges::run(const Expr& expr, RangeState& state) {
  Range operands[2] = {Range::exactly(0), Range::exactly(0)};
  for (size_t index = 0; index < expr.operands.size(); ++index)
    operands[index] = run(expr.operands[index], state);
  if (!state.isReachable)
    return Range::none();
  RangeOutcome outcome = outcomeOf(expr, operands[0], operands[1], state);
  outcome.range = meet(outcome.range, expr.range);
  if (isRecording && !expr.isConstant()) {
    RangeOutcome& all = seen.try_emplace(&expr, RangeOutcome{Range::none()}).first->second;
    all = {join(all.range, outcome.range), all.canFail || outcome.canFail};
  }
  state.isReachable = !outcome.range.isEmpty();
  if (state.isReachable && expr.op == Op::Index && expr.safety == Safety::Checked)
    assume(expr.operands[0], {-operands[1].high, operands[1].high - 1}, state);
  if (expr.op == Op::Shl && expr.safety == Safety::Checked && !operands[0].contains(0))
    assume(expr.operands[1], {0, module.wordBits - 1}, state);
  return outcome.range;
}

void ExpressionRanges::forEachSource(const Expr& expr, const RangeState& state, Link link,
                                     llvm::function_ref<void(const Expr&, const Link&)> visit) {
  if (expr.operands.size() != 2 || std::abs(link.scale) > largestFactor || link.divisor > largestFactor)
    return;
  if (auto wrap = matchSignedWrap(expr); wrap && rangeOf(*wrap->first, state).within(wrap->second))
    return visit(*wrap->first, link);
  const Expr &first = expr.operands[0], &second = expr.operands[1];
  Range left = rangeOf(first, state), right = rangeOf(second, state), scale = Range::exactly(link.scale);
  if (left.isEmpty() || right.isEmpty() ||
      (expr.safety == Safety::Wrapping && evaluate(expr.op, expr.safety, module.wordBits, left, right).canFail))
    return;
  auto visitTerm = [&](const Expr& term, int64_t sign, Range other) {
    Link deeper = link;
    deeper.scale *= sign;
    deeper.inner = exact(Op::Add, link.inner, exact(Op::Mul, other, scale));
    if (other.within(modest) && !deeper.inner.isEmpty() && deeper.inner.within(modest))
      visit(term, deeper);
  };
  bool isShift = expr.op == Op::Shl || expr.op == Op::Shr;
  int64_t factor = !right.isConstant() ? 0 : !isShift ? right.low : right.within({0, 12}) ? 1 << right.low : 0;
  if (expr.op == Op::Add || expr.op == Op::Sub) {
    visitTerm(first, 1, expr.op == Op::Add ? right : exact(Op::Sub, Range::exactly(0), right));
    visitTerm(second, expr.op == Op::Add ? 1 : -1, left);
  } else if ((expr.op == Op::Mul || expr.op == Op::Shl) && factor &&
             Range{-largestFactor, largestFactor}.contains(factor)) {
    visitTerm(first, factor, Range::exactly(0));
  } else if ((expr.op == Op::Div || expr.op == Op::Shr) && Range{1, largestFactor}.contains(factor) &&
             link.scale == 1 && link.divisor == 1) {
    link.outer = exact(Op::Add, link.outer, std::exchange(link.inner, Range::exactly(0)));
    link.divisor = factor;
    visit(first, link);
  } else if ((expr.op == Op::Index && left.isNatural()) || (isMask(expr) && left.within({0, right.low}))) {
    visit(first, link);
  }
}

llvm::SmallVector<Link, 2> ExpressionRanges::linksOf(const Expr& expr, const RangeState& state) {
  llvm::SmallVector<Link, 2> links;
  std::function<void(const Expr&, const Link&)> follow = [&](const Expr& part, const Link& link) {
    std::optional<Slot> source = slotRead(part, state);
    if (!source)
      return forEachSource(part, state, link, follow);
    if (Range known = state.ranges[*source]; !known.isEmpty() && (!known.isConstant() || &part == &expr))
      links.emplace_back(link).source = *source;
  };
  follow(expr, {});
  return links;
}

void ExpressionRanges::assume(const Expr& expr, Range range, RangeState& state) {
  if (!state.isReachable)
    return;
  range = meet(range, rangeOf(expr, state));
  auto areFlags = [&] {
    return llvm::all_of(expr.operands, [&](const Expr& operand) { return rangeOf(operand, state).isFlag(); });
  };
  if (range.isEmpty()) {
    state.isReachable = false;
  } else if (std::optional<Slot> slot = slotRead(expr, state)) {
    state.narrow(*slot, range);
  } else if (expr.op == Op::Not && range.isConstant()) {
    assumeTruth(expr.operands[0], !range.low, state);
  } else if ((expr.op == Op::Eq || expr.op == Op::Lt) && range.isConstant()) {
    Range left = rangeOf(expr.operands[0], state), right = rangeOf(expr.operands[1], state);
    assumeComparison(expr.op, range.low, left, right);
    assume(expr.operands[0], left, state);
    assume(expr.operands[1], right, state);
    if (expr.op == Op::Lt && range.low && state.isReachable)
      noteOrder(expr.operands[0], expr.operands[1], state);
  } else if ((expr.op == Op::And || expr.op == Op::Or) && range.isConstant() && areFlags()) {
    assumeBoth(expr, range.low, state);
  } else if (expr.op == Op::Within && range.low == 1 && expr.operands[1].isConstant()) {
    assume(expr.operands[0], {-expr.operands[1].immediate, expr.operands[1].immediate - 1}, state);
  } else {
    forEachSource(expr, state, {},
                  [&](const Expr& part, const Link& link) { assume(part, link.sourcesOf(range), state); });
  }
}

void ExpressionRanges::noteOrder(const Expr& less, const Expr& more, RangeState& state) {
  std::optional<Slot> low = slotRead(less, state), high = slotRead(more, state);
  if (!low || !high)
    return;
  Relation order{Relation::IsLess, state.originalOf(*low), state.originalOf(*high)};
  if (!llvm::is_contained(state.relations, order))
    state.relations.push_back(order);
}

void ExpressionRanges::assumeBoth(const Expr& both, bool truth, RangeState& state) {
  bool decidesAlone = truth == (both.op == Op::Or);
  RangeState other = decidesAlone ? state : RangeState();
  assumeTruth(both.operands[0], truth, state);
  assumeTruth(both.operands[1], truth, decidesAlone ? other : state);
  state.join(std::move(other));
}

void ExpressionRanges::assumeTruth(const Expr& condition, bool truth, RangeState& state) {
  if (!state.isReachable)
    return;
  Range range = rangeOf(condition, state), zero = Range::exactly(0);
  assumeComparison(Op::Eq, !truth, range, zero);
  assume(condition, range, state);
}

} // namespace nzc::ir
