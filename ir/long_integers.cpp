#include "ir/long_integers.h"

namespace nzc::ir {
namespace {

constexpr unsigned wordBits = 64;

bool isShort(Range range) { return range.within(shortIntegers); }

/// A bound among the handles says only that the integers may be long.
Range withAllHandles(Range range) {
  Range all;
  return {range.low < shortIntegers.low ? all.low : std::min(range.low, shortLimit),
          range.high > shortIntegers.high ? all.high : std::max(range.high, -shortLimit - 1)};
}

} // namespace

bool isRightOnWords(Op op, Range a, Range b) {
  if (op == Op::Lt)
    return isShort(a) || isShort(b);
  if (Range neutral = Range::exactly(op == Op::Mul); (op == Op::Add || op == Op::Mul) && (a == neutral || b == neutral))
    return true;
  // A handle is as good a count or divisor as its integer: both are further from 0 than `a` is.
  if (!isShort(a) || (!isShort(b) && op != Op::Shr && op != Op::Div))
    return false;
  // Two constants may wrap to a short word.
  Range wrapped = evaluate(op, Safety::Wrapping, wordBits, a, b).range;
  return isShort(wrapped) && wrapped == evaluate(op, Safety::Checked, wordBits, a, b).range;
}

Range evaluateLong(Op op, Range a, Range b) {
  if (isRightOnWords(op, a, b))
    return evaluate(op, Safety::Checked, wordBits, a, b).range;
  Range all, naturals{0, all.high};
  a = withAllHandles(a);
  b = withAllHandles(b);
  auto sumOfBounds = [&](Wide x, Wide y, int64_t none) {
    return x == none || y == none ? none : int64_t(std::clamp<Wide>(x + y, all.low, all.high));
  };
  auto negated = [&](int64_t bound) { return bound == all.low || bound == all.high ? ~bound : -bound; };
  switch (op) {
  case Op::Sub: b = {negated(b.high), negated(b.low)}; [[fallthrough]];
  case Op::Add: return withAllHandles({sumOfBounds(a.low, b.low, all.low), sumOfBounds(a.high, b.high, all.high)});
  case Op::Lt: return {0, 1};
  case Op::Mod: return b.isNatural() ? withAllHandles({0, std::max<int64_t>(b.high - 1, 0)}) : all;
  case Op::And: return meet(a.isNatural() ? Range{0, a.high} : all, b.isNatural() ? Range{0, b.high} : all);
  case Op::Shl:
  case Op::Shr: return a.isNatural() ? naturals : all;
  default: return a.isNatural() && b.isNatural() ? naturals : all;
  }
}

} // namespace nzc::ir
