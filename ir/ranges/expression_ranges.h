// The ranges of expressions in one state, and what their values tell of the variables in them.
#pragma once

#include "ir/ranges/range_state.h"
#include "ir/ranges/strides.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Sequence.h>

namespace nzc::ir {

/// The `value` of `((value & mask) ^ sign) - sign`, which is how a signed type wraps, and the range of that type.
std::optional<std::pair<const Expr*, Range>> matchSignedWrap(const Expr& expr);

class ExpressionRanges {
public:
  /// The slots of a region that is stored to. Each word of a tiny one has its own. Any other has two: one for its words
  /// but the one that was stored last, and one for that, which the code may yet test and put right.
  struct RegionSlots {
    Slot first = 0, count = 0;
    bool hasEachWord = false;
    const Table* table = nullptr;
    Range ofTable = Range::none();
  };

  ExpressionRanges(const Module& module, const ValueFlow& flow);

  /// With no frame yet.
  RangeState startOfProgram() const;
  Slot slotOf(const Expr& variable) const { return variable.immediate + (variable.isLocal() ? frame : 0); }
  /// Gives the word at the address the range, which follows from `links`.
  void store(Region region, const Expr& address, Range addresses, Range value, llvm::ArrayRef<Link> links,
             RangeState& state);

  Range rangeOf(const Expr& expr, const RangeState& state);
  /// Like `rangeOf`, for an expression that is being run: the state learns from its checks, and if `isRecording`, the
  /// ranges of its nodes are added to `seen`.
  Range run(const Expr& expr, RangeState& state);
  void assumeTruth(const Expr& condition, bool truth, RangeState& state);
  /// How the value follows from the variables in the expression.
  llvm::SmallVector<Link, 2> linksOf(const Expr& expr, const RangeState& state);

  Slot frame = 0; ///< Of the first local of the function that is running.
  std::vector<RegionSlots> regions;
  bool isRecording = false;
  llvm::DenseMap<const Expr*, RangeOutcome> seen;

private:
  /// The slots that an access to these addresses may touch.
  llvm::iota_range<Slot> slotsOf(Region region, Range addresses) const;
  bool isLastStored(Region region, const Expr& address, const RangeState& state);
  /// The one slot whose value the expression is.
  std::optional<Slot> slotRead(const Expr& expr, const RangeState& state);
  bool areCopies(const Expr& a, const Expr& b, const RangeState& state);
  bool isKnownBelow(const Expr& index, const Expr& length, const RangeState& state);
  /// Of a variable or a load.
  Range rangeRead(const Expr& read, Range addresses, const RangeState& state);
  Range rangeLoaded(Region region, Range addresses, const RangeState& state) const;
  RangeOutcome outcomeOf(const Expr& node, Range left, Range right, const RangeState& state);
  void assume(const Expr& expr, Range range, RangeState& state);
  void noteOrder(const Expr& less, const Expr& more, RangeState& state);
  void assumeBoth(const Expr& both, bool truth, RangeState& state);
  /// Visits each operand that the value follows from, with `link` extended to say how.
  void forEachSource(const Expr& expr, const RangeState& state, Link link,
                     llvm::function_ref<void(const Expr&, const Link&)> visit);

  const Module& module;
  llvm::DenseMap<const Expr*, Stride> strides;
};

} // namespace nzc::ir
