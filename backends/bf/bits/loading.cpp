// Between the machine's lanes and the courier at home. Each routine starts and ends with the origin at the base.
#include "backends/bf/bits/memory.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::bf::bits {

/// Before: the address's cell in `plane` holds its bit without the bias, and the higher bits of the same counter.
/// After: that cell is 0. The bits gather in their counter's lowest plane, so that only that one makes the long trip.
void Memory::loadAddressDigit(Words& bf, Lane address, int plane) const {
  unsigned bit = plane - 1;
  auto index = llvm::partition_point(counters, [&](Counter each) { return each.firstBit <= bit; }) - counters.begin();
  bool isLowest = bit == counters[index - 1].firstBit;
  bf.drain(bf.at(address, plane), isLowest ? Share(homeBus(bf, int(index))) : Share(bf.at(address, plane - 1), radix));
}

/// Before: the counters are 0.
/// After: they are set, and the address's lane is empty.
void Memory::loadCounters(Words& bf, Lane address) const {
  // Nested, so that the work stops with the word. The digits are loaded on the way out, from the top.
  auto from = [&](auto& self, int plane) -> void {
    bf.once(bf.at(address, plane), [&] {
      bf.add(bf.at(address, plane), -digitBias);
      if (plane < int(addressBits))
        self(self, plane + 1);
      loadAddressDigit(bf, address, plane);
    });
  };
  from(from, 1);
  for (int slot = 1; slot <= counterCount(); ++slot)
    bf.add(homeBus(bf, slot), 1);
}

/// Before: the bus is empty.
/// After: it holds `store` and the value, whose lane is empty.
void Memory::loadValue(Words& bf, Lane value) const {
  Cell store = homeBus(bf, counterCount() + storeSlot), first = homeBus(bf, counterCount() + valueSlot);
  Cell isNegative = bf.note(0);
  // Empties `first`. `store` is still 0, and so can be the tail.
  auto makeRoom = [&] {
    bf.shift(store.offset);
    pushRight(bf, 1);
    bf.shift(-store.offset);
  };
  if (isSigned) {
    bf.testNegative(value);
    bf.when(bf.result(), [&] {
      bf.complement(value, /*isNegative=*/true);
      bf.add(isNegative, 1);
    });
  }
  // While the word lasts, its lowest nibble goes before those that are on the bus.
  bf.loop(bf.at(value, 1), [&] {
    bf.popNibble(value);
    makeRoom();
    bf.drain(bf.result(), first);
    bf.add(first, digitBias);
  });
  if (isSigned)
    bf.when(isNegative, [&] {
      makeRoom();
      bf.add(first, signDigit);
    });
  bf.add(store, 1);
}

/// Before: the bus holds a value and nothing else, and the target's lane is empty. After a store, that value is 0.
/// After: the value is in the lane, and the bus is empty.
void Memory::unloadValue(Words& bf, Lane target) const {
  Cell first = homeBus(bf, counterCount() + valueSlot), isNegative = bf.note(0);
  // While the value lasts, its first cell is taken and the rest move up.
  bf.loop(first, [&] {
    bf.add(first, -signDigit);
    bf.drain(first, bf.result());
    bf.shift(first.offset);
    pullLeft(bf, 1);
    bf.shift(slots(1) - first.offset);
    // `result()` is now 0 for a sign digit, and otherwise one more than the nibble.
    if (isSigned)
      return bf.when(
          bf.result(), bf.at(bf.flag), [&] { bf.pushNibble(target); }, [&] { bf.add(isNegative, 1); });
    bf.add(bf.result(), -1);
    bf.pushNibble(target);
  });
  // The highest nibble is not 0, but its highest bits may be.
  bf.normalise({target}, ir::Safety::Proven);
  if (isSigned)
    bf.when(isNegative, [&] { bf.complement(target, /*isNegative=*/false); });
}

} // namespace nzc::bf::bits
