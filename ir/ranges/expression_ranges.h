// The ranges of expressions in one state, and what their values tell of the variables in them.
#pragma once

#include "ir/ranges/range_state.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::ir {

/// The `value` of `((value & mask) ^ sign) - sign`, which is how a signed type wraps, and the range of that type.
std::optional<std::pair<const Expr*, Range>> matchSignedWrap(const Expr& expr);

class ExpressionRanges {
public:
  explicit ExpressionRanges(const Module& module) : module(module) {}

  Slot slotOf(const Expr& variable) const { return variable.immediate + (variable.isLocal() ? frame : 0); }
  Range rangeOf(const Expr& expr, const RangeState& state);
  /// Like `rangeOf`, for an expression that is being run: the state learns from its checks, and if `isRecording`, the
  /// ranges of its nodes are added to `seen`.
  Range run(const Expr& expr, RangeState& state);
  void assumeTruth(const Expr& condition, bool truth, RangeState& state);
  /// How the value follows from the variables in the expression.
  llvm::SmallVector<Link, 2> linksOf(const Expr& expr, const RangeState& state);

  Slot frame = 0;                ///< Of the first local of the function that is running.
  std::vector<Range> stored;     ///< In each region, besides its table.
  bool isRecording = false;
  llvm::DenseMap<const Expr*, RangeOutcome> seen;

private:
  RangeOutcome outcomeOf(const Expr& node, Range left, Range right, const RangeState& state);
  void assume(const Expr& expr, Range range, RangeState& state);
  void assumeBoth(const Expr& both, bool truth, RangeState& state);
  /// Visits each operand that the value follows from, with `link` extended to say how.
  void forEachSource(const Expr& expr, const RangeState& state, Link link,
                     llvm::function_ref<void(const Expr&, const Link&)> visit);

  const Module& module;
};

} // namespace nzc::ir
