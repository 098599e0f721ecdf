// Reading and writing numbers.
#include "backends/bf/bytes/workshop.h"

namespace nzc::bf::bytes {
namespace {

constexpr int ten = 10;

} // namespace

/// Reads bytes for as long as they are digits, and appends them to the marked `Left`.
/// After: `Right` holds the next byte and `Multiplier` whether there was a digit. `Third` stays set from an overflow
/// on.
void Workshop::readDigits() {
  Cell byte = at(Total), isDigit = spare(2), again = at(Right, -1), beyond = at(Left, 2 * bf.allPlanes());
  auto append = [&] {
    bf.set(at(Multiplier), 1);
    bf.drain(byte, at(Carry));
    bf.loop(at(Left), [&] {
      bf.set(at(Total), -ten);
      bf.drain(at(Left), Share(at(Total), ten));
      bf.add(at(Left), 1);
      bf.divideCellBy(at(Total), nibbleValues, Share(at(Carry, 1)), Share(at(Left)), Share(at(Carry)));
      up();
    });
    bf.once(at(Carry), [&] {
      bf.drain(at(Carry), at(Left));
      bf.add(at(Left), 1);
    });
    goToStart(Left);
    bf.whenAny(beyond, [&] { bf.set(at(Third), 1); });
    bf.add(again, 1);
  };
  bf.doWhile(again, [&] {
    bf.read(byte);
    bf.add(byte, -'0');
    bf.set(spare(1), ten);
    bf.subtractNoting(byte, spare(1), isDigit, spare(3));
    bf.add(byte, ten);
    bf.when(isDigit, spare(3), append, [&] {
      bf.add(byte, '0');
      bf.drain(byte, at(Right));
    });
  });
}

void Workshop::readInteger(Lane target, ReadFlags flags, Code reject) {
  IntegerReader reader(bf, flags);
  reader.readWith([&] {
    inside([&] { readDigits(); });
    bf.when(at(Multiplier) + entrance(), [&] { bf.set(flags.found, 1); });
    bf.drain(at(Right) + entrance(), reader.byte());
  });
  inside([&] { unmark(Left); });
  bf.drain(at(Third) + entrance(), bf.at(bf.flag));
  bf.returnOrOverflow();
  pack(Left, target);
  reader.finish(reject);
  giveSign(target, /*mayBeNegative=*/true, /*isChecked=*/true);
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
