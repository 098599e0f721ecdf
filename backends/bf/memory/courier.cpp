// The shape of the memory, and its first contents.
#include "backends/bf/memory/courier.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>

namespace nzc::bf {
namespace {

constexpr int cellValues = 256, shortestPage = 16;
/// Each length of hop within a page is this many times the one before.
constexpr int radixOfLevel = 4;
/// The laps must fit in `errand`.
constexpr int mostPagesPerLap = 128, mostLaps = 16;

/// A larger group takes more code to choose from, and fewer stations make the hops shorter.
int groupWordsFor(int pageWords) {
  constexpr int longPage = 2048, large = 32;
  return pageWords > longPage ? large : std::min(large / 2, pageWords / radixOfLevel);
}

/// The longest hop within a page has more rounds than the others, since it takes the most bytes.
int longestHopWithin(int pageWords) {
  constexpr int longest = 512, usualRounds = 8;
  return std::min({pageWords / (llvm::isPowerOf2_32(pageWords) ? usualRounds : 1), pageWords & -pageWords, longest});
}

} // namespace

std::vector<int> Courier::pageLengths(int64_t words) {
  // Those that are no power of two leave a few pages empty, as an address is divided a byte at a time. These leave few.
  std::vector<int> lengths{14 * 512, 13 * 512, 25 * 256, 23 * 256, 11 * 512, 21 * 256, 10 * 512,
                           9 * 512,  17 * 256, 8 * 512,  15 * 256, 14 * 256, 13 * 256, 12 * 256,
                           11 * 256, 10 * 256, 9 * 256,  8 * 256,  7 * 256,  6 * 256,  5 * 256};
  for (int length = 1024; length >= shortestPage; length /= 2)
    lengths.push_back(length);
  llvm::erase_if(lengths, [&](int length) { return int64_t(length) * shortestPage > words; });
  return lengths;
}

Courier::Courier(int wordCells, int pageWords, int64_t mostWords, int machineCells)
    : wordCells(wordCells), machineCells(machineCells), pageWords(pageWords), groupWords(groupWordsFor(pageWords)),
      wordCount(std::min(mostWords, int64_t(llvm::PowerOf2Floor(pageWords)) * 2 * mostPagesPerLap * mostLaps)) {
  for (int end = pageWords, words = longestHopWithin(pageWords); end > groupWords; words /= radixOfLevel) {
    words = std::max(words, groupWords);
    levels.insert(levels.begin(), {words, std::exchange(end, words) / words});
  }
  shareOutAddress();
}

void Courier::shareOutAddress() {
  int byte = 0, left = cellValues; // How many values the rest of that byte has.
  // Gives how many values the digit gets.
  auto addDigit = [&](Cell cell, int radix) {
    int factor = 1;
    while (radix > 1 && left > 1) {
      int taken = std::min(radix, left);
      addressSteps.push_back({byte, taken < left ? taken : 0, {cell, factor}});
      factor *= taken;
      radix /= taken;
      left = int(llvm::divideCeil(left, taken));
      if (left == 1)
        left = int(std::min<int64_t>(cellValues, wordCount >> CHAR_BIT * ++byte));
    }
    return factor;
  };
  addDigit(place, rowWords());
  addDigit(errand, rows());
  for (int level = 0; level < levelCount(); ++level)
    addDigit(counter(level), levels[level].radix);
  addDigit(side, 2);
  pagesPerLap = addDigit(pages, mostPagesPerLap);
  addDigit(laps(), mostLaps);
  assert(left <= 1 && "the laps do not reach the last address");
}

size_t Courier::bytesOfHops() const {
  // In each direction: there and back to drain a cell, and once more to follow it.
  constexpr size_t tripsPerLength = 6;
  size_t cells = pageCells();
  for (Level level : levels)
    cells += hopCells(level.words);
  // A case for each word of a group, to fetch and to store, goes five times to the word and back.
  constexpr size_t tripsPerWord = 10;
  return tripsPerLength * cells + tripsPerWord * groupWords * stationCells() / 4;
}

Cell Courier::word(int index) const {
  int fromMiddle = index - groupWords / 2;
  return {(fromMiddle < 0 ? firstCell() : endCell()) + fromMiddle * wordCells};
}

Cell Courier::cellOf(int64_t address) const {
  std::map<int, int> shares;
  int rest = 0, byte = -1;
  for (Step step : addressSteps) {
    if (std::exchange(byte, step.byte) != step.byte)
      rest = int(address >> CHAR_BIT * byte) % cellValues;
    shares[step.share.cell.offset] += step.share.factor * (step.divisor ? rest % step.divisor : rest);
    rest /= std::max(step.divisor, 1);
  }
  auto of = [&](Cell cell) { return shares[cell.offset]; };
  int hops = of(laps()) ? of(pages) + (2 * of(laps()) - 1 + of(side)) * pagesPerLap
             : of(side) ? -of(pages) - 1
                        : of(pages);
  Cell cell = word(of(errand) * rowWords() + of(place)) + hops * pageCells();
  for (int level = 0; level < levelCount(); ++level)
    cell = cell + of(counter(level)) * hopCells(levels[level].words);
  return cell;
}

void Courier::makeRoom(Idioms& bf) const {
  // Small counters, as moving a cell costs a plain interpreter a round for each unit.
  constexpr int counters = 4, rounds = 8, hops = rounds * rounds * rounds * rounds;
  auto distance = std::max(int(llvm::divideCeil(int64_t(pagesPerLap) * pageCells(), hops)), counters + 2);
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
    bf.addLarge({offset}, value, {offset + 1});
}

} // namespace nzc::bf
