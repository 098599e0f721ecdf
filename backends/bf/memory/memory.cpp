// A value travels as nibbles, the highest first, coded like digits; a negative one is a sign digit and its complement.
// A counter travels as its count plus one. Each counter that is used up moves the origin on by one slot.
#include "backends/bf/memory/memory.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace nzc::bf {
namespace {

constexpr unsigned levelBits = 2, lowCounterBits = 6, highCounterBits = 7, mostAddressBits = 23;

void complement(Words& bf, Lane lane, bool isNegative) {
  bf.addUp({lane, !isNegative}, {{{{lane, isNegative, true}, -1}}, -1}, ir::Safety::Proven);
}

} // namespace

Memory::Memory(ir::Range values, unsigned wordBits, unsigned hopBits)
    : isSigned(!values.isNatural()), nibbles(int(llvm::divideCeil(values.width() - isSigned, 4)) + isSigned),
      addressBits(std::min({hopBits + lowCounterBits + highCounterBits, mostAddressBits, wordBits - 2})) {
  for (unsigned bit = 0; bit < hopBits; bit += levelBits)
    counters.push_back({bit, std::min(levelBits, hopBits - bit)});
  counters.push_back({hopBits, lowCounterBits});
  counters.push_back({hopBits + lowCounterBits, highCounterBits});
}

size_t Memory::bytesOfHops() const {
  size_t slots = 0;
  for (Counter counter : llvm::ArrayRef(counters).drop_back())
    slots += size_t(1) << counter.firstBit;
  return 6 * slots * slotWidth();
}

void Memory::writeData(Words& bf, llvm::ArrayRef<int64_t> data) const {
  if (data.empty())
    return;
  std::map<int, int> cells; // In tape order, so that the head sweeps once.
  for (const auto& word : llvm::enumerate(data)) {
    int length = int(llvm::divideCeil(ir::Range::exactly(word.value()).width(), 4));
    for (int index = 0; index < length; ++index)
      cells[nibble(index).offset + int(word.index()) * slotWidth()] =
          int(word.value() >> 4 * (length - 1 - index) & 15) + digitBias;
  }
  int slots = int(data.size()) + valueStart + nibbles;
  for (int slot = 1; slot <= slots; ++slot)
    cells[mark(slot).offset] = 1;
  int start = bf.end().offset + bus(counterCount()).offset;
  bf.shift(start);
  for (auto [offset, amount] : cells)
    bf.add({offset}, amount);
  bf.shift(bus(slots).offset);
  bf.when(mark(0), [&] { bf.shift(-slotWidth()); });
  bf.shift(-start);
}

void Memory::loadCounters(Words& bf, Lane address) const {
  auto counterOf = [&](unsigned bit) {
    const Counter& counter =
        *llvm::find_if(llvm::reverse(counters), [&](Counter each) { return each.firstBit <= bit; });
    return std::pair(counter, bf.end() + bus(1 + int(&counter - counters.data())).offset);
  };
  auto from = [&](auto& self, int plane) -> void {
    unsigned bit = (plane - 1) * bf.digitBits, end = bit + bf.digitBits;
    Cell digit = bf.at(address, plane);
    bf.loop(digit, [&] {
      bf.add(digit, -digitBias);
      if (end < addressBits)
        self(self, plane + 1);
      while (bit < end) {
        auto [counter, cell] = counterOf(bit);
        unsigned bits =
            counter.firstBit + counter.bits > bit ? std::min(end, counter.firstBit + counter.bits) - bit : end - bit;
        // Single bits gather in their counter's lowest plane, so that only that one makes the long trip.
        Share target = bf.usesIdioms() || bit == counter.firstBit ? Share(cell, 1 << (bit - counter.firstBit))
                                                                  : Share(bf.at(address, plane - 1), 2);
        if (bit + bits == end) {
          bf.drain(digit, target);
        } else {
          bf.drain(digit, bf.at(bf.sum, plane));
          bf.divideSum((1 << (end - bit)) - 1, 1 << bits, Share(digit), target, plane);
        }
        bit += bits;
      }
    });
  };
  from(from, 1);
  for (int slot = 1; slot <= counterCount(); ++slot)
    bf.add(bf.end() + bus(slot).offset, 1);
}

void Memory::loadValue(Words& bf, Lane value) const {
  int gap = bf.end().offset + bus(counterCount() + valueStart - 1).offset;
  Cell front = Cell{gap} + slotWidth();
  auto makeRoom = [&] {
    bf.shift(gap + slotWidth());
    bf.scan(bus(0), slotWidth());
    bf.shift(-slotWidth());
    bf.loop(bus(0), [&] {
      bf.drain(bus(0), bus(1));
      bf.shift(-slotWidth());
    });
    bf.shift(-gap);
  };
  if (isSigned) {
    bf.testNegative(value);
    bf.when(bf.result(), [&] {
      complement(bf, value, true);
      bf.add(bf.note(0), 1);
    });
  }
  bf.loop(bf.at(value, 1), [&] {
    bf.popNibble(value);
    makeRoom();
    bf.drain(bf.result(), front);
    bf.add(front, digitBias);
  });
  if (isSigned)
    bf.when(bf.note(0), [&] {
      makeRoom();
      bf.add(front, signDigit);
    });
  bf.add({gap}, 1);
}

