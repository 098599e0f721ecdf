// The shape of the memory, and its first contents.
#include "backends/bf/memory/courier.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>

namespace nzc::bf {
namespace {

constexpr unsigned mostGroupBits = 5;
/// The longest hop within a page has more rounds than the others, since it takes the most bytes.
constexpr unsigned bitsOfLastLevel = 3, bitsOfLevel = 2;
/// The laps must fit in `errand`.
constexpr unsigned mostLapCountBits = 6;

} // namespace

Courier::Courier(int wordCells, unsigned pageBits, unsigned mostAddressBits, int machineCells)
    : wordCells(wordCells), machineCells(machineCells), groupBits(std::min(mostGroupBits, pageBits - bitsOfLevel)),
      pageBits(pageBits), addressBits(std::min(mostAddressBits, pageBits + 1 + lapBits + mostLapCountBits)) {
  assert(pageBits > bitsOfLevel && pageBits < addressBits && "a page has several stations, and memory several pages");
  for (unsigned end = pageBits; end > groupBits; end = levels.front().firstBit) {
    unsigned bits = std::min(levels.empty() ? bitsOfLastLevel : bitsOfLevel, end - groupBits);
    levels.insert(levels.begin(), {end - bits, bits});
  }
}

size_t Courier::bytesOfHops() const {
  // In each direction: there and back to drain a cell, and once more to follow it.
  constexpr size_t tripsPerLength = 6;
  size_t cells = pageCells();
  for (Level level : levels)
    cells += hopCells(level.firstBit);
  return tripsPerLength * cells;
}

std::vector<Courier::Field> Courier::fields() const {
  std::vector<Field> all{{0, groupBits, place}};
  for (int level = 0; level < levelCount(); ++level)
    all.push_back({levels[level].firstBit, levels[level].bits, counter(level)});
  all.push_back({pageBits, 1, side});
  all.push_back({pageBits + 1, lapBits, pages});
  all.push_back({pageBits + 1 + lapBits, mostLapCountBits, spare(0)});
  llvm::erase_if(all, [&](Field field) { return field.firstBit >= addressBits; });
  all.back().bits = addressBits - all.back().firstBit;
  return all;
}

Cell Courier::word(int index) const {
  int fromMiddle = index - groupWords() / 2;
  return {(fromMiddle < 0 ? firstCell() : endCell()) + fromMiddle * wordCells};
}

Cell Courier::cellOf(int64_t address) const {
  auto page = int(address >> pageBits), inPage = int(address) & ((1 << pageBits) - 1);
  int half = page / 2, laps = half / pagesPerLap, isOdd = page % 2;
  int hops = laps ? half % pagesPerLap + (2 * laps - 1 + isOdd) * pagesPerLap : isOdd ? -half - 1 : half;
  return word(inPage % groupWords()) + inPage / groupWords() * stationCells() + hops * pageCells();
}

void Courier::makeRoom(Idioms& bf) const {
  // Small counters, as moving a cell costs a plain interpreter a round for each unit.
  constexpr int counters = 4, rounds = 8, hops = rounds * rounds * rounds * rounds;
  int64_t pagesOnLeft = std::min<int64_t>(pagesPerLap, (words() >> pageBits) / 2);
  auto distance = std::max(int(llvm::divideCeil(pagesOnLeft * pageCells(), hops)), counters + 2);
  auto from = [&](auto& self, Cell counter) -> void {
    bf.add(counter, rounds);
    bf.loop(counter, [&] {
      counter.offset > 1 ? self(self, counter + -1) : hop(bf, counter, distance);
      bf.add(counter, -1);
    });
  };
  from(from, {counters});
}

void Courier::writeData(Idioms& bf, llvm::ArrayRef<std::vector<int>> words) const {
  // In tape order, so that the head sweeps once.
  std::map<int, int> cells;
  for (const auto& stored : llvm::enumerate(words)) {
    assert(int(stored.value().size()) <= wordCells && "the word would run into the next");
    for (const auto& cell : llvm::enumerate(stored.value()))
      cells[cellOf(int64_t(stored.index())).offset + int(cell.index())] = cell.value();
  }
  for (auto [offset, value] : cells)
    cells.contains(offset + 1) ? bf.add({offset}, value) : bf.addLarge({offset}, value, {offset + 1});
}

} // namespace nzc::bf
