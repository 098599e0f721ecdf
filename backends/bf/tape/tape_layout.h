// Where everything lies on the tape. docs/brainfuck.md has the picture.
//
// The machine is a row of *planes* of equal width, and a *lane* is the same cell of each. A word lives in one lane,
// lowest digit in plane 1, and is only as long as its value needs: a digit d is stored as d + 2, a negative number
// ends in a 1 that stands for endless ones, and 0 is an empty lane. So each word is its own rail to loop along.
// Plane 0, the *base*, is all zeros, and is where the origin rests between operations. Before it comes the *header*,
// single cells for flags and the program counter.
#pragma once

#include "backends/bf/tape/tape.h"

namespace nzc::bf {

struct Lane {
  int offset;

  bool operator==(const Lane&) const = default;
};

inline constexpr int digitBias = 2, signDigit = 1;
inline constexpr int largestCell = 255;
/// Memory holds nibbles, whatever the width of a digit.
inline constexpr int nibbleBits = 4, nibbleValues = 1 << nibbleBits, largestNibble = nibbleValues - 1;

struct TapeLayout {
  unsigned wordBits = 32;
  unsigned digitBits = 1; ///< Digits of one bit are *narrow*, others *wide*.
  unsigned wordLanes = 0;
  unsigned headerCells = 0;
  /// With memory to the right of the machine, planes run left.
  bool planesRunLeft = false;
  unsigned memoryLanes = 0;

  /// The *scratch* lanes, which are 0 between operations. The last three exist only for wide digits.
  static constexpr Lane sum{0}, spare{1}, flag{2}, go{3}, fifth{4}, sixth{5}, factor{6};
  /// Holds 1 in every plane that a word may reach. An operation that ends beyond it cannot find its way back to the
  /// base, which is how overflow stops the program.
  Lane rail{scratchLanes() - 1};

  /// Wide digits are for interpreters that know the idioms for comparing, multiplying and dividing cells.
  bool usesIdioms() const { return digitBits > 1; }
  int radix() const { return 1 << digitBits; }
  int digits() const { return int(wordBits / digitBits); }
  /// Planes of the rail beyond a word's digits: its sign digit, and the plane after, where loops end. With one bit a
  /// digit, the sign takes the place of the top digit.
  int railSlack() const { return usesIdioms() ? 2 : 1; }

  /// With the rail, which follows the last of them.
  int scratchLanes() const { return (usesIdioms() ? factor : go).offset + 2; }
  int wordsOnLeft() const { return int(std::min(wordLanes, (wordLanes + nearOnLeft()) / 2)); }
  int lanesOnLeft() const { return wordsOnLeft() + int(memoryLanes); }
  /// The base plane has six zero cells from `sum` on, for dividing a byte.
  int width() const {
    return lanesOnLeft() + std::max<int>(scratchLanes() + int(wordLanes) - wordsOnLeft(), sixth.offset + 1);
  }
  int stride() const { return planesRunLeft ? -width() : width(); }
  /// Words lie on both sides of the scratch lanes, the first nearest to `sum`. So many go on the left, and the later
  /// ones right and left in turn.
  unsigned nearOnLeft() const { return scratchLanes() - 2; }
  Lane word(unsigned index) const {
    int later = int(index) - int(nearOnLeft());
    if (later < 0)
      return {-int(index) - 1};
    return {later % 2 ? -int(nearOnLeft()) - 1 - later / 2 : scratchLanes() + later / 2};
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