void Memory::unloadValue(Words& bf, Lane target) const {
  int gap = bf.end().offset + bus(counterCount() + valueStart - 1).offset;
  Cell front = Cell{gap} + slotWidth();
  bf.loop(front, [&] {
    bf.add(front, -signDigit);
    bf.drain(front, bf.result());
    bf.shift(gap + 2 * slotWidth());
    bf.loop(bus(0), [&] {
      bf.drain(bus(0), bus(-1));
      bf.shift(slotWidth());
    });
    bf.shift(-2 * slotWidth());
    bf.scan(bus(0), -slotWidth());
    bf.shift(-gap);
    if (isSigned)
      return bf.when(
          bf.result(), bf.at(bf.flag), [&] { bf.pushNibble(target); }, [&] { bf.add(bf.note(0), 1); });
    bf.add(bf.result(), -1);
    bf.pushNibble(target);
  });
  if (!bf.usesIdioms())
    bf.normalise({target}, ir::Safety::Proven);
  if (isSigned)
    bf.when(bf.note(0), [&] { complement(bf, target, false); });
}

void Memory::hopOut(Words& bf, int slots) const {
  bf.shift(slotWidth());
  bf.scan(bus(0), slotWidth());
  bf.shift(-slotWidth());
  bf.loop(bus(0), [&] {
    bf.drain(bus(0), bus(slots));
    bf.shift(-slotWidth());
  });
  bf.shift(bus(slots).offset);
  bf.add(mark(0), 1);
}

void Memory::hopBack(Words& bf, int slots, int firstSlot) const {
  bf.shift(bus(firstSlot).offset);
  bf.loop(bus(0), [&] {
    bf.drain(bus(0), bus(-slots));
    bf.shift(slotWidth());
  });
  bf.shift(-bus(slots + 1).offset);
  bf.scan(bus(0), -slotWidth());
  bf.shift(-bus(firstSlot - 1).offset);
}

void Memory::travelOut(Words& bf) const {
  auto useCounter = [&](Counter counter) {
    bf.add(bus(1), -1);
    bf.loop(bus(1), [&] {
      hopOut(bf, 1 << counter.firstBit);
      bf.add(bus(1), -1);
    });
  };
  for (Counter counter : llvm::ArrayRef(counters).drop_back(2)) {
    useCounter(counter);
    bf.shift(slotWidth());
  }
  bf.loop(bus(2), [&] {
    useCounter(counters[counters.size() - 2]);
    bf.addLarge(bus(1), (1 << lowCounterBits) + 1, mark(1));
    bf.add(bus(2), -1);
  });
  bf.clear(bus(1));
  bf.shift(2 * slotWidth());
}

void Memory::exchange(Words& bf) const {
  // Nested tests, so that the work stops with the word.
  auto forEachPresent = [&](auto cellOf, auto before, auto after) {
    auto from = [&](auto& self, int index) -> void {
      if (index == nibbles)
        return;
      bf.loop(cellOf(index), [&] {
        before(index);
        self(self, index + 1);
      });
      after(index);
    };
    from(from, 0);
  };
  auto stored = [&](int index) { return nibble(index); };
  auto carried = [&](int index) { return bus(valueStart + index); };
  auto nothing = [](int) {};
  bf.when(
      bus(1), mark(1),
      [&] {
        forEachPresent(
            stored, [&](int index) { bf.clear(stored(index)); }, nothing);
        forEachPresent(
            carried, [&](int index) { bf.drain(carried(index), stored(index)); }, nothing);
      },
      [&] {
        forEachPresent(
            stored,
            [&](int index) {
              bf.drain(stored(index), {carried(index), carried(index) + 1});
            },
            [&](int index) { bf.drain(carried(index) + 1, stored(index)); });
      });
}

void Memory::travelBack(Words& bf) const {
  int firstSlot = valueStart + 1;
  bf.shift(-slotWidth());
  for (Counter counter : llvm::reverse(llvm::ArrayRef(counters).drop_back())) {
    bf.shift(-slotWidth());
    ++firstSlot;
    bf.when(mark(0), [&] { hopBack(bf, 1 << counter.firstBit, firstSlot); });
  }
}

void Memory::access(Words& bf, Lane address, Lane value, Lane isStore) const {
  bf.loop(bf.at(isStore, 1), [&] {
    bf.clear(bf.at(isStore, 1));
    loadValue(bf, value);
  });
  loadCounters(bf, address);
  bf.shift(bf.end().offset);
  travelOut(bf);
  exchange(bf);
  travelBack(bf);
  bf.shift(-bf.end().offset);
  unloadValue(bf, address);
}

} // namespace nzc::bf
