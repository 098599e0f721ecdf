// The heap: a row of slots to the right of the machine, reached by a courier.
//
// A slot has a `bus` cell, a `mark` cell, and one cell for each nibble of a word. The courier is a string of non-zero
// cells along the bus: the address as hop counts, then the value. It hops 1, 4, 16, ... slots at a time, since a run
// of `>` costs bytes but no time, and marks where it lands so that it can hop back.
#pragma once

#include "backends/bf/words/words.h"

namespace nzc::bf {

class Memory {
public:
  /// `values` is all that is ever stored. The longest hop is 2 ** `hopBits` slots.
  Memory(ir::Range values, unsigned wordBits, unsigned hopBits);

  int64_t words() const { return int64_t(1) << addressBits; }
  int slotWidth() const { return 2 + nibbles; }

  /// Each length of hop is written three times on the way out and three times on the way back.
  size_t bytesOfHops() const;

  void writeData(Words& bf, llvm::ArrayRef<int64_t> data) const;
  /// With `isStore` empty, replaces `address` by the word there; otherwise stores `value`, and empties all three.
  void access(Words& bf, Lane address, Lane value, Lane isStore) const;

private:
  struct Counter {
    unsigned firstBit, bits;
  };

  Cell bus(int slot) const { return {slot * slotWidth()}; }
  Cell mark(int slot) const { return bus(slot) + 1; }
  /// Each nibble lies beside the bus cell that carries it.
  Cell nibble(int index) const { return bus(valueStart + index) + 2 + index; }
  int counterCount() const { return int(counters.size()); }

  void loadCounters(Words& bf, Lane address) const;
  void loadValue(Words& bf, Lane value) const;
  void unloadValue(Words& bf, Lane target) const;
  void hopOut(Words& bf, int slots) const;
  void hopBack(Words& bf, int slots, int firstSlot) const;
  void travelOut(Words& bf) const;
  void exchange(Words& bf) const;
  void travelBack(Words& bf) const;

  /// Where the value starts once the counters are used up, after the cell that says "store".
  static constexpr int valueStart = 2;
  bool isSigned;
  int nibbles;
  unsigned addressBits;
  /// One for each length of hop, and a second for the longest.
  std::vector<Counter> counters;
};

} // namespace nzc::bf
