// What is known of the variables at one point of a run: a range for each, and what each was computed from. Those links
// let a test of `x + px` narrow `px`, even if that is a variable of the caller.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// A global, or a local of a function that is running. The globals come first.
using Slot = unsigned;

/// `target` is `(scale * source + inner) // divisor + outer`, for some numbers in those ranges.
struct Link {
  Slot target = 0, source = 0;
  int64_t scale = 1, divisor = 1;
  Range inner = Range::exactly(0), outer = Range::exactly(0);

  /// The values of the source that can give a target in this range.
  Range sourcesOf(Range targets) const;
  bool operator==(const Link&) const = default;
};

struct RangeState {
  bool isReachable = false;
  std::vector<Range> ranges = {};
  llvm::SmallVector<Link, 4> links = {};

  void assign(Slot slot, Range range, llvm::ArrayRef<Link> sources = {});
  /// The value is also in `range`.
  void narrow(Slot slot, Range range);
  /// Forgets the slots from `count` on.
  void truncate(size_t count);
  void join(RangeState other);
};

/// Bounds at which a variable that keeps growing may come to rest.
struct Landmarks {
  llvm::SmallVector<int64_t, 8> bounds{0};
  unsigned scoutings = 0;
  bool isScouted = false; ///< Whoever assigns the variable must now call `noteBounds`.

  void add(int64_t bound);
  void noteBounds(Range range, Range word);
};

/// Whether the range reaches so far towards an end of the word that nothing but the word can be bounding it.
inline bool isUnbounded(Range range, Range word) { return !range.within({word.low / 4, word.high / 4}); }

/// Gives a state that holds `first` and all that any number of rounds make of it. `guess` holds `first`.
RangeState settle(const RangeState& first, RangeState guess, Range word, unsigned patience,
                  llvm::function_ref<RangeState(const RangeState&)> round,
                  llvm::function_ref<Landmarks&(Slot)> landmarksOf);

} // namespace nzc::ir
