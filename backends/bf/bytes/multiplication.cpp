// Long multiplication, a row for each digit of the second factor from its lowest.
#include "backends/bf/bytes/workshop.h"

namespace nzc::bf::bytes {

/// Before: `Left` and `Right` are marked.
/// After: `Third` is their product, but for its carries: a cell may hold up to two digits' worth. `Right` holds 1 in
/// each plane that the product may reach.
void Workshop::multiplyShelves() {
  // The origin and the first factor move up a plane for each row. A carry goes only as far as the next cell, so that no
  // step has to wait for the one before.
  bf.when(at(Right), [&] {
    bf.drain(at(Right), at(Multiplier));
    bf.add(at(Right), 1);
    bf.loop(at(Left), [&] {
      addUpPlane(Third, Left, /*isComplemented=*/false);
      bf.divideCellBy(at(Total), nibbleValues, Share(at(Carry)), Share(at(Third)));
      up();
    });
    bf.clear(at(Multiplier));
    down();
    bf.loop(at(Left), [&] {
      bf.drain(at(Carry), at(Third, 1));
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

void Workshop::settleCarries() {
  bf.loop(at(Right), [&] {
    // At most 31, so one subtraction of the radix tells the carry.
    Cell isBelow = spare(2);
    bf.set(spare(1), nibbleValues);
    bf.clear(isBelow);
    bf.subtractNoting(at(Third), spare(1), isBelow, spare(3));
    bf.add(at(Third, 1), 1);
    bf.drain(isBelow, {{at(Third), nibbleValues}, {at(Third, 1), -1}});
    up();
  });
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

void Workshop::multiply(Lane product, Factor a, Factor b, bool notesOverflow) {
  Cell isWrong = bf.note(0), negatives = bf.note(1);
  for (auto [factor, shelf] : {std::pair(a, Left), std::pair(b, Right)}) {
    takeSign(factor, [&] { bf.add(negatives, 1); });
    unpack(factor, shelf);
  }
  inside([&] {
    trim(Left);
    trim(Right);
    multiplyShelves();
    settleCarries();
    takeExcess();
    notesOverflow ? bf.drain(at(Carry), isWrong + -entrance()) : bf.clear(at(Carry));
  });
  pack(Third, product);
  // Two negatives cancel.
  if (a.isSigned || b.isSigned)
    bf.when(negatives, [&] {
      bf.add(bf.result(), 1);
      bf.drain(negatives, Share(bf.result(), -1));
    });
  bf.giveSign(product, a.isSigned || b.isSigned, notesOverflow);
}

} // namespace nzc::bf::bytes
