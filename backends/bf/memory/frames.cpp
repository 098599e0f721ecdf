// The rail is 0 only at the base of a frame, so the places passed on the way up are known on the way down.
#include "backends/bf/memory/frames.h"

namespace nzc::bf {
namespace {

int strideInPlanes(const Words& bf) { return bf.headerPlanes() + (bf.usesIdioms() ? 3 : 5); }

} // namespace

void enterFrame(Words& bf, llvm::ArrayRef<Word> travelling, llvm::ArrayRef<Lane> staying) {
  int planes = strideInPlanes(bf), lowest = -bf.headerPlanes();
  Cell again = bf.at(bf.go), isPassing = bf.at(bf.flag);
  bf.add(again, 1);
  bf.when(again, [&] {
    for (Word word : travelling)
      bf.raise(word, planes);
    bf.goPastEnd(bf.rail);
    for (int plane = 0; plane < planes; ++plane)
      bf.add(bf.at(bf.rail, plane), 1);
    bf.up(planes - 1);
    bf.returnAlong(bf.rail);
    bf.drain(isPassing, bf.at(bf.rail));
    bf.up(planes);
    for (Lane lane : staying)
      bf.ifNonZero(
          bf.at(lane, lowest), [&] { bf.add(bf.at(bf.flag, lowest), 1); }, lowest);
    bf.loop(bf.at(bf.flag, lowest), [&] {
      bf.clear(bf.at(bf.flag, lowest));
      bf.add(isPassing, 1);
      bf.add(again, 1);
    });
    bf.add(bf.at(bf.rail), -1);
  });
}

void leaveFrame(Words& bf, llvm::ArrayRef<Word> travelling) {
  int planes = strideInPlanes(bf);
  Cell again = bf.at(bf.go);
  bf.add(again, 1);
  bf.when(again, [&] {
    bf.goPastEnd(bf.rail);
    for (int plane = 1; plane <= planes; ++plane)
      bf.add(bf.at(bf.rail, -plane), -1);
    bf.down(planes + 1);
    bf.returnAlong(bf.rail);
    bf.add(bf.at(bf.rail), 1);
    bf.down(planes);
    for (Word word : travelling)
      bf.lower(word, planes);
    bf.drain(bf.at(bf.rail), again);
  });
}

} // namespace nzc::bf
