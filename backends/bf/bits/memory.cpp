// The shape of the memory, its first contents, and the order of an access.
#include "backends/bf/bits/memory.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace nzc::bf::bits {
namespace {

/// Each length of hop is four times the one before.
constexpr unsigned bitsPerLength = 2;
/// Of the longest hop's two counters.
constexpr unsigned lowCounterBits = 6, highCounterBits = 7;
constexpr unsigned mostAddressBits = 23;
/// A word must hold its sign, and the address after the last.
constexpr unsigned bitsBeyondAddress = 2;

int nibblesFor(unsigned bits) { return int(llvm::divideCeil(bits, nibbleBits)); }

} // namespace

Memory::Memory(ir::Range values, unsigned wordBits, unsigned hopBits)
    : isSigned(!values.isNatural()), nibbles(nibblesFor(values.width() - isSigned) + isSigned),
      addressBits(
          std::min({hopBits + lowCounterBits + highCounterBits, mostAddressBits, wordBits - bitsBeyondAddress})) {
  assert(!values.isEmpty() && "a program that stores nothing needs no courier");
  for (unsigned bit = 0; bit < hopBits; bit += bitsPerLength)
    counters.push_back({bit, std::min(bitsPerLength, hopBits - bit)});
  counters.push_back({hopBits, lowCounterBits});
  counters.push_back({hopBits + lowCounterBits, highCounterBits});
}

int64_t Memory::wordsWithin(int64_t cells) const {
  // The value of the last word, and the empty slot that ends it.
  int slotsBeyond = counterCount() + valueSlot + nibbles + 1;
  return std::clamp<int64_t>(cells / slots(1) - slotsBeyond, 0, words());
}

size_t Memory::bytesOfHops() const {
  // In each direction: there and back to drain a cell, and once more to follow it.
  constexpr size_t tripsPerLength = 6;
  size_t cells = 0;
  for (Counter counter : hopCounters())
    cells += slots(counter.slotsPerHop());
  return tripsPerLength * cells;
}

void Memory::writeData(Words& bf, llvm::ArrayRef<int64_t> data) const {
  if (data.empty())
    return;
  // Counted from the tail of a courier that has reached address 0. In tape order, so that the head sweeps once.
  std::map<int, int> cells;
  for (const auto& word : llvm::enumerate(data)) {
    int length = nibblesFor(ir::Range::exactly(word.value()).width());
    assert(word.value() >= 0 && length <= nibbles && "the data must be natural, and among the stored values");
    for (int index = 0; index < length; ++index)
      cells[nibble(index).offset + slots(int(word.index()))] =
          int(word.value() >> nibbleBits * (length - 1 - index) & largestNibble) + digitBias;
  }
  // A trail of marks leads back in fewer bytes than a run of `<` would.
  int lastSlot = int(data.size()) + valueSlot + nibbles;
  for (int slot = 1; slot <= lastSlot; ++slot)
    cells[mark(slot).offset] = 1;

  int start = homeBus(bf, counterCount()).offset;
  bf.shift(start);
  for (auto [offset, amount] : cells)
    bf.add({offset}, amount);
  bf.shift(slots(lastSlot));
  bf.repeat(mark(0), [&] { bf.shift(-slots(1)); });
  bf.shift(-start);
}

void Memory::access(Words& bf, Lane address, Lane value, Lane isStore) const {
  assert(bf.planesRunLeft && "the memory takes the tape to the right of the machine");
  bf.whenAny(bf.at(isStore, 1), [&] { loadValue(bf, value); });
  loadCounters(bf, address);
  int home = homeBus(bf, 0).offset;
  bf.shift(home);
  travelOut(bf);
  bf.when(
      bus(storeSlot), mark(storeSlot), [&] { storeWord(bf); }, [&] { fetchWord(bf); });
  travelBack(bf);
  bf.shift(-home);
  unloadValue(bf, address);
}

} // namespace nzc::bf::bits
