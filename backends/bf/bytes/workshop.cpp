// To the workshop and back, and the steps that its operations share.
#include "backends/bf/bytes/workshop.h"

namespace nzc::bf::bytes {

void Workshop::inside(Code work) {
  bf.shift(entrance());
  work();
  bf.shift(-entrance());
}

void Workshop::goToStart(Shelf shelf) {
  down();
  bf.scan(at(shelf), -stride());
  up();
}

void Workshop::descendAll(Shelf shelf, Code body) {
  goPastEnd(shelf);
  down();
  bf.loop(at(shelf), [&] {
    body();
    down();
  });
}

/// Makes a marked number bare. The origin stays in its lowest plane.
void Workshop::unmark(Shelf shelf) {
  descendAll(shelf, [&] { bf.add(at(shelf), -1); });
  up();
}

/// Removes the top digit if it is 0. The origin stays in the lowest plane.
void Workshop::trim(Shelf shelf) {
  Cell digit = at(shelf), kept = at(Total);
  goPastEnd(shelf);
  down();
  bf.when(digit, [&] {
    bf.once(digit, [&] {
      bf.add(kept, 1);
      bf.drain(digit, kept);
    });
    bf.drain(kept, digit);
    down();
    bf.scan(digit, -stride());
  });
  up();
}

/// `Total` = `Multiplier` times the source's digit, or times its complement, and the target's digit, which is 0 after.
/// `Multiplier` moves on to the next plane.
void Workshop::addUpPlane(Shelf target, Shelf source, bool isComplemented) {
  Cell digit = spare(1);
  bf.set(digit, isComplemented ? nibbleValues : -1);
  bf.addTo(Share(digit, isComplemented ? -1 : 1), at(source), spare(2));
  bf.multiplyCells(at(Total), digit, at(Multiplier), spare(2));
  bf.drain(at(target), at(Total));
  bf.drain(at(Multiplier), at(Multiplier, 1));
}

/// After: the shelf holds the word as an unsigned number, marked but not yet trimmed.
void Workshop::unpack(Factor factor, Shelf shelf) {
  Cell byte = bf.at(bf.sum), low = bf.at(bf.spare), found = bf.at(bf.flag), again = bf.at(bf.go);
  Lane rail = bf.railOf(factor.planes);
  // Down to the highest byte that is not 0, and on from there.
  bf.scan(bf.at(rail), bf.stride());
  bf.doWhile(again, [&] {
    bf.down();
    bf.clear(byte);
    bf.loadByte({factor.word.lane}, byte, factor.planes);
    bf.load({bf.wayBack}, again);
    bf.whenAny(byte, [&] {
      bf.clear(again);
      bf.add(found, 1);
    });
  });
  bf.when(found, [&] {
    bf.descend(bf.rail, [&] {
      bf.loadByte(factor.word, byte, factor.planes);
      bf.divideCellBy(byte, nibbleValues, Share(byte), Share(low));
      for (int half : {0, 1}) {
        bf.add(half ? byte : low, 1);
        bf.drain(half ? byte : low, at(shelf, half) + entrance());
      }
    });
    bf.up();
  });
}

/// Moves as much of a bare number as a word holds to the target.
void Workshop::pack(Shelf shelf, Lane target) {
  Cell low = at(shelf) + entrance(), high = at(shelf, 1) + entrance();
  bf.forEachPlane(bf.allPlanes(), [&] {
    bf.clear(bf.at(target));
    bf.load({bf.zero}, bf.at(target));
    bf.drain(high, Share(low, nibbleValues));
    bf.drain(low, bf.at(target));
  });
  bf.returnToBase();
}

/// Negates the word if it is negative. The smallest integer stays as it is, which is right for an unsigned number.
void Workshop::takeSign(Factor factor, Code ifNegative) {
  if (!factor.isSigned)
    return;
  assert(factor.word.isOwned && factor.planes == bf.allPlanes());
  bf.testNegative(factor.word.lane);
  bf.when(bf.result(), [&] {
    bf.negate(factor.word.lane);
    ifNegative();
  });
}

} // namespace nzc::bf::bytes
