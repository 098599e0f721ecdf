#include "backends/bf/bits/frames.h"

namespace nzc::bf::bits {
namespace {

/// One stride clears the words that have at most this many digits.
constexpr int shortWord = 4;

/// Past a short word, over the new header, and on to the new base.
int planesPerStride(const Words& bf) { return shortWord + bf.headerPlanes() + 1; }

// Before and after both of these: the origin is in a plane where the rail is 0, and the rail goes on above it.

void lengthenRail(Words& bf, int planes) {
  bf.goPastEnd(bf.rail);
  for (int plane = 0; plane < planes; ++plane)
    bf.add(bf.at(bf.rail, plane), 1);
  bf.up(planes - 1);
  bf.returnAlong(bf.rail);
}

void shortenRail(Words& bf, int planes) {
  bf.goPastEnd(bf.rail);
  for (int plane = 1; plane <= planes; ++plane)
    bf.add(bf.at(bf.rail, -plane), -1);
  bf.down(planes + 1);
  bf.returnAlong(bf.rail);
}

/// Runs `body` if one of the lanes reaches the place of a header below this plane. The origin and the lanes stay.
void ifHeaderIsTaken(Words& bf, llvm::ArrayRef<Lane> lanes, Code body) {
  int lowest = -bf.headerPlanes();
  Cell reaching = bf.at(bf.flag, lowest);
  for (Lane lane : lanes)
    bf.ifNonZero(
        bf.at(lane, lowest), [&] { bf.add(reaching, 1); }, lowest);
  bf.whenAny(reaching, body);
}

} // namespace

void enterFrame(Words& bf, llvm::ArrayRef<Word> travelling, llvm::ArrayRef<Lane> staying) {
  assert(!bf.planesRunLeft && !bf.memoryLanes && "frames need all the tape above the machine");
  int planes = planesPerStride(bf);
  Cell again = bf.at(bf.go), isPassing = bf.at(bf.flag);
  // Each round is a stride. It starts where the rail is 0: at the old base, or at a place that is to be passed.
  bf.doWhile(again, [&] {
    for (Word word : travelling)
      bf.raise(word, planes);
    lengthenRail(bf, planes);
    bf.drain(isPassing, bf.at(bf.rail));
    bf.up(planes);
    ifHeaderIsTaken(bf, staying, [&] {
      bf.add(isPassing, 1);
      bf.add(again, 1);
    });
    bf.add(bf.at(bf.rail), -1);
  });
}

void leaveFrame(Words& bf, llvm::ArrayRef<Word> travelling) {
  int planes = planesPerStride(bf);
  Cell again = bf.at(bf.go);
  // Each round is a stride. It starts where the rail is 0, and goes on if it arrives where the rail was not.
  bf.doWhile(again, [&] {
    shortenRail(bf, planes);
    bf.add(bf.at(bf.rail), 1);
    bf.down(planes);
    for (Word word : travelling)
      bf.lower(word, planes);
    bf.drain(bf.at(bf.rail), again);
  });
}

} // namespace nzc::bf::bits
