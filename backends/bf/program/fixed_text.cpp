// One loop fills a few cells with multiples of its count. Each byte is then printed from the cell that is cheapest to
// reach and to change. The search changes one factor at a time, for as long as that saves anything.
#include "backends/bf/program/fixed_text.h"

#include "backends/bf/tape/tape.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <vector>

namespace nzc::bf {
namespace {

constexpr int fewestRounds = 4, mostRounds = 16, mostCells = 8, largestByte = 255;
/// The search looks at only so much of a long text.
constexpr size_t longestStudied = 256;

struct Start {
  int rounds;
  std::vector<int> factors;
};

std::string write(const Start& start, llvm::StringRef text) {
  Tape bf;
  Cell counter{0};
  std::vector<Share> shares;
  std::vector<int> values{0};
  for (int factor : start.factors) {
    shares.emplace_back(Cell{int(values.size())}, factor);
    values.push_back(factor * start.rounds);
  }
  if (!shares.empty()) {
    bf.add(counter, start.rounds);
    bf.drain(counter, shares);
  }
  int head = 0;
  for (uint8_t byte : text) {
    auto cost = [&](int cell) { return std::abs(cell - head) + std::abs(llvm::SignExtend32<8>(byte - values[cell])); };
    int best = 0;
    for (int cell = 1; cell < int(values.size()); ++cell)
      best = cost(cell) < cost(best) ? cell : best;
    head = best;
    bf.add({head}, byte - std::exchange(values[head], byte));
    bf.write({head});
  }
  constexpr int lengthOfClearing = 3;
  if (values[head] && int(values.size()) - head < lengthOfClearing)
    return bf.finish({int(values.size())});
  if (values[head])
    bf.clear({head});
  return bf.finish({head});
}

/// Adds one cell after another, each where it helps most.
Start search(int rounds, llvm::StringRef text) {
  Start best{rounds, {}};
  size_t bestSize = write(best, text).size();
  std::vector<int> useful;
  for (uint8_t byte : text)
    for (int factor : {byte / rounds, std::min(byte + rounds, largestByte) / rounds})
      if (!llvm::is_contained(useful, factor))
        useful.push_back(factor);
  for (size_t before = SIZE_MAX; std::exchange(before, bestSize) > bestSize;) {
    const Start known = best;
    auto consider = [&](Start start) {
      if (size_t size = write(start, text).size(); size < bestSize) {
        bestSize = size;
        best = std::move(start);
      }
    };
    for (size_t index = 0; index <= known.factors.size(); ++index)
      for (int factor : useful) {
        Start longer = known, changed = known;
        longer.factors.insert(longer.factors.begin() + ptrdiff_t(index), factor);
        if (longer.factors.size() <= mostCells)
          consider(std::move(longer));
        if (index < known.factors.size()) {
          changed.factors[index] = factor;
          consider(std::move(changed));
        }
      }
  }
  return best;
}

} // namespace

std::string printingProgram(llvm::StringRef text) {
  std::string best = write({}, text);
  for (int rounds = fewestRounds; rounds <= mostRounds; ++rounds)
    if (std::string program = write(search(rounds, text.take_front(longestStudied)), text);
        program.size() < best.size())
      best = std::move(program);
  return best;
}

} // namespace nzc::bf
