#include "backends/bf/bytes/memory.h"

#include "backends/bf/bytes/workshop.h"
#include "backends/bf/control/plan.h"

namespace nzc::bf::bytes {
namespace {

int cellsOf(const Words& bf) { return (Workshop::planesWith(bf) + bf.headerPlanes()) * bf.width(); }

} // namespace

Memory::Memory(Words& bf, int pageWords)
    : bf(bf), courier(bf.allPlanes() + 1, pageWords, mostWordsOfMemory(bf.wordBits), cellsOf(bf)) {
  assert(bf.planesRunLeft && "home is on the machine's right");
}

void Memory::goToBase() const {
  courier.makeRoom(bf);
  bf.shift(cellsOf(bf) - bf.end().offset);
}

std::vector<int> Memory::stringOf(int64_t value) const {
  std::vector<int> cells;
  cells.reserve(bf.allPlanes());
  int mask = 0;
  for (int plane = 0; plane < bf.allPlanes(); ++plane)
    cells.push_back(int(value >> plane * byteBits & largestCell));
  auto firstZero = llvm::find(cells, 0);
  if (std::all_of(firstZero, cells.end(), std::logical_not()))
    return {cells.begin(), firstZero};
  for (int plane = 0; plane < bf.allPlanes(); ++plane)
    if (!cells[plane]) {
      cells[plane] = 1;
      mask += 1 << plane;
    }
  cells.push_back(mask);
  return cells;
}

void Memory::writeData(llvm::ArrayRef<int64_t> data) const {
  std::vector<std::vector<int>> strings;
  for (int64_t word : data)
    strings.push_back(stringOf(word));
  int home = atHome(Cell{0}).offset;
  bf.shift(home);
  courier.writeData(bf, strings);
  bf.shift(-home);
}

/// Each division is of the whole byte, so that none waits for another. Its quotient is taken off what the step before
/// was given.
void Memory::loadAddress(Word address) const {
  Cell byte = bf.at(bf.sum, 1), dividend = bf.at(bf.sum), spare = bf.at(bf.spare, 1);
  for (int plane = 0; plane <= courier.steps().back().byte; ++plane) {
    std::vector<Courier::Step> steps;
    llvm::copy_if(courier.steps(), std::back_inserter(steps), [&](Courier::Step step) { return step.byte == plane; });
    bf.clear(byte);
    bf.addTo(byte, bf.at(address.lane, plane), bf.at(bf.fifth, plane));
    bf.add(byte, plane == bf.allPlanes() - 1 ? topBias : 0);
    bf.once(byte, [&] {
      for (size_t index = 0, divisor = 1; index + 1 < steps.size(); ++index) {
        Share share = atHome(steps[index].share);
        bf.clear(dividend);
        bf.addTo(dividend, byte, spare);
        bf.divideCellBy(dividend, int(divisor *= steps[index].divisor),
                        {{share.cell, -share.factor * steps[index].divisor}, atHome(steps[index + 1].share)}, {});
      }
      bf.drain(byte, atHome(steps.front().share));
    });
  }
}

void Memory::loadValue(Word value) const {
  int planes = bf.allPlanes();
  auto cell = [&](int index) { return atHome(courier.outgoing(index)); };
  for (int plane = 0; plane < planes; ++plane) {
    Cell digit = bf.at(value.lane, plane);
    value.isOwned ? bf.drain(digit, cell(plane)) : bf.addTo(cell(plane), digit, bf.at(bf.fifth, plane));
  }
  Cell mask = cell(planes), spare = atHome(courier.spare(0)), filled = atHome(courier.spare(1));
  bf.clear(spare);
  bf.addLarge(cell(planes - 1), topBias, spare);
  // A bit for each byte that is not 0. The string is whole as it is if those are the lowest bits.
  for (int plane = 0; plane < planes; ++plane)
    bf.unlessZero(cell(plane), spare, [&] { bf.addLarge(filled, 1 << plane, spare); });
  auto from = [&](auto& self, int length) -> void {
    bf.once(filled, [&] {
      bf.addLarge(filled, -(1 << length), spare);
      if (length < planes)
        return self(self, length + 1);
      bf.clear(filled);
      for (int plane = 0; plane < planes; ++plane) {
        bf.noteZero(filled, cell(plane), spare);
        bf.drain(filled, {Share(cell(plane)), Share(mask, 1 << plane)});
      }
    });
  };
  from(from, 0);
}

void Memory::unloadAnswer(Lane target) const {
  int planes = bf.allPlanes();
  auto cell = [&](int index) { return atHome(courier.answer(index)); };
  Cell mask = cell(planes), weight = cell(planes + 1), isClear = cell(planes + 2), spare = cell(planes + 3);
  bf.once(mask, [&] {
    for (int plane = planes - 1; plane >= 0; --plane) {
      bf.setLarge(weight, 1 << plane, spare);
      bf.subtractNoting(mask, weight, isClear, spare);
      bf.add(cell(plane), -1);
      bf.drain(isClear, {Share(cell(plane)), Share(mask, 1 << plane)});
    }
  });
  bf.clear(spare);
  bf.addLarge(cell(planes - 1), topBias, spare);
  for (int plane = planes - 1; plane >= 0; --plane)
    bf.clear(bf.at(target, plane));
  for (int plane = 0; plane < planes; ++plane)
    bf.drain(cell(plane), bf.at(target, plane));
}

void Memory::access(Lane target, Word address, Word value) const {
  bf.when(bf.result(), [&] {
    loadValue(value);
    Share isStore = atHome(courier.isStore());
    bf.add(isStore.cell, isStore.factor);
  });
  loadAddress(address);
  int home = atHome(Cell{0}).offset;
  bf.shift(home);
  courier.travel(bf);
  bf.shift(-home);
  unloadAnswer(target);
}

} // namespace nzc::bf::bytes
