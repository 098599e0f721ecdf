// The courier's way to a word and back. Here the origin is always that of a station, unless it is said to be in the
// back row.
#include "backends/bf/memory/courier.h"

namespace nzc::bf {

void hop(Tape& bf, Cell first, int distance) {
  bf.loop(first, [&] {
    bf.drain(first, first + distance);
    bf.shift(1);
  });
  bf.shift(distance - 1);
  bf.scan(first, -1);
  bf.shift(1);
}

/// Makes a string of the address, by adding 1 to each cell. Beyond the errands for each row, `errand` counts laps.
void Courier::setOut(Idioms& bf) const {
  // After the first lap, the pages that would lie on the left take every other lap on the right.
  int errands = 2 * rows();
  bf.once(laps(), [&] {
    bf.drain(laps(), Share(errand, 2 * errands));
    bf.drain(side, Share(errand, errands));
    bf.add(errand, -errands);
  });
  bf.addTo(pages, side, spare(0));
  for (Cell cell = counter(0); cell != outgoing(0); cell = cell + 1)
    bf.add(cell, 1);
}

void Courier::hopOut(Idioms& bf, int level) const {
  Cell hopsLeft = counter(level);
  bf.add(hopsLeft, -1);
  // A hop is counted only after it, as an empty cell would cut the courier short.
  bf.loop(hopsLeft, [&] {
    hop(bf, hopsLeft, hopCells(levels[level].words));
    bf.set(trail(level), 1);
    bf.add(hopsLeft, -1);
  });
}

void Courier::hopBack(Idioms& bf, int level) const {
  bf.repeat(trail(level), [&] { hop(bf, answer(0), -hopCells(levels[level].words)); });
}

/// Hops while `goesOn` says so. On the way out that comes from the counter, and the courier lays it in the back row. So
/// there is no counter to carry back, nor to wait for.
void Courier::crossPages(Idioms& bf, int direction) const {
  Cell isOut = side;
  bf.whenAny(goesOn, [&] {
    hop(bf, pages, direction * pageCells());
    bf.set(isOut, 1);
    bf.drain(wasPassed, Share(isOut, -1));
    bf.whenAny(isOut, [&] {
      bf.add(pages, -1);
      bf.set(goesOn + backRow, 1);
      bf.set(wasPassed + backRow, 1);
      bf.clear(goesOn);
      bf.addTo(goesOn, pages, isOut);
    });
  });
}

/// Before: the courier is at a station of page 0, with `side` for its first cell.
/// After: the errand is done, and the answer is back at that station.
void Courier::visitPage(Idioms& bf) const {
  Cell again = spare(0), flag = spare(1), wentRight = kept(2);
  bf.add(side, -1);
  bf.add(pages, -1);
  bf.addTo(goesOn, pages, spare(0));
  bf.add(wasPassed + backRow, 1);
  bf.add(isBack + backRow, 1);
  // A round for each lap, and one in the back row.
  bf.doWhile(again, [&] {
    bf.when(
        side, flag, [&] { crossPages(bf, -1); },
        [&] {
          crossPages(bf, 1);
          bf.add(wentRight, 1);
        });
    bf.when(
        isBack, flag, [&] { bf.clear(wentRight); },
        [&] {
          doErrand(bf);
          bf.add(again, 1);
        });
  });
  bf.shift(-backRow);
}

/// After: the courier is ready for its next lap, or it has turned, and the origin is in the back row.
void Courier::doErrand(Idioms& bf) const {
  Cell what = spare(0), flag = spare(1), isDone = spare(2), wentRight = kept(2);
  auto goOn = [&] {
    bf.drain(what, errand);
    bf.add(errand, 1);
    bf.addLarge(pages, pagesPerLap, flag);
    bf.add(goesOn, 1);
    bf.clear(wentRight);
    bf.add(isDone, -1);
  };
  bf.drain(errand, what);
  bf.add(what, -1);
  bf.switchOn(what, flag, 2 * rows() + 1, [&](unsigned index) {
    int which = int(index);
    which < 2 * rows() ? visitRow(bf, which % rows(), /*stores=*/which >= rows()) : goOn();
  });
  bf.add(isDone, 1);
  bf.when(isDone, [&] {
    bf.drain(wentRight, side + backRow);
    bf.clear(wasPassed + backRow);
    bf.shift(backRow);
  });
}

/// Uses up `place`, and stores or fetches the word that it names.
void Courier::visitRow(Idioms& bf, int row, bool stores) const {
  for (int cell = 0; cell < wordCells; ++cell)
    bf.set(rail(cell), 1);
  Cell index = kept(1);
  bf.drain(place, index);
  bf.add(index, -1);
  bf.switchOn(index, kept(0), rowWords(), [&](unsigned found) {
    Cell stored = word(row * rowWords() + int(found));
    bf.loop(rail(0), [&] {
      if (stores) {
        bf.clear(rail(0));
        bf.clear(stored);
        bf.drain(outgoing(0), stored);
      } else {
        bf.addTo(answer(0), stored, rail(0));
      }
      bf.shift(1);
    });
    bf.shift(-wordCells);
  });
}

void Courier::travel(Idioms& bf) const {
  setOut(bf);
  for (int level = 0; level < levelCount(); ++level)
    hopOut(bf, level);
  visitPage(bf);
  for (int level = levelCount() - 1; level >= 0; --level)
    hopBack(bf, level);
}

} // namespace nzc::bf
