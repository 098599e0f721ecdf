// Gives every local of the program a fixed slot. Locals share a slot unless both can be live at once, in one function
// or across a call, so the functions at the bottom of the call graph get the lowest.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

enum class Convention : uint8_t {
  /// Arguments and results pass on the stack; a function starts by storing its arguments.
  Stack,
  /// Arguments and results pass in slots 0, 1, ..., and each value's death is marked as by `insertForgets`. A function
  /// returns once, at its end. Locals that are only ever 0 or 1 get flag slots.
  Slots,
  /// The same, but a recursive function runs in a new frame, to which only its arguments and the globals travel.
  ShiftingFrames,
};

inline constexpr Local firstFlagSlot = 1 << 24;

struct Slots {
  unsigned words = 0, flags = 0;
  std::vector<std::vector<Local>> parameters; ///< Of each function.
};

/// Renumbers the locals of the functions that `wanted` picks, or of all, to their slots.
Slots assignSlots(Module& module, Convention convention, llvm::function_ref<bool(FunctionId)> wanted = {});

} // namespace nzc::ir
