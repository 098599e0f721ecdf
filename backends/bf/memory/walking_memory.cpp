#include "backends/bf/memory/walking_memory.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::bf {

void writeWalkingData(Words& bf, llvm::ArrayRef<int64_t> data) {
  for (int plane = 0; plane < int(data.size()); ++plane) {
    bf.add(bf.at(bf.memoryLane(0), plane), int(data[plane] >> 4));
    bf.add(bf.at(bf.memoryLane(1), plane), int(data[plane] & 15));
  }
}

void stepMachine(Words& bf, int direction) {
  auto move = [&](Cell cell) { bf.drain(cell, cell + direction * bf.stride()); };
  auto movePlane = [&] {
    std::vector<int> offsets;
    for (unsigned index = 0; index < bf.wordLanes; ++index)
      offsets.push_back(bf.word(index).offset);
    llvm::sort(offsets);
    for (int offset : offsets)
      move(bf.at({offset}));
    bf.down(direction);
  };
  if (direction > 0) {
    bf.goPastEnd(bf.rail);
    bf.add(bf.at(bf.rail), 1);
    bf.down();
    bf.loop(bf.at(bf.rail), movePlane);
    bf.add(bf.at(bf.rail, 1), -1);
    for (unsigned index = 0; index < bf.headerCells; ++index)
      move(bf.header(index));
    return bf.up();
  }
  for (unsigned index = bf.headerCells; index--;)
    move(bf.header(index));
  bf.up();
  bf.loop(bf.at(bf.rail), movePlane);
  bf.down();
  bf.add(bf.at(bf.rail), -1);
  bf.down();
  bf.returnAlong(bf.rail);
  bf.add(bf.at(bf.rail), 1);
  bf.down();
}

// Each of these runs twice, with the nibbles passing through the first lane, so that its code is there only once.

void takeByte(Words& bf, Lane target) {
  Cell high = bf.at(bf.memoryLane(0)), low = bf.at(bf.memoryLane(1));
  bf.add(bf.note(0), walkingLanes);
  bf.when(bf.note(0), [&] {
    bf.drain(high, bf.result());
    bf.drain(low, high);
    bf.copy(bf.result(), Share(low), bf.at(bf.spare));
    bf.pushNibble(target);
  });
  bf.normalise({target}, ir::Safety::Proven);
}

void putByte(Words& bf, Lane byte) {
  Cell high = bf.at(bf.memoryLane(0)), low = bf.at(bf.memoryLane(1));
  bf.add(bf.note(0), walkingLanes);
  bf.when(bf.note(0), [&] {
    bf.popNibble(byte);
    bf.clear(low);
    bf.drain(high, low);
    bf.drain(bf.result(), high);
  });
}

} // namespace nzc::bf
