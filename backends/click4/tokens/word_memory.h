// Where words lie. A word's digits are in the same cell of consecutive pages, up to the last, and its address is R1, R4
// and R2. A 64-bit word takes two squares, one after the other.
#pragma once

#include "backends/click4/tables.h"

namespace nzc::click4 {

/// The heap, then the evaluation stack, then the variables, in rows of 16.
struct WordMemory {
  static constexpr unsigned mostSlots = 15 * 16, stackDepth = 16;

  unsigned bits, slots = 0;
  /// A game has the last square for its colours, and the pages before the words for its author.
  bool isInGame = false;

  bool isWide() const { return bits == 64; }
  unsigned firstPage() const { return 16 - std::min(bits, 32U) / 4; }
  unsigned words() const { return isWide() || isInGame ? 512 : 1024; }
  unsigned topSquare() const { return isInGame ? 1 : isWide() ? 2 : 3; }
  unsigned stackRow() const { return 15 - unsigned(llvm::divideCeil(slots, 16)); }
  unsigned heapEnd() const { return words() - 256 + 16 * stackRow(); }
  /// Return addresses take one square of three pages.
  unsigned returnSquare() const { return isInGame ? 2 : 0; }
  unsigned returnPage() const { return isInGame ? 8 : tablePage + 1; }

  /// Of an argument or result; nothing else is on the stack at a call.
  unsigned stackAddress(unsigned index) const { return 256 * topSquare() + 16 * stackRow() + index + 1; }
  unsigned slotAddress(unsigned slot) const { return 256 * topSquare() + 16 * (15 - slot / 16) + slot % 16; }
};

} // namespace nzc::click4
