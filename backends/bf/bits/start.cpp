#include "backends/bf/bits/start.h"

namespace nzc::bf::bits {
namespace {

constexpr int upwards = 1, downwards = -1;

/// Moves the origin by `planes` in `direction`, and runs `visit` in each plane that it reaches. A long way takes
/// rounds, whose count goes along in `sum`. That lane is 0 before and after.
void walk(Cells& bf, int planes, int direction, bool wantsSmallest, Code visit) {
  const int mostUnrolled = wantsSmallest ? 0 : 40, planesPerRound = wantsSmallest ? 1 : 8;
  auto step = [&](int count) {
    for (int plane = 0; plane < count; ++plane) {
      bf.up(direction);
      visit();
    }
  };
  if (planes <= mostUnrolled)
    return step(planes);
  Cell rounds = bf.at(bf.sum);
  if (wantsSmallest)
    bf.addLarge(rounds, planes, bf.at(bf.spare));
  else
    bf.add(rounds, planes / planesPerRound);
  bf.repeat(rounds, [&] {
    bf.drain(rounds, bf.at(bf.sum, direction * planesPerRound));
    step(planesPerRound);
  });
  step(planes % planesPerRound);
}

/// A product can be twice as long as a word, and an overflow strands the origin a little beyond that.
int planesInReach(const Cells& bf) {
  constexpr int margin = 16;
  return 2 * bf.digits() + margin;
}

} // namespace

int cellsOfMachine(const Cells& bf) { return (planesInReach(bf) + 1 + bf.headerPlanes()) * bf.width(); }

void goToBase(Cells& bf, bool wantsSmallest) {
  bf.shift(bf.lanesOnLeft());
  if (bf.planesRunLeft)
    walk(bf, planesInReach(bf), downwards, wantsSmallest, [] {});
  else
    bf.up(bf.headerPlanes());
}

void layRail(Cells& bf, bool wantsSmallest) {
  walk(bf, bf.digits() + 1, upwards, wantsSmallest, [&] { bf.add(bf.at(bf.rail), 1); });
  bf.returnAlong(bf.rail);
}

} // namespace nzc::bf::bits
