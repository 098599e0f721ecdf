#include "ir/range.h"

namespace nzc::ir {
namespace {

/// A range before it is fitted to the word.
struct Exact {
  Wide low, high;
};

template <class Operation> Exact atCorners(Range a, Range b, Operation apply) {
  auto [low, high] =
      std::minmax({apply(a.low, b.low), apply(a.low, b.high), apply(a.high, b.low), apply(a.high, b.high)});
  return {low, high};
}

RangeOutcome fit(Exact exact, Safety safety, unsigned bits) {
  Range word = Range::word(bits);
  if (exact.low >= word.low && exact.high <= word.high)
    return {{int64_t(exact.low), int64_t(exact.high)}};
  if (safety == Safety::Wrapping)
    return {word, true};
  if (exact.low > word.high || exact.high < word.low)
    return {Range::none(), true};
  return {{int64_t(std::max<Wide>(exact.low, word.low)), int64_t(std::min<Wide>(exact.high, word.high))}, true};
}

RangeOutcome divide(Op op, Safety safety, unsigned bits, Range a, Range b) {
  RangeOutcome outcome{Range::none(), b.contains(0)};
  Range word = Range::word(bits);
  for (Range divisor : {meet(b, {word.low, -1}), meet(b, {1, word.high})}) {
    if (divisor.isEmpty())
      continue;
    RangeOutcome part;
    if (op == Op::Div)
      part = fit(atCorners(a, divisor, floorDivide), safety, bits);
    else if (divisor.low > 0)
      part = {{0, a.isNatural() ? std::min(a.high, divisor.high - 1) : divisor.high - 1}};
    else
      part = {{divisor.low + 1, 0}};
    outcome = {join(outcome.range, part.range), outcome.canFail || part.canFail};
  }
  return outcome;
}

RangeOutcome shift(Op op, Safety safety, unsigned bits, Range a, Range count) {
  if (count.high < 0)
    return {Range::none(), true};
  Range useful{std::clamp<int64_t>(count.low, 0, 64), std::min<int64_t>(count.high, 64)};
  auto apply = [op](Wide value, Wide by) { return op == Op::Shl ? value << by : value >> by; };
  RangeOutcome outcome = fit(atCorners(a, useful, apply), safety, bits);
  outcome.canFail |= count.low < 0;
  return outcome;
}

RangeOutcome index(Safety safety, unsigned bits, Range position, Range length) {
  bool safe = position.high < length.low && Wide(position.low) + length.low >= 0;
  Range result = meet(position, {0, Range().high});
  if (position.low < 0) {
    Exact fromEnd{Wide(position.low) + length.low, Wide(std::min<int64_t>(position.high, -1)) + length.high};
    result = join(result, fit(fromEnd, Safety::Checked, bits).range);
  }
  if (safety != Safety::Wrapping)
    result = meet(result, {0, std::max<int64_t>(length.high, 0) - 1});
  return {result, !safe};
}

Range bitwise(Op op, Range a, Range b) {
  Range both = join(a, b);
  int64_t mask = int64_t(llvm::maskTrailingOnes<uint64_t>(both.width() - !both.isNatural()));
  if (op == Op::And && (a.isNatural() || b.isNatural()))
    return {0, std::min(a.isNatural() ? a.high : mask, b.isNatural() ? b.high : mask)};
  if (both.isNatural())
    return {op == Op::Or ? std::max(a.low, b.low) : 0, mask};
  return {~mask, mask};
}

Range truth(bool canBeFalse, bool canBeTrue) { return {canBeFalse ? 0 : 1, canBeTrue ? 1 : 0}; }

Range without(Range range, Range excluded) {
  if (!excluded.isConstant())
    return range;
  if (range == excluded)
    return Range::none();
  return {range.low + (range.low == excluded.low), range.high - (range.high == excluded.low)};
}

} // namespace

unsigned Range::width() const {
  uint64_t magnitude = std::max<int64_t>({high, ~low, 0});
  return 64 - llvm::countLeadingZeros(magnitude) + (low < 0);
}

Range join(Range a, Range b) {
  if (a.isEmpty() || b.isEmpty())
    return a.isEmpty() ? b : a;
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Range meet(Range a, Range b) {
  Range both{std::max(a.low, b.low), std::min(a.high, b.high)};
  return both.isEmpty() ? Range::none() : both;
}

Range widen(Range old, Range next, unsigned bits) {
  Range result = join(old, next), word = Range::word(bits);
  if (old.isEmpty())
    return result;
  if (result.low < old.low)
    result.low = result.low >= -1 ? std::min<int64_t>(result.low, 1) : word.low;
  if (result.high > old.high)
    result.high = result.high <= 1      ? 1
                  : result.high <= 15   ? 15
                  : result.high <= 255  ? 255
                  : result.high <= 4095 ? 4095
                                        : word.high;
  return result;
}

RangeOutcome evaluate(Op op, Safety safety, unsigned bits, Range a, Range b) {
  assert(isArithmetic(op) && bits <= 64);
  if (a.isEmpty() || b.isEmpty())
    return {Range::none()};
  if (a.isConstant() && b.isConstant()) {
    Evaluation result = evaluate(op, safety, bits, a.low, b.low);
    return {result.error ? Range::none() : Range::exactly(result.value),
            evaluate(op, Safety::Checked, bits, a.low, b.low).error != nullptr};
  }
  switch (op) {
  case Op::Add: return fit({Wide(a.low) + b.low, Wide(a.high) + b.high}, safety, bits);
  case Op::Sub: return fit({Wide(a.low) - b.high, Wide(a.high) - b.low}, safety, bits);
  case Op::Mul: return fit(atCorners(a, b, std::multiplies<Wide>()), safety, bits);
  case Op::Div:
  case Op::Mod: return divide(op, safety, bits, a, b);
  case Op::Shl:
  case Op::Shr: return shift(op, safety, bits, a, b);
  case Op::Index: return index(safety, bits, a, b);
  case Op::Eq: return {truth(true, !meet(a, b).isEmpty())};
  case Op::Lt: return {truth(a.high >= b.low, a.low < b.high)};
  case Op::Within: {
    auto allowedBy = [](int64_t limit) { return limit > 0 ? Range{-limit, limit - 1} : Range::none(); };
    return {truth(!a.within(allowedBy(b.low)), !meet(a, allowedBy(b.high)).isEmpty())};
  }
  case Op::MulOrMax: {
    RangeOutcome product = evaluate(Op::Mul, Safety::Checked, bits, a, b);
    return {product.canFail ? join(product.range, Range::exactly(llvm::maxIntN(bits))) : product.range};
  }
  case Op::Not: return {truth(true, a.contains(0))};
  default: return {bitwise(op, a, b)};
  }
}

void assumeComparison(Op op, bool outcome, Range& a, Range& b) {
  assert(op == Op::Eq || op == Op::Lt);
  Range all, left = a, right = b;
  if (op == Op::Eq) {
    a = outcome ? meet(left, right) : without(left, right);
    b = outcome ? a : without(right, left);
  } else if (!outcome) {
    a = meet(left, {right.low, all.high});
    b = meet(right, {all.low, left.high});
  } else if (left.low >= right.high) {
    a = b = Range::none();
  } else {
    a = meet(left, {all.low, right.high - 1});
    b = meet(right, {left.low + 1, all.high});
  }
}

} // namespace nzc::ir
