#pragma once

#include "ir/builder.h"

namespace nzc::ir {

/// Turns a function with `Yield` into one that runs up to the next yield each time that it is called.
///
/// The new function takes the address of a frame, and returns whether it yielded, then the `yieldedWords` values.
/// A new frame holds `startState` and then the arguments. It also holds the locals in `kept`, even where they
/// are dead. Returns the frame's size in words.
unsigned makeResumable(Module& module, Function& function, unsigned yieldedWords, llvm::ArrayRef<Local> kept = {});
inline constexpr int startState = 1;

/// Makes a function from `makeResumable` raise ValueError if it is resumed while it runs, or while it is locked.
void refuseReentry(Module& module, Function& function);
/// Locks the frame of a generator that has just yielded, or unlocks it.
void toggleLock(Builder& code, const Expr& frame);
/// Marks the frame of a generator that has just ended. Whoever resumes one must then first ask `isRetired`.
void retire(Builder& code, const Expr& frame);
Expr isRetired(const Expr& frame);

} // namespace nzc::ir
