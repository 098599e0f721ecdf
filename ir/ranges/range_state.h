// What is known of the variables at one point of a run: a range for each, and what each was computed from. Those links
// let a test of `x + px` narrow `px`, even if that is a variable of the caller.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// A global, some words of a region, or a local of a function that is running, in that order.
using Slot = unsigned;

/// `target` is `(scale * source + inner) // divisor + outer`, for some numbers in those ranges.
struct Link {
  Slot target = 0, source = 0;
  int64_t scale = 1, divisor = 1;
  Range inner = Range::exactly(0), outer = Range::exactly(0);

  /// The values of the source that can give a target in this range.
  Range sourcesOf(Range targets) const;
  Range targetsOf(Range sources) const;
  bool isCopy() const { return *this == Link{target, source}; }
  bool operator==(const Link&) const = default;
};

/// Something that holds of two slots until either is assigned.
struct Relation {
  enum Kind : uint8_t {
    IsLess,  ///< As an index is less than a length.
    IsWordAt ///< The first is the last word that was stored in a region, and the second is its address.
  };

  Kind kind;
  Slot first, second;

  bool operator==(const Relation&) const = default;
};

struct RangeState {
  bool isReachable = false;
  std::vector<Range> ranges = {};
  llvm::SmallVector<Link, 4> links = {}; ///< The oldest first.
  llvm::SmallVector<Relation, 4> relations = {};

  void assign(Slot slot, Range range, llvm::ArrayRef<Link> sources = {});
  /// The value is also in `range`.
  void narrow(Slot slot, Range range);
  /// The oldest slot that this one is a copy of, or itself.
  Slot originalOf(Slot slot) const;
  /// Forgets how the slots that `isGone` picks relate to others.
  void forget(llvm::function_ref<bool(Slot)> isGone);
  /// Forgets the slots from `count` on.
  void truncate(size_t count);
  void join(RangeState other);
};

/// Bounds at which a variable that keeps growing may come to rest.
struct Landmarks {
  llvm::SmallVector<int64_t, 8> bounds{0};
  unsigned patience = 2; ///< For this many rounds of a loop, its range grows just as it must.
  unsigned scoutings = 0;
  bool isScouted = false; ///< Whoever assigns the variable must now call `noteBounds`.

  void add(int64_t bound);
  void noteBounds(Range range, Range word);
};

/// Whether the range reaches so far towards an end of the word that nothing but the word can be bounding it.
inline bool isUnbounded(Range range, Range word) { return !range.within({word.low / 4, word.high / 4}); }

/// Runs one round of a loop, and gives the state with which it goes round again. A trial starts from a state that may
/// be wider than any real one, and must leave no trace.
using Round = llvm::function_ref<RangeState(const RangeState& head, bool isTrial)>;

/// Runs rounds until those that were no trials cover all that can follow from `first`. `guess` holds `first`.
void settle(const RangeState& first, RangeState guess, Range word, Round round,
            llvm::function_ref<Landmarks&(Slot)> landmarksOf);

} // namespace nzc::ir
