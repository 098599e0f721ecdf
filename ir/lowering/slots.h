// Gives every local of the program a fixed slot. Locals share a slot unless both can be live at once, in one function
// or across a call, so the functions at the bottom of the call graph get the lowest.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

enum class Passing : uint8_t {
  /// Arguments and results pass on the stack; a function starts by storing its arguments.
  Stack,
  /// Arguments and results pass in the lowest slots, and a function returns once, at its end. Locals that are only ever
  /// 0 or 1 get flag slots. An argument with an empty range is one that the callee will not read, and is not passed.
  Slots,
  /// The same, but a recursive function runs in a new frame, to which only its arguments and the globals travel.
  ShiftingFrames,
};

struct Convention {
  Passing passing = Passing::Stack;
  /// Each value's death is marked, as by `insertForgets`.
  bool forgets = false;
  /// Locals that stay within this get short slots, and arguments and results then pass in slots of their own kind.
  Range shortValues = Range::none();
};

enum class SlotKind : uint8_t { Word, Short, Flag };
inline constexpr unsigned slotKinds = 3, slotIndexBits = 24;

/// Each kind is numbered from 0, so the slot of a word is just its index.
inline Local slotOf(SlotKind kind, unsigned index) { return unsigned(kind) << slotIndexBits | index; }
inline SlotKind kindOfSlot(Local slot) { return SlotKind(slot >> slotIndexBits); }
inline unsigned indexOfSlot(Local slot) { return slot & llvm::maskTrailingOnes<unsigned>(slotIndexBits); }
inline bool isFlagSlot(const Expr& expr) { return expr.isLocal() && kindOfSlot(expr.immediate) == SlotKind::Flag; }

struct Slots {
  unsigned words = 0, shorts = 0, flags = 0;
  std::vector<std::vector<Local>> parameters; ///< Of each function.
  std::vector<bool> isShortGlobal = {};       ///< Whether each stays within `Convention::shortValues`.
};

/// Renumbers the locals of the functions that `wanted` picks, or of all, to their slots.
Slots assignSlots(Module& module, Convention convention = {}, llvm::function_ref<bool(FunctionId)> wanted = {});

} // namespace nzc::ir
