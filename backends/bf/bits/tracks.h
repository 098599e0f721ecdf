// Memory for a program that only makes passes: the work goes to the data. Each array is a *track* of lanes, with word n
// in plane n, and the whole machine moves from plane to plane. So a step costs the same however long the arrays are.
//
// A word is its nibbles from the highest, each one higher, and then zeros. A negative one is its complement and a flag.
// The *current* word is the one in the base plane. Each routine starts and ends at rest.
#pragma once

#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

class Track {
public:
  /// `values` is all that is ever stored.
  Track(ir::Range values, unsigned firstLane);

  unsigned endLane() const { return firstLane + nibbles + isSigned; }

  /// Before: the track is all zeros, and word 0 is current. It needs no rail.
  void writeData(Words& bf, llvm::ArrayRef<int64_t> data) const;
  /// Copies the current word to a lane that is empty before.
  void take(Words& bf, Lane target) const;
  /// Replaces the current word by one whose lane is empty after.
  void put(Words& bf, Lane value) const;

private:
  Cell nibble(const Words& bf, unsigned index) const { return bf.at(bf.memoryLane(firstLane + index)); }
  Cell sign(const Words& bf) const { return nibble(bf, nibbles); }

  bool isSigned;
  unsigned firstLane, nibbles;
};

/// Both move the base, the header, the words and the rail by one plane. The tracks stay, so their next or previous
/// words are current after.
void stepMachineUp(Words& bf);
void stepMachineDown(Words& bf);

} // namespace nzc::bf::bits
