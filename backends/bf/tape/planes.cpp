#include "backends/bf/tape/planes.h"

#include <algorithm>

namespace nzc::bf {

Planes::Planes(const TapeLayout& layout, Lane parking) : TapeLayout(layout) {
  guardWith(running(), at(parking, firstPlane));
}

Cell Planes::note(unsigned index) const {
  assert(index < notes && "the cells after the notes are not an operation's to use");
  return header(index);
}

void Planes::climb(Lane lane, Code body) {
  loop(at(lane), [&] {
    body();
    up();
  });
}

void Planes::descend(Lane lane, Code body) {
  loop(at(lane), [&] {
    body();
    down();
  });
}

void Planes::invertResult() {
  add(at(flag), 1);
  drain(result(), Share(at(flag), -1));
  drain(at(flag), result());
}

void Planes::writeText(llvm::StringRef bytes) {
  // In bytes of code: `[-]`, and about how far one gets with `addLarge`.
  constexpr int clearLength = 3, unitsPerByte = 3;
  Cell letter = at(flag);
  int current = 0;
  for (uint8_t byte : bytes) {
    if (byte + clearLength < std::abs(byte - current) / unitsPerByte) {
      clear(letter);
      current = 0;
    }
    // The value never passes through 255, where clearing it would be slow.
    for (int rest = byte - std::exchange(current, byte); rest;) {
      int part = std::clamp(rest, -INT8_MAX, INT8_MAX);
      addLarge(letter, part, at(go));
      rest -= part;
    }
    write(letter);
  }
  if (current)
    clear(letter);
}

} // namespace nzc::bf
