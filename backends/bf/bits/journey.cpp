// The courier's way to a word and back. Here the origin is always at a bus cell.
#include "backends/bf/bits/memory.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::bf::bits {
namespace {

using ForIndex = llvm::function_ref<void(int)>;

/// For the cells of a value from `index` on, up to the first that is empty: calls `take`, which must empty the cell,
/// and in reverse order `restore`. The tests are nested, so that the work stops with the value. The origin stays.
void forEachFilled(Words& bf, int index, int count, llvm::function_ref<Cell(int)> cellOf, ForIndex take,
                   ForIndex restore = {}) {
  if (index == count)
    return;
  bf.once(cellOf(index), [&] {
    take(index);
    forEachFilled(bf, index + 1, count, cellOf, take, restore);
  });
  if (restore)
    restore(index);
}

} // namespace

/// Before: the origin is at the tail of a string of cells, which may be empty.
/// After: the string lies `distance` slots further right. The origin stays.
void Memory::pushRight(Words& bf, int distance) const {
  bf.shift(slots(1));
  bf.scan(bus(0), slots(1));
  bf.shift(-slots(1));
  // From the last cell to the first.
  bf.loop(bus(0), [&] {
    bf.drain(bus(0), bus(distance));
    bf.shift(-slots(1));
  });
}

/// Before: the origin is at the tail of a string of cells, which may be empty.
/// After: the string and the origin lie `distance` slots further left.
void Memory::pullLeft(Words& bf, int distance) const {
  bf.shift(slots(1));
  // From the first cell to the last.
  bf.loop(bus(0), [&] {
    bf.drain(bus(0), bus(-distance));
    bf.shift(slots(1));
  });
  bf.shift(-slots(distance + 1));
  bf.scan(bus(0), -slots(1));
}

/// Before: the origin is at the tail, and the counter in the next slot holds n + 1.
/// After: the courier and the origin are n hops further, and each slot where the tail has landed is marked. The counter
/// is 0.
void Memory::useCounter(Words& bf, Counter counter) const {
  Cell hopsLeft = bus(1);
  bf.add(hopsLeft, -1);
  // A hop is counted only after it, as an empty cell would cut the courier short.
  bf.loop(hopsLeft, [&] {
    pushRight(bf, counter.slotsPerHop());
    bf.shift(slots(counter.slotsPerHop()));
    bf.add(mark(0), 1);
    bf.add(hopsLeft, -1);
  });
}

/// Before: the courier is at home, and the origin at its tail.
/// After: it has reached its word and has no counters, and the origin is at its tail. Marks lie only behind that.
void Memory::travelOut(Words& bf) const {
  for (Counter counter : hopCounters().drop_back()) {
    useCounter(bf, counter);
    bf.shift(slots(1));
  }
  // The longest hops: those of the low counter, and then a full turn of it for each unit of the high one.
  Counter longest = hopCounters().back();
  Cell low = bus(1), high = bus(2);
  bf.loop(high, [&] {
    useCounter(bf, longest);
    bf.addLarge(low, (1 << longest.bits) + 1, mark(1));
    bf.add(high, -1);
  });
  bf.clear(low);
  bf.shift(high.offset);
}

// Before both of these: the courier has reached its word, and `store` is 0. The origin is at the tail, and stays.

/// After: the value has replaced the word, and the bus is empty.
void Memory::storeWord(Words& bf) const {
  auto stored = [&](int index) { return nibble(index); };
  auto carried = [&](int index) { return bus(valueSlot + index); };
  forEachFilled(bf, 0, nibbles, stored, [&](int index) { bf.clear(stored(index)); });
  forEachFilled(bf, 0, nibbles, carried, [&](int index) { bf.drain(carried(index), stored(index)); });
}

/// After: the bus holds a copy of the word as its value. Borrows the marks beside it.
void Memory::fetchWord(Words& bf) const {
  auto stored = [&](int index) { return nibble(index); };
  auto take = [&](int index) { bf.drain(stored(index), {bus(valueSlot + index), mark(valueSlot + index)}); };
  auto restore = [&](int index) { bf.drain(mark(valueSlot + index), stored(index)); };
  forEachFilled(bf, 0, nibbles, stored, take, restore);
}

/// Before: the origin is where `travelOut` left it, and the bus holds only a value.
/// After: the origin and the value are at their places at home, and no mark is left.
void Memory::travelBack(Words& bf) const {
  // The origin steps back over each counter that was used up, and so comes to that counter's last mark. The value does
  // not, so the gap between them grows to what it is at home.
  int gap = storeSlot;
  auto stepBack = [&] {
    bf.shift(-slots(1));
    ++gap;
  };
  stepBack();
  for (Counter counter : llvm::reverse(hopCounters())) {
    stepBack();
    bf.repeat(mark(0), [&] {
      bf.shift(slots(gap));
      pullLeft(bf, counter.slotsPerHop());
      bf.shift(-slots(gap));
    });
  }
}

} // namespace nzc::bf::bits
