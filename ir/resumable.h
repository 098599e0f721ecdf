#pragma once

#include "ir/builder.h"

#include <functional>

namespace nzc::ir {

/// Where the words of the frames of one generator lie.
struct FrameLayout {
  /// With pools, each has a region of its own. Otherwise they follow each other, in any region.
  std::function<Region(int64_t word)> regionOf = {};

  Expr load(const Expr& frame, int64_t word = 0) const;
  void store(Builder& code, const Expr& frame, int64_t word, Expr value) const;
};

/// Turns a function with `Yield` into one that runs up to the next yield each time that it is called.
///
/// The new function takes the address of a frame, and returns whether it yielded, then the `yieldedWords` values.
/// A new frame holds `startState` and then the arguments. It also holds the locals in `kept`, even where they
/// are dead. Returns the frame's size in words.
unsigned makeResumable(Module& module, Function& function, const FrameLayout& layout, unsigned yieldedWords,
                       llvm::ArrayRef<Local> kept = {});
inline constexpr int startState = 1;

/// Makes a function from `makeResumable` raise ValueError if it is resumed while it runs, or while it is locked.
void refuseReentry(Module& module, Function& function, const FrameLayout& layout);
/// Locks the frame of a generator that has just yielded, or unlocks it.
void toggleLock(Builder& code, const Expr& frame, const FrameLayout& layout);
/// Marks the frame of a generator that has just ended. Whoever resumes one must then first ask `isRetired`.
void retire(Builder& code, const Expr& frame, const FrameLayout& layout);
Expr isRetired(const Expr& frame, const FrameLayout& layout);

} // namespace nzc::ir
