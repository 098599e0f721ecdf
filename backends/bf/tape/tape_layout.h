// Where everything lies on the tape. docs/brainfuck.md has the picture.
//
// The machine is a row of *planes* of equal width, and a *lane* is the same cell of each. A word lives in one lane, a
// digit in each plane. Plane 0, the *base*, is where the origin rests between operations. Before it comes the *header*,
// single cells for flags and the program counter.
#pragma once

#include "backends/bf/tape/tape.h"

namespace nzc::bf {

struct Lane {
  int offset;

  bool operator==(const Lane&) const = default;
};

inline constexpr int largestCell = 255, byteBits = 8;
inline constexpr int nibbleBits = 4, nibbleValues = 1 << nibbleBits, largestNibble = nibbleValues - 1;

struct TapeLayout {
  unsigned wordBits = 32;
  /// The lanes that are not for words: the scratch lanes, any that the machine adds, and last the rail.
  int fixedLanes = 0;
  /// The plane of a word's lowest digit.
  int firstPlane = 0;
  unsigned wordLanes = 0;
  unsigned headerCells = 0;
  /// With memory to the right of the machine, planes run left.
  bool planesRunLeft = false;
  unsigned memoryLanes = 0;

  /// The *scratch* lanes, which are 0 between operations. Every machine has the first four.
  static constexpr Lane sum{0}, spare{1}, flag{2}, go{3}, fifth{4}, sixth{5};
  /// Holds 1 in every plane that a word may reach.
  Lane rail{fixedLanes - 1};

  int wordsOnLeft() const { return int(std::min(wordLanes, (wordLanes + nearOnLeft()) / 2)); }
  int lanesOnLeft() const { return wordsOnLeft() + int(memoryLanes); }
  /// The base plane has six cells from `sum` on, for dividing a byte.
  int width() const {
    return lanesOnLeft() + std::max<int>(fixedLanes + int(wordLanes) - wordsOnLeft(), sixth.offset + 1);
  }
  int stride() const { return planesRunLeft ? -width() : width(); }
  /// Words lie on both sides of the fixed lanes, the first nearest to `sum`. So many go on the left, and the later ones
  /// right and left in turn.
  unsigned nearOnLeft() const { return fixedLanes - 2; }
  Lane word(unsigned index) const {
    int later = int(index) - int(nearOnLeft());
    if (later < 0)
      return {-int(index) - 1};
    return {later % 2 ? -int(nearOnLeft()) - 1 - later / 2 : fixedLanes + later / 2};
  }
  Lane memoryLane(unsigned index) const {
    assert(index < memoryLanes && "the lane would be one of the next plane");
    return {-wordsOnLeft() - 1 - int(index)};
  }
  Cell at(Lane lane, int plane = 0) const { return {lane.offset + plane * stride()}; }

  /// The header leaves the rail's lane free, as a new frame lies over the rail of the old, and the memory's.
  int headerWidth() const { return width() - 1 - int(memoryLanes); }
  int headerPlanes() const { return (int(headerCells) + headerWidth() - 1) / headerWidth(); }
  /// The nearest first.
  Cell header(unsigned index) const {
    assert(index < headerCells && "the tape has no room for this cell");
    int plane = int(index) / headerWidth(), rank = int(index) % headerWidth();
    int offset = (planesRunLeft ? rank : headerWidth() - 1 - rank) - wordsOnLeft();
    return at({offset + (offset >= rail.offset)}, -1 - plane);
  }
  /// The first cell to the right of everything, if planes run left.
  Cell end() const { return at({width() - lanesOnLeft()}, -headerPlanes()); }
};

} // namespace nzc::bf
