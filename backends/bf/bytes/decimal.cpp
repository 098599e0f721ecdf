// Reading and writing numbers.
#include "backends/bf/bytes/workshop.h"

namespace nzc::bf::bytes {
namespace {

constexpr int ten = 10;

} // namespace

/// number = 10 * number + `go`, which is 0 after. The number has no bias, and `marks` has 1 in each plane that it
/// reaches. What passes the top plane stays just above it.
void Words::appendDigit(Lane number, Lane marks) {
  // A byte is 26 * q + r, so ten times it is 256 * q + 4 * q + 10 * r.
  constexpr int divisor = cellValues / ten + 1, excess = ten * divisor - cellValues;
  Cell digit = at(number), carry = at(go), amount = at(marks), room = at(sum);
  climb(marks, [&] {
    add(amount, -1);
    drain(carry, amount);
    drain(digit, at(sum));
    divideCellBy(at(sum), divisor, {{amount, excess}, at(go, 1)}, Share(room, -ten));
    add(room, -1);
    subtractNoting(room, amount, at(go, 1), at(spare));
    set(digit, -1);
    drain(room, Share(digit, -1));
    add(amount, 1);
  });
  once(carry, [&] {
    clear(digit);
    drain(carry, digit);
    load({rail}, at(marks));
  });
  returnToBase();
}

/// If the number is too large for another digit, clears `flag`, and the digit in `sum` goes to `digitLeft` as its byte.
/// What is left in `sum` then stands for a blank.
void Words::leaveDigitIfFull(Lane number, Lane marks, Lane digitLeft) {
  int top = allPlanes() - 1, fullTopByte = int(ir::roomForDigit(wordBits) >> top * byteBits);
  unlessZero(at(marks, top), at(sixth, top), [&] {
    set(at(sum, top), fullTopByte - 1);
    addTo(at(spare, top), at(number, top), at(fifth, top));
    subtractNoting(at(sum, top), at(spare, top), at(flag, top), at(fifth, top));
    clear(at(sum, top));
    when(at(flag, top), [&] {
      when(at(flag), [&] {
        drain(at(sum), at(digitLeft));
        addLarge(at(digitLeft), '0', at(spare));
        add(at(sum), ' ' - '0');
      });
    });
  });
}

void Words::readInteger(Lane target, Lane marks, ReadFlags flags, std::optional<Lane> digitLeft, Code reject) {
  if (digitLeft)
    setConstant(*digitLeft, 0, allPlanes());
  forEachPlane(allPlanes(), [&] {
    clear(at(target));
    clear(at(marks));
  });
  returnToBase();
  IntegerReader reader(*this, flags);
  Cell byte = at(sum), isDigit = at(flag), again = at(fifth);
  auto takeDigit = [&] {
    set(flags.found, 1);
    drain(byte, at(go));
    appendDigit(target, marks);
    add(again, 1);
  };
  reader.readWith([&] {
    doWhile(again, [&] {
      read(byte);
      add(byte, -'0');
      set(at(spare), ten);
      subtractNoting(byte, at(spare), isDigit, at(go));
      add(byte, ten);
      if (digitLeft)
        leaveDigitIfFull(target, marks, *digitLeft);
      when(isDigit, at(go), takeDigit, [&] {
        add(byte, '0');
        drain(byte, reader.byte());
      });
    });
  });
  forEachPlane(allPlanes(), [&] { load({zero}, at(target)); });
  if (digitLeft) {
    returnToBase();
    // After an underscore, the digit that was left is the one that had to come.
    unlessZero(at(*digitLeft), at(spare), [&] { set(flags.found, 1); });
  } else {
    drain(at(target), at(flag));
    returnOrOverflow();
  }
  reader.finish(reject);
  giveSign(target, /*mayBeNegative=*/true, /*notesOverflow=*/!digitLeft);
  if (!digitLeft)
    stopIfNoted();
}

void Workshop::writeInteger(Factor number) {
  takeSign(number, [&] { bf.writeText("-"); });
  unpack(number, Left);
  inside([&] {
    trim(Left);
    // `Right` takes the decimal digits, marked, each below those that came before.
    Cell again = at(Third);
    bf.doWhile(again, [&] {
      descendAll(Right, [&] { bf.drain(at(Right), at(Right, 1)); });
      up();
      divideByDigit([&] { bf.set(spare(1), ten); }, Left);
      bf.drain(at(Carry), at(Right, 1));
      up();
      bf.add(at(Right), 1);
      trim(Left);
      bf.unlessZero(at(Left), spare(1), [&] { bf.add(again, 1); });
    });
    bf.loop(at(Right), [&] {
      bf.add(at(Right), '0' - 1);
      bf.write(at(Right));
      up();
    });
    descendAll(Right, [&] { bf.clear(at(Right)); });
    up();
  });
}

} // namespace nzc::bf::bytes
