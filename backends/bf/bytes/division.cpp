// Short division by one digit, in the lanes or in the workshop, and long division as in Knuth's Algorithm D.
#include "backends/bf/bytes/workshop.h"

namespace nzc::bf::bytes {

void Words::divideBySmall(Lane lane, int divisor, int planes) {
  // Division borrows all the scratch cells, so the remainder so far and the low nibble wait in the plane above.
  Cell digit = at(lane), rest = at(sum, 1), low = at(spare, 1), isBusy = at(flag, 1);
  goToPlane(planes - 1);
  descend(rail, [&] {
    if (planes == allPlanes())
      load({zero}, digit);
    for (Cell cell : {digit, rest})
      unlessZero(cell, at(fifth, 1), [&] { set(isBusy, 1); });
    whenAny(isBusy, [&] {
      drain(digit, at(sum));
      divideCellBy(at(sum), nibbleValues, Share(at(sum)), Share(low));
      divideCellBy(at(sum), divisor, Share(digit, nibbleValues), Share(at(sum), nibbleValues),
                   Share(rest, nibbleValues));
      divideCellBy(at(sum), divisor, Share(digit), Share(at(sum)), Share(low));
    });
    if (planes == allPlanes())
      load({zero}, digit);
  });
  up();
}

/// Divides the marked `Left`. `setDivisor` runs in each plane from the top, and puts the divisor beside `Total`.
/// After: the quotient is in `Third`, bare, or else in `Left`, marked but not yet trimmed. The origin is in plane -1,
/// with the remainder in `Carry`.
void Workshop::divideByDigit(Code setDivisor, Shelf quotient) {
  descendAll(Left, [&] {
    bf.set(at(Total), -1);
    bf.drain(at(Left), at(Total));
    bf.add(at(Left), quotient == Left);
    setDivisor();
    bf.divideCell(at(Total), Share(at(quotient)), Share(at(Carry, -1)), Share(at(Carry), nibbleValues));
  });
}

/// Moves the divisor up until it ends where the dividend does, and makes the dividend bare.
/// After: the origin is in the divisor's lowest plane, and `Third` is a marked 0 up to there.
void Workshop::alignDivisor() {
  bf.add(at(Third), 1);
  goPastEnd(Right);
  bf.loop(at(Left), [&] {
    down();
    bf.loop(at(Right), [&] {
      bf.drain(at(Right), at(Right, 1));
      down();
    });
    up(2);
    bf.add(at(Third), 1);
    goPastEnd(Right);
  });
  goToStart(Right);
  goToStart(Third);
  unmark(Left);
  goPastEnd(Third);
  down();
}

/// Divides the dividend's top three digits by the divisor's top two, which gives the next digit or one more.
/// The origin is past the divisor's end, and stays. The digit goes to `Multiplier`.
void Workshop::estimateDigit() {
  Cell guess = at(Multiplier), rest = at(Carry), again = at(Right);
  auto addDivisorDigit = [&](Cell target, int plane) {
    bf.addTo(target, at(Right, plane), spare(4));
    bf.add(target, -1);
  };
  // Sets `flag` if the cell is above the largest digit.
  auto noteTooLarge = [&](Cell cell, Cell flag) {
    bf.set(spare(1), largestNibble);
    bf.clear(spare(2));
    bf.addTo(spare(2), cell, spare(4));
    bf.subtractNoting(spare(1), spare(2), flag, spare(4));
    bf.clear(spare(1));
  };
  bf.addTo(Share(at(Total), nibbleValues), at(Left), spare(4));
  bf.addTo(at(Total), at(Left, -1), spare(4));
  addDivisorDigit(spare(1), -1);
  bf.divideCell(at(Total), Share(guess), Share(rest));
  // The guess is too high if it is no digit, or if the second digits need more than the first left over.
  bf.doWhile(again, [&] {
    Cell needed = at(Total), offered = spare(1), isShort = spare(3), isPlenty = spare(5);
    addDivisorDigit(offered, -2);
    bf.multiplyCells(needed, offered, guess, spare(4));
    bf.addTo(Share(offered, nibbleValues), rest, spare(4));
    bf.addTo(offered, at(Left, -2), spare(4));
    bf.subtractNoting(offered, needed, isShort, spare(4));
    noteTooLarge(rest, isPlenty);
    bf.when(isPlenty, [&] { bf.clear(isShort); });
    noteTooLarge(guess, isShort);
    bf.whenAny(isShort, [&] {
      bf.add(guess, -1);
      addDivisorDigit(rest, -1);
      bf.add(again, 1);
    });
  });
  bf.clear(rest);
}

/// Adds `Multiplier` times the divisor, or times its complement, and `Carry` to the dividend.
/// Before: the origin is in the divisor's lowest plane.
/// After: it is past the divisor's end, with `Multiplier` and the last `Carry`.
void Workshop::addMultipleOfDivisor(bool isComplemented) {
  bf.loop(at(Right), [&] {
    addUpPlane(Left, Right, isComplemented);
    bf.divideCellBy(at(Total), nibbleValues, Share(at(Carry, 1)), Share(at(Left)), Share(at(Carry)));
    up();
  });
}

/// Before: `Left` and `Right` are marked, and `Right` has two digits or more.
/// After: `Third` is their quotient and `Left` the remainder, both bare.
void Workshop::divideLong() {
  alignDivisor();
  // The origin and the divisor move down a plane for each digit.
  bf.loop(at(Third), [&] {
    goPastEnd(Right);
    estimateDigit();
    bf.drain(at(Multiplier), at(Multiplier, -1));
    down();
    bf.loop(at(Right), [&] {
      bf.drain(at(Multiplier), at(Multiplier, -1));
      down();
    });
    bf.drain(at(Multiplier), {at(Multiplier, 1), at(Carry, 1), at(Third, 1)});
    up();
    // Subtracts by adding the complement. The top digit comes out as 0, or as -1 if the guess was too high.
    addMultipleOfDivisor(/*isComplemented=*/true);
    bf.drain(at(Multiplier), Share(at(Left), -1));
    bf.drain(at(Carry), at(Left));
    bf.whenAny(at(Left), [&] {
      goToStart(Right);
      bf.add(at(Third), -1);
      bf.add(at(Multiplier), 1);
      addMultipleOfDivisor(/*isComplemented=*/false);
      bf.clear(at(Multiplier));
      bf.clear(at(Carry));
    });
    goToStart(Right);
    bf.loop(at(Right), [&] {
      bf.drain(at(Right), at(Right, -1));
      up();
    });
    down();
    goToStart(Right);
  });
  descendAll(Right, [&] { bf.clear(at(Right)); });
  up(2);
  unmark(Third);
}

void Workshop::divide(Lane quotient, Lane remainder, Factor a, Factor b) {
  assert(!a.isSigned && !b.isSigned && "the plan takes the signs off");
  unpack(a, Left);
  unpack(b, Right);
  inside([&] {
    trim(Left);
    trim(Right);
    Cell isLong = spare(1);
    bf.unlessZero(at(Right, 1), spare(2), [&] { bf.add(isLong, 1); });
    bf.when(
        isLong, spare(2), [&] { divideLong(); },
        [&] {
          // The divisor climbs to the dividend's top, and comes down with the remainder.
          bf.drain(at(Right), at(Multiplier));
          bf.add(at(Multiplier), -1);
          bf.loop(at(Left), [&] {
            bf.drain(at(Multiplier), at(Multiplier, 1));
            up();
          });
          bf.drain(at(Multiplier), at(Multiplier, -1));
          divideByDigit([&] { bf.drain(at(Multiplier), {spare(1), at(Multiplier, -1)}); }, Third);
          bf.clear(at(Multiplier));
          bf.drain(at(Carry), at(Left, 1));
          up();
        });
  });
  pack(Third, quotient);
  pack(Left, remainder);
}

} // namespace nzc::bf::bytes
