// Shifts, and the bitwise operators.
#include "backends/bf/bytes/words.h"

namespace nzc::bf::bytes {

/// Runs `shiftByOne` for each whole byte of the count. It starts and ends at rest, and may not use the first note.
void Words::shiftByBytes(unsigned count, Code shiftByOne) {
  int rounds = int(std::min(count, wordBits)) / byteBits;
  if (rounds <= 1)
    return rounds ? shiftByOne() : void();
  add(note(0), rounds);
  repeat(note(0), shiftByOne);
}

void Words::shiftLeft(Lane lane, unsigned count, int planes) {
  Cell digit = at(lane), spilt = at(go), spills = at(go, 1);
  // In each plane the cell moves to `sum`, and `split` shares that between the cell and the next plane.
  auto pass = [&](Code split) {
    forEachPlane(planes, [&] {
      drain(digit, at(sum));
      drain(spilt, digit);
      split();
    });
    clear(spilt);
    if (planes == allPlanes()) {
      down();
      load({zero}, digit);
    }
    returnToBase();
  };
  shiftByBytes(count, [&] { pass([&] { drain(at(sum), spills); }); });
  if (unsigned bits = count % byteBits)
    pass([&] {
      once(at(sum), [&] { divideCellBy(at(sum), cellValues >> bits, Share(spills), Share(digit, 1 << bits)); });
    });
}

// The bias of the top byte is shifted like any other bit, and then put right.
void Words::shiftRight(Lane lane, unsigned count, int planes) {
  Cell digit = at(lane);
  bool isBiased = planes == allPlanes();
  shiftByBytes(count, [&] {
    clear(digit);
    forEachPlane(planes, [&] { drain(at(lane, 1), digit); });
    down();
    clear(digit);
    if (isBiased) {
      // The old top byte loses its bias, and the new one is 128 less any borrow.
      load({zero}, {digit, at(spare)});
      drain(at(lane, -1), at(sum));
      subtractNoting(at(sum), at(spare), at(flag), at(fifth));
      drain(at(sum), at(lane, -1));
      drain(at(flag), Share(digit, -1));
    }
    returnToBase();
  });
  shiftBitsRight(lane, count % byteBits, planes);
}

void Words::shiftNaturalRight(Lane lane, unsigned count, int planes) {
  int bytes = std::min(int(count) / byteBits, planes);
  if (bytes < 2)
    return shiftRight(lane, count, planes);
  // The planes above a whole word are all zeros, unlike those above its short part.
  if (planes == allPlanes()) {
    goToPlane(planes - 1);
    load({zero}, at(lane));
    returnToBase();
  }
  forEachPlane(planes, [&] {
    clear(at(lane));
    if (planes == allPlanes()) {
      load({zero}, at(lane));
      drain(at(lane, bytes), at(lane));
    } else {
      unlessZero(at(shortRail, bytes), at(fifth, bytes), [&] { drain(at(lane, bytes), at(lane)); });
    }
  });
  returnToBase();
  shiftBitsRight(lane, count % byteBits, planes);
}

void Words::shiftByResult(Lane lane, bool isLeft, int planes) {
  auto by = [&](unsigned count) { isLeft ? shiftLeft(lane, count, planes) : shiftRight(lane, count, planes); };
  divideCellBy(result(), byteBits, Share(note(0)), Share(note(1)));
  repeat(note(0), [&] { by(byteBits); });
  drain(note(1), result());
  switchOnResult(byteBits, by);
}

void Words::keepLowBits(Lane lane, unsigned bits, int planes) {
  if (unsigned rest = bits % byteBits) {
    goToPlane(int(bits) / byteBits);
    drain(at(lane), at(sum));
    divideCellBy(at(sum), 1 << rest, {}, Share(at(lane)));
    if (planes == allPlanes())
      load({zero}, at(lane));
    returnToBase();
  }
  extend(lane, int(llvm::divideCeil(bits, byteBits)), planes);
}

void Words::shiftBitsRight(Lane lane, unsigned bits, int planes) {
  Cell digit = at(lane);
  bool isBiased = planes == allPlanes();
  if (!bits)
    return;
  forEachPlane(planes, [&] {
    drain(digit, at(sum));
    once(at(sum), [&] {
      divideCellBy(at(sum), 1 << bits, Share(digit), Share(at(spare)));
      unlessZero(at(wayBack), at(fifth), [&] { drain(at(spare), Share(at(lane, -1), cellValues >> bits)); });
      clear(at(spare));
    });
  });
  if (isBiased) {
    down();
    setLarge(at(sum), topBias - (topBias >> bits), at(spare));
    drain(at(sum), digit);
  }
  returnToBase();
}

/// target += `sum` & `spare`, which are 0 after. The target is a scratch cell of another plane.
void Words::andCells(Cell target) {
  Cell left = at(sum), right = at(spare), missing = at(flag), weight = at(go), helper = at(fifth), rounds = at(sixth);
  auto twice = [&](Cell cell) {
    clear(helper);
    drain(cell, helper);
    drain(helper, Share(cell, 2));
  };
  // From the top bit of each.
  clear(missing);
  add(rounds, byteBits);
  repeat(rounds, [&] {
    for (Cell cell : {left, right}) {
      setLarge(weight, cellValues / 2, helper);
      subtractNoting(cell, weight, missing, helper);
      twice(cell);
    }
    twice(target);
    set(weight, 1);
    subtractNoting(missing, weight, target, helper);
    clear(missing);
  });
}

/// All three follow from the bits that both have: a | b = a + b - (a & b), and a ^ b = a + b - 2 * (a & b).
void Words::combineBits(ir::Op op, Lane target, Word a, Word b, int planes) {
  assert((op == ir::Op::And || op == ir::Op::Or || op == ir::Op::Xor) && "not a bitwise operator");
  int ofEach = op != ir::Op::And, ofBoth = op == ir::Op::And ? 1 : op == ir::Op::Or ? -1 : -2;
  Cell left = at(sum), right = at(spare), isFull = at(flag), both = at(sum, 1), digit = at(target);
  forEachPlane(planes, [&] {
    loadByte(a, left, planes);
    loadByte(b, right, planes);
    clear(digit);
    if (planes == allPlanes())
      load({zero}, digit);
    for (Cell cell : {left, right})
      if (ofEach)
        addTo(digit, cell, at(fifth));
    // Most bytes of most words are 0, and those of masks are full.
    once(left, [&] {
      once(right, [&] {
        add(right, 1);
        set(isFull, 1);
        once(right, [&] {
          add(right, -1);
          andCells(both);
          clear(isFull);
          drain(both, Share(digit, ofBoth));
        });
        when(isFull, [&] { drain(left, Share(digit, ofBoth)); });
      });
      clear(left);
    });
    clear(right);
  });
  returnToBase();
}

} // namespace nzc::bf::bytes
