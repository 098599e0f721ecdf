#include "backends/bf/bits/input.h"

namespace nzc::bf::bits {

using Safety = ir::Safety;

void readByte(Words& bf, Lane target) {
  Cell low = bf.note(0), high = bf.note(1);
  bf.read(bf.result());
  bf.add(bf.result(), 1); // 255 wraps, and is passed over.
  bf.when(bf.result(), [&] {
    bf.set(bf.at(bf.spare), nibbleValues);
    bf.divideCell(bf.result(), Share(high), Share(low));
  });
  bf.drain(high, bf.result());
  bf.fromResult(target, largestNibble);
  bf.drain(low, bf.result());
  bf.pushNibble(target);
  bf.normalise({target}, Safety::Proven);
}

void readInteger(Words& bf, Lane target, ReadFlags flags, Code reject) {
  constexpr int ten = 10;
  Word number = ownedNatural(target);
  IntegerReader reader(bf, flags);
  reader.readWith(
      [&] { bf.read(reader.byte()); },
      [&] {
        bf.drain(reader.byte(), bf.result());
        // The smallest integer has one bit too many until it gets its sign.
        bf.addUp(number, {.terms = {{number, ten}}, .resultBound = ten - 1, .isCheckedLoosely = true}, Safety::Proven);
      });
  reader.finish(reject);
  auto negate = [&] { bf.addUp({.lane = target, .isSigned = true}, {.terms = {{number, -1}}}, Safety::Checked); };
  bf.when(bf.result(), bf.at(bf.flag), negate, [&] { bf.checkLength(target); });
}

} // namespace nzc::bf::bits
