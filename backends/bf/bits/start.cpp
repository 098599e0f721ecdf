#include "backends/bf/bits/start.h"

namespace nzc::bf::bits {
namespace {

constexpr int upwards = 1, downwards = -1;

/// Moves the origin by `planes` in `direction`, and runs `visit` in each plane that it reaches. A long way takes
/// rounds, whose count goes along in `sum`. That lane is 0 before and after.
void walk(Cells& bf, int planes, int direction, Code visit) {
  constexpr int mostUnrolled = 40, planesPerRound = 8;
  auto step = [&](int count) {
    for (int plane = 0; plane < count; ++plane) {
      bf.up(direction);
      visit();
    }
  };
  if (planes <= mostUnrolled)
    return step(planes);
  Cell rounds = bf.at(bf.sum);
  bf.add(rounds, planes / planesPerRound);
  bf.repeat(rounds, [&] {
    bf.drain(rounds, bf.at(bf.sum, direction * planesPerRound));
    step(planesPerRound);
  });
  step(planes % planesPerRound);
}

} // namespace

void goToBase(Cells& bf) {
  // A product can be twice as long as a word, and an overflow strands the origin a little beyond that.
  constexpr int margin = 16;
  bf.shift(bf.lanesOnLeft());
  if (bf.planesRunLeft)
    walk(bf, 2 * bf.digits() + margin, downwards, [] {});
  else
    bf.up(bf.headerPlanes());
}

void layRail(Cells& bf) {
  walk(bf, bf.digits() + 1, upwards, [&] { bf.add(bf.at(bf.rail), 1); });
  bf.returnAlong(bf.rail);
}

} // namespace nzc::bf::bits
