#include "backends/bf/bits/tracks.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::bf::bits {
namespace {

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

Track::Track(ir::Range values, unsigned firstLane)
    : isSigned(!values.isNatural()), firstLane(firstLane),
      nibbles(llvm::divideCeil(values.width() - isSigned, nibbleBits)) {}

void Track::writeData(Words& bf, llvm::ArrayRef<int64_t> data) const {
  for (int plane = 0; plane < int(data.size()); ++plane) {
    assert(data[plane] >= 0 && "the data is text");
    auto length = unsigned(llvm::divideCeil(ir::Range{0, data[plane]}.width(), nibbleBits));
    for (unsigned index = 0; data[plane] && index < length; ++index)
      bf.add(nibble(bf, index) + plane * bf.stride(),
             1 + int(data[plane] >> (length - 1 - index) * nibbleBits & largestNibble));
  }
}

// The nibbles all pass through the first lane, so that the code for them is there only once.

void Track::take(Words& bf, Lane target) const {
  Cell rounds = bf.note(0);
  bf.add(rounds, int(nibbles));
  bf.repeat(rounds, [&] {
    bf.drain(nibble(bf, 0), bf.result());
    for (unsigned index = 1; index < nibbles; ++index)
      bf.drain(nibble(bf, index), nibble(bf, index - 1));
    bf.copy(bf.result(), Share(nibble(bf, nibbles - 1)), bf.at(bf.spare));
    bf.when(bf.result(), [&] { bf.pushNibble(target); });
  });
  bf.normalise({target}, ir::Safety::Proven);
  if (!isSigned)
    return;
  bf.copy(sign(bf), Share(bf.result()), bf.at(bf.spare));
  bf.when(bf.result(), [&] { bf.complement(target, /*isNegative=*/false); });
}

void Track::put(Words& bf, Lane value) const {
  for (unsigned index = 0; index < nibbles + isSigned; ++index)
    bf.clear(nibble(bf, index));
  if (isSigned) {
    bf.testNegative(value);
    bf.when(bf.result(), [&] {
      bf.complement(value, /*isNegative=*/true);
      bf.add(sign(bf), 1);
    });
  }
  bf.loop(bf.at(value, 1), [&] {
    bf.popNibble(value);
    for (unsigned index = nibbles - 1; index > 0; --index)
      bf.drain(nibble(bf, index - 1), nibble(bf, index));
    bf.drain(bf.result(), nibble(bf, 0));
    bf.add(nibble(bf, 0), 1);
  });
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

} // namespace nzc::bf::bits
