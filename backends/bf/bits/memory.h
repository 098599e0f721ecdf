// The heap: a row of slots to the right of the machine, reached by a courier.
//
// A *slot* has a `bus` cell, a `mark` cell, and one cell for each nibble of a word. The *courier* is a string of
// non-zero cells along the bus, and its *tail* is the empty bus cell just before them. It sets out from *home*, where
// its tail is in slot 0, the first thing to the right of the machine:
//
//   slot   0     1 ... C    C + 1    C + 2 ...
//   bus    tail  counters   store    value
//
// Each *counter* holds some bits of the address, plus one, the lowest first. `store` is 1 for a store; for a load it is
// 0, and no value follows. A value, in memory as on the bus, is its nibbles from the highest, each plus `digitBias`. So
// 0 has none. A negative value is a sign digit and then its complement.
//
// The courier hops 1, 4, 16, ... slots at a time, since a run of `>` costs bytes but no time, and marks where its tail
// lands so that it can hop back. A counter that is used up is the new tail. For address a it thus ends up as:
//
//   slot   a + C   a + C + 1   a + C + 2 ...
//   bus    tail    store       value
//
// Word a is spread over the slots of that value, so each nibble lies beside the bus cell that carries it.
// Between accesses, the bus and the marks are all 0.
#pragma once

#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

class Memory {
public:
  /// `values` is all that is ever stored. The longest hop is 2 ** `hopBits` slots.
  Memory(ir::Range values, unsigned wordBits, unsigned hopBits);

  int64_t words() const { return int64_t(1) << addressBits; }
  /// Those that can be reached within so many cells from home.
  int64_t wordsWithin(int64_t cells) const;
  /// How much of the program's size depends on `hopBits`.
  size_t bytesOfHops() const;

  /// Before: the origin is at the base, and the memory is all zeros. It needs no rail.
  /// After: the origin is at the base, and the words from address 0 on hold `data`.
  void writeData(Words& bf, llvm::ArrayRef<int64_t> data) const;
  /// Before: at rest, with an address below `words()`. For a load the other two lanes are empty; for a store, `isStore`
  /// holds 1.
  /// After: at rest. After a load, the word has taken the address's place; after a store, all three lanes are empty.
  void access(Words& bf, Lane address, Lane value, Lane isStore) const;

private:
  /// Counts hops of 2 ** `firstBit` slots.
  struct Counter {
    unsigned firstBit, bits;

    int slotsPerHop() const { return 1 << firstBit; }
  };

  /// Slots from the tail, once the counters are used up.
  static constexpr int storeSlot = 1, valueSlot = 2;
  /// Cells of a slot.
  static constexpr int markCell = 1, firstNibbleCell = 2;

  // With the origin at a bus cell.
  Cell bus(int slot) const { return {slots(slot)}; }
  Cell mark(int slot) const { return bus(slot) + markCell; }
  /// Of the word that the courier has reached, with the origin at its tail.
  Cell nibble(int index) const { return bus(valueSlot + index) + firstNibbleCell + index; }

  /// With the origin at the base: the bus cell of a slot, counted from home.
  Cell homeBus(const Words& bf, int slot) const { return bf.end() + slots(slot); }
  /// In cells.
  int slots(int count) const { return count * (firstNibbleCell + nibbles); }
  int counterCount() const { return int(counters.size()); }
  /// The counters that have a length of hop of their own: all but the last.
  llvm::ArrayRef<Counter> hopCounters() const { return llvm::ArrayRef(counters).drop_back(); }

  // loading.cpp: between the machine's lanes and the courier at home.
  void loadCounters(Words& bf, Lane address) const;
  void loadAddressDigit(Words& bf, Lane address, int plane) const;
  void loadValue(Words& bf, Lane value) const;
  void unloadValue(Words& bf, Lane target) const;

  // journey.cpp: along the bus.
  void pushRight(Words& bf, int distance) const;
  void pullLeft(Words& bf, int distance) const;
  void useCounter(Words& bf, Counter counter) const;
  void travelOut(Words& bf) const;
  void storeWord(Words& bf) const;
  void fetchWord(Words& bf) const;
  void travelBack(Words& bf) const;

  bool isSigned;
  int nibbles; ///< Of the longest value, with its sign digit.
  unsigned addressBits;
  /// One for each length of hop, and a second for the longest, which counts full turns of the first.
  std::vector<Counter> counters;
};

} // namespace nzc::bf::bits
