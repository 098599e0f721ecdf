// Multiplication, division and writing numbers. The product of two bytes does not fit a cell, so these are done on
// nibbles, in a *workshop* above the words.
//
// Its planes are half as wide as the machine's, so that one loop takes the byte of plane p to the nibbles of planes 2p
// and 2p + 1. A number there is natural and starts in plane 0, with two empty planes below. It is either *marked*: each
// digit is one higher, the top one is not 0, and so its lane is a rail to loop along; or *bare*, just its digits. The
// workshop is all zeros between operations.
//
// The public operations start and end at rest. In the private steps the origin is in the workshop.
#pragma once

#include "backends/bf/bytes/words.h"

namespace nzc::bf::bytes {

/// A word to be taken to the workshop.
struct Factor {
  Word word;
  int planes;
  bool isSigned = false; ///< It may be negative, and then it is owned and has all planes.
};

class Workshop {
public:
  static constexpr int lanes = 11;
  /// How many of the machine's planes there are with those that the workshop takes.
  static int planesWith(const Words& bf) { return 3 * bf.allPlanes() + 5; }

  explicit Workshop(Words& bf) : bf(bf) { assert(bf.width() % 2 == 0 && bf.width() >= 2 * lanes); }

  // Each writes all planes of its targets, which may be the lanes of its operands.

  void multiply(Lane product, Factor a, Factor b, bool notesOverflow);
  /// Of natural words, with `b` not 0.
  void divide(Lane quotient, Lane remainder, Factor a, Factor b);
  void writeInteger(Factor number);

private:
  /// After the cells for dividing, of which `total` is the first.
  enum Shelf : uint8_t { Total, Left = Idioms::divisionCells, Right, Third, Multiplier, Carry };

  // workshop.cpp
  int stride() const { return bf.stride() / 2; }
  Cell at(Shelf shelf, int plane = 0) const { return {shelf + plane * stride()}; }
  Cell spare(int index) const { return at(Total) + index; }
  /// From a plane of the machine to the workshop's plane for its low nibble.
  int entrance() const { return (bf.allPlanes() + 2) * bf.stride() - bf.lanesOnLeft(); }
  /// Runs `work` with the origin in plane 0 of the workshop, where it must end.
  void inside(Code work);
  void up(int planes = 1) { bf.shift(planes * stride()); }
  void down(int planes = 1) { bf.shift(-planes * stride()); }
  void goPastEnd(Shelf shelf) { bf.scan(at(shelf), stride()); }
  /// From past the end of a marked number to its lowest plane.
  void goToStart(Shelf shelf);
  /// From the lowest plane of a marked number, runs `body` in each of its planes from the top down, and ends below
  /// them.
  void descendAll(Shelf shelf, Code body);
  void unmark(Shelf shelf);
  void trim(Shelf shelf);
  void addUpPlane(Shelf target, Shelf source, bool isComplemented);
  // With the origin at the machine's base.
  void unpack(Factor factor, Shelf shelf);
  void pack(Shelf shelf, Lane target);
  void takeSign(Factor factor, Code ifNegative);

  // multiplication.cpp
  void multiplyShelves();
  void settleCarries();
  void takeExcess();

  // division.cpp
  void divideByDigit(Code setDivisor, Shelf quotient);
  void alignDivisor();
  void estimateDigit();
  void addMultipleOfDivisor(bool isComplemented);
  void divideLong();

  Words& bf;
};

} // namespace nzc::bf::bytes
