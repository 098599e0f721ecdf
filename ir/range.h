// The model of range analysis: every value that an expression can have lies in one closed interval.
// An empty interval belongs to code that never runs.
#pragma once

#include "ir/evaluate.h"

#include <limits>

namespace nzc::ir {

struct Range {
  int64_t low = std::numeric_limits<int64_t>::min(), high = std::numeric_limits<int64_t>::max();

  static Range none() { return {1, 0}; }
  static Range exactly(int64_t value) { return {value, value}; }
  static Range word(unsigned bits) { return {llvm::minIntN(bits), llvm::maxIntN(bits)}; }

  bool isEmpty() const { return low > high; }
  bool isConstant() const { return low == high; }
  bool isNatural() const { return low >= 0; }
  bool isFlag() const { return low >= 0 && high <= 1; }
  bool contains(int64_t value) const { return low <= value && value <= high; }
  bool within(Range other) const { return isEmpty() || (other.low <= low && high <= other.high); }
  /// Bits that the values take, with a sign bit only if one can be negative.
  unsigned width() const;
  bool operator==(const Range&) const = default;
};

Range join(Range a, Range b);
Range meet(Range a, Range b);
/// Like `join`, but a bound that moves jumps to a landmark, so that a loop's analysis ends.
Range widen(Range old, Range next, unsigned bits);

struct RangeOutcome {
  Range range;
  bool canFail = false; ///< Some operands trap or wrap.
};

/// The results of an arithmetic operation over all operands in `a` and `b`.
RangeOutcome evaluate(Op op, Safety safety, unsigned bits, Range a, Range b);

/// Narrows both operands of `Eq` or `Lt` to the values for which the comparison gives `outcome`.
void assumeComparison(Op op, bool outcome, Range& a, Range& b);

} // namespace nzc::ir
