#include "backends/bf/bits/walking_memory.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::bf::bits {
namespace {

constexpr unsigned highLane = 0, lowLane = 1;

/// Moves a cell `planes` up, to where there is a 0. The origin stays.
void moveCell(Words& bf, Cell cell, int planes) { bf.drain(cell, cell + planes * bf.stride()); }

/// The same for this plane's cell of every word, in tape order so that the head sweeps once.
void moveWords(Words& bf, int planes) {
  std::vector<int> offsets;
  for (unsigned index = 0; index < bf.wordLanes; ++index)
    offsets.push_back(bf.word(index).offset);
  llvm::sort(offsets);
  for (int offset : offsets)
    moveCell(bf, bf.at({offset}), planes);
}

} // namespace

void writeWalkingData(Words& bf, llvm::ArrayRef<int64_t> data) {
  for (int plane = 0; plane < int(data.size()); ++plane) {
    assert(data[plane] >= 0 && data[plane] <= UINT8_MAX && "this memory holds only bytes");
    bf.add(bf.at(bf.memoryLane(highLane), plane), int(data[plane] / nibbleValues));
    bf.add(bf.at(bf.memoryLane(lowLane), plane), int(data[plane] % nibbleValues));
  }
}

// What is in front moves first, to make room for what follows. The rail only gains a cell there and loses one behind.

void stepMachineUp(Words& bf) {
  bf.goPastEnd(bf.rail);
  bf.add(bf.at(bf.rail), 1);
  bf.down();
  bf.descend(bf.rail, [&] { moveWords(bf, 1); });
  bf.add(bf.at(bf.rail, 1), -1);
  for (unsigned index = 0; index < bf.headerCells; ++index)
    moveCell(bf, bf.header(index), 1);
  bf.up();
}

void stepMachineDown(Words& bf) {
  for (unsigned index = bf.headerCells; index--;)
    moveCell(bf, bf.header(index), -1);
  bf.up();
  bf.climb(bf.rail, [&] { moveWords(bf, -1); });
  bf.down();
  bf.add(bf.at(bf.rail), -1);
  bf.down();
  bf.returnAlong(bf.rail);
  bf.add(bf.at(bf.rail), 1);
  bf.down();
}

// Each of these has a round for each nibble. Both pass through the high lane, so that the code is there only once.

void takeByte(Words& bf, Lane target) {
  Cell high = bf.at(bf.memoryLane(highLane)), low = bf.at(bf.memoryLane(lowLane)), rounds = bf.note(0);
  bf.add(rounds, walkingLanes);
  bf.repeat(rounds, [&] {
    bf.drain(high, bf.result());
    bf.drain(low, high);
    bf.copy(bf.result(), Share(low), bf.at(bf.spare));
    bf.pushNibble(target);
  });
  bf.normalise({target}, ir::Safety::Proven);
}

void putByte(Words& bf, Lane byte) {
  Cell high = bf.at(bf.memoryLane(highLane)), low = bf.at(bf.memoryLane(lowLane)), rounds = bf.note(0);
  bf.add(rounds, walkingLanes);
  bf.repeat(rounds, [&] {
    bf.popNibble(byte);
    bf.clear(low);
    bf.drain(high, low);
    bf.drain(bf.result(), high);
  });
}

} // namespace nzc::bf::bits
