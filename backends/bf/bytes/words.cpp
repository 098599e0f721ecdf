// Making and moving words.
#include "backends/bf/bytes/words.h"

namespace nzc::bf::bytes {

void Words::layRails() {
  for (int plane = 0; plane < allPlanes(); ++plane) {
    add(at(shortRail, plane), plane < shortPlanes());
    add(at(rail, plane), 1);
    add(at(wayBack, plane + 1), 1);
  }
  up(allPlanes() - 1);
  llvm::SmallVector<Share> tops{at(zero)};
  for (unsigned index = 0; index < wordLanes; ++index)
    tops.emplace_back(at(word(index)));
  addLarge(at(sum), topBias, at(spare));
  drain(at(sum), tops);
  returnToBase();
}

void Words::load(Word word, llvm::ArrayRef<Share> targets) {
  word.isOwned ? drain(at(word.lane), targets) : addTo(targets, at(word.lane), at(fifth));
}

void Words::loadByte(Word word, Cell target, int planes) {
  load(word, target);
  if (planes == allPlanes())
    load({zero}, target);
}

void Words::goToPlane(int plane) {
  int reached = 0;
  for (int planes : {shortPlanes(), allPlanes()})
    if (1 + std::abs(plane - planes) < (reached > 0) + std::abs(plane - reached))
      reached = planes;
  if (reached)
    scan(at(railOf(reached)), stride());
  up(plane - reached);
}

void Words::returnOrOverflow() {
  whenAny(at(flag), [&] {
    returnToBase();
    add(running(), -1);
  });
  returnToBase();
  mayStop();
  ++overflowChecks;
}

void Words::setConstant(Lane target, int64_t value, int planes) {
  if (unrolls && planes < allPlanes() && value >= 0 && value <= largestCell) {
    extend(target, 0, planes);
    return addLarge(at(target), int(value), at(spare));
  }
  int64_t filler = value < 0 ? -1 : 0;
  forEachPlane(planes, [&] {
    set(at(target), int(filler));
    if (planes == allPlanes())
      load({zero}, at(target));
  });
  returnToBase();
  int plane = 0;
  for (; value != filler && plane < planes; ++plane, value >>= byteBits) {
    up(plane > 0);
    // `sum` may hold a result.
    if (int amount = int((value - filler) & largestCell); amount > nibbleValues && amount < cellValues - nibbleValues) {
      setLarge(at(spare), amount, at(flag));
      drain(at(spare), at(target));
    } else {
      add(at(target), amount);
    }
  }
  plane > 2 ? returnToBase() : down(plane == 2);
}

void Words::assign(Lane target, Word source, int planes) {
  if (target == source.lane)
    return;
  auto move = [&] {
    clear(at(target));
    load(source, at(target));
  };
  if (!unrolls || planes == allPlanes()) {
    forEachPlane(planes, move);
    return returnToBase();
  }
  for (int plane = 0; plane < planes; ++plane) {
    move();
    up();
  }
  down(planes);
}

void Words::assignAll(llvm::ArrayRef<Copy> copies) {
  while (!copies.empty()) {
    int least = 0, most = allPlanes();
    llvm::ArrayRef<Copy> together = copies.take_while([&](const Copy& copy) {
      if (copy.least > most || copy.most < least)
        return false;
      least = std::max(least, copy.least);
      most = std::min(most, copy.most);
      return true;
    });
    forEachPlane(least, [&] {
      for (const Copy& copy : together) {
        clear(at(copy.target));
        if (copy.source.lane != zero || least == allPlanes())
          load(copy.source, at(copy.target));
      }
    });
    returnToBase();
    copies = copies.drop_front(together.size());
  }
}

/// The choice is made again in each plane, which is slow but takes only one loop.
void Words::assignChosen(Lane target, llvm::ArrayRef<Lane> sources) {
  drain(result(), at(go));
  forEachPlane(allPlanes(), [&] {
    drain(at(go), {at(sum), at(go, 1)});
    clear(at(target));
    switchOn(at(sum), at(flag), sources.size(), [&](unsigned index) { load({sources[index]}, at(target)); });
  });
  clear(at(go));
  returnToBase();
}

void Words::extend(Lane lane, int filled, int planes) {
  if (planes < allPlanes()) {
    for (int plane = filled; plane < planes; ++plane)
      clear(at(lane, plane));
  } else if (filled < planes) {
    goToPlane(filled);
    climb(rail, [&] {
      clear(at(lane));
      load({zero}, at(lane));
    });
    returnToBase();
  }
}

void Words::fromResult(Lane target, int planes) {
  setConstant(target, 0, planes);
  drain(result(), at(target));
}

void Words::lowBits(Word word, unsigned bits) {
  assert(bits <= byteBits && "only the lowest byte is looked at");
  load(word, result());
  if (bits < byteBits)
    divideCellBy(result(), 1 << bits, {}, Share(result()));
}

} // namespace nzc::bf::bytes
