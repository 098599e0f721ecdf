// Long multiplication, a row for each digit of the second factor from its lowest.
#include "backends/bf/bytes/workshop.h"

namespace nzc::bf::bytes {

/// Before: `Left` and `Right` are marked.
/// After: `Third` is their product, bare. `Right` holds 1 in each plane that the product may reach.
void Workshop::multiplyShelves() {
  // The origin and the first factor move up a plane for each row.
  bf.when(at(Right), [&] {
    bf.drain(at(Right), at(Multiplier));
    bf.add(at(Right), 1);
    addMultiple(Third, Left, /*isComplemented=*/false);
    bf.drain(at(Carry), at(Third));
    bf.clear(at(Multiplier));
    down();
    bf.loop(at(Left), [&] {
      bf.drain(at(Left), at(Left, 1));
      down();
    });
    up(2);
  });
  descendAll(Left, [&] {
    bf.clear(at(Left));
    bf.add(at(Right), 1);
  });
  up();
  goToStart(Right);
}

/// Clears `Right`, and the digits of the product that a word has no room for. `Carry` in plane 0 gets their sum.
void Workshop::takeExcess() {
  int planes = 2 * bf.allPlanes();
  up(planes);
  bf.clear(at(Right, -1));
  descendAll(Right, [&] {
    bf.clear(at(Right));
    bf.drain(at(Third), at(Carry));
    bf.drain(at(Carry), at(Carry, -1));
  });
  bf.drain(at(Carry), at(Carry, 1 - planes));
  down(planes - 1);
  descendAll(Right, [&] { bf.clear(at(Right)); });
  up();
}

void Workshop::multiply(Lane product, Factor a, Factor b, ir::Safety safety) {
  Cell isWrong = bf.note(0), negatives = bf.note(1);
  bool isChecked = safety == ir::Safety::Checked;
  for (auto [factor, shelf] : {std::pair(a, Left), std::pair(b, Right)}) {
    takeSign(factor, [&] { bf.add(negatives, 1); });
    unpack(factor, shelf);
  }
  inside([&] {
    trim(Left);
    trim(Right);
    multiplyShelves();
    takeExcess();
    isChecked ? bf.drain(at(Carry), isWrong + -entrance()) : bf.clear(at(Carry));
  });
  pack(Third, product);
  // Two negatives cancel.
  if (a.isSigned || b.isSigned)
    bf.when(negatives, [&] {
      bf.add(bf.result(), 1);
      bf.drain(negatives, Share(bf.result(), -1));
    });
  giveSign(product, a.isSigned || b.isSigned, isChecked);
}

} // namespace nzc::bf::bytes
