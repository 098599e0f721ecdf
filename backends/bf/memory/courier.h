// The heap: rows of words on both sides of the machine, and the courier that carries a word to or from its place.
//
// A word is a *string*: cells that are not 0, and then zeros. What they mean is the machine's business. Words lie in
// groups around *stations*, and stations in *pages*, which take turns to the right and the left of the machine:
//
//     ... page 3 | page 1 | machine | page 0 | page 2 ...          page:  words station words words station words ...
//
// The courier is a string too, and it *hops* from station to station. A hop is a long run of `>`, which costs bytes
// but, on an optimising interpreter, no time. The hops from page to page take most of a program's bytes, so there is
// one in each direction, for the way out and the way back alike. The courier sets out from *home*, the first station,
// as:
//
//     a counter for each shorter hop | side | pages | errand | place | the word, for a store
//
// It uses up its cells from the left, and leaves a *trail* of marks to hop back along with the word alone. Between
// trips a station is all zeros, but for one cell that is never read.
#pragma once

#include "backends/bf/tape/idioms.h"

#include <vector>

namespace nzc::bf {

class Courier {
public:
  /// The lengths that a page may have in a memory of `words`, the longest first.
  static std::vector<int> pageLengths(int64_t words);

  /// A word has at most `wordCells` cells. The machine takes `machineCells`.
  Courier(int wordCells, int pageWords, int64_t mostWords, int machineCells);

  int64_t words() const { return wordCount; }
  size_t bytesOfHops() const;
  /// From the machine's right end to the origin of home.
  int distanceToHome() const { return groupWords / 2 * wordCells - firstCell(); }

  /// A step in sharing out an address among the cells at home. It divides what is left of one of the address's bytes,
  /// and the remainder goes to `share`. Without a divisor, all that is left does.
  struct Step {
    int byte, divisor;
    Share share;
  };
  llvm::ArrayRef<Step> steps() const { return addressSteps; }

  // Cells of a station, counted from its origin.

  /// Takes 1 for a store.
  Share isStore() const { return {errand, rows()}; }
  Cell outgoing(int index) const { return place + 1 + index; }
  Cell answer(int index) const { return pages + (backRow + index); }
  /// Cells that the machine may borrow at home.
  Cell spare(int index) const { return outgoing(wordCells + 1 + index); }

  /// Before: the origin is the first cell of an empty tape.
  /// After: it is at the machine's left end, with room for the pages on the left.
  void makeRoom(Idioms& bf) const;
  /// Fills memory from address 0, which is all zeros before. The origin is at home.
  void writeData(Idioms& bf, llvm::ArrayRef<std::vector<int>> words) const;
  /// Before: the origin is at home, with the address shared out, and for a store the outgoing word.
  /// After: it is at home, with nothing but the answer of a load.
  void travel(Idioms& bf) const;

private:
  /// Less than `radix` hops of so many words.
  struct Level {
    int words, radix;
  };

  /// A group is a few *rows*. `errand` names the row and what to do there, and `place` the word in the row.
  static constexpr Cell side{-1}, pages{0}, errand{1}, place{2};
  int rowWords() const { return std::min(groupWords, 8); }
  int rows() const { return groupWords / rowWords(); }
  /// Where the count of laps waits at home. Only the first lap has pages on the left.
  Cell laps() const { return spare(0); }
  void shareOutAddress();

  int levelCount() const { return int(levels.size()); }
  Cell counter(int level) const { return side + (level - levelCount()); }
  /// Once the counters are used up, these take their place.
  static constexpr Cell goesOn{-2}, wasPassed{-3}, isBack{-4};
  /// On the way back, all these cells lie this much further right, which is to say left.
  static constexpr int backRow = -3;
  Cell trail(int level) const { return {std::min((isBack + backRow).offset, counter(0).offset - 1) - 1 - level}; }
  /// A row of ones, to loop over the cells of a word.
  Cell rail(int index) const { return outgoing(wordCells + index); }
  /// Beyond all that a visit writes.
  Cell kept(int index) const { return Cell{rail(std::max(wordCells, 4)).offset} + index; }
  int firstCell() const { return trail(levelCount() - 1).offset; }
  int endCell() const { return kept(3).offset; }

  /// The first cell of a word of the station's group.
  Cell word(int index) const;
  int stationCells() const { return endCell() - firstCell() + groupWords * wordCells; }
  int hopCells(int words) const { return words / groupWords * stationCells(); }
  int pageCells() const { return hopCells(pageWords) + machineCells; }
  Cell cellOf(int64_t address) const;

  // journey.cpp
  void setOut(Idioms& bf) const;
  void hopOut(Idioms& bf, int level) const;
  void hopBack(Idioms& bf, int level) const;
  void crossPages(Idioms& bf, int direction) const;
  void visitPage(Idioms& bf) const;
  void doErrand(Idioms& bf) const;
  void visitRow(Idioms& bf, int row, bool stores) const;

  int wordCells, machineCells, pageWords, groupWords;
  int64_t wordCount;
  int pagesPerLap = 0; ///< What the counter of pages holds.
  std::vector<Step> addressSteps;
  std::vector<Level> levels; ///< Within a page, the shortest first.
};

/// Moves a string, which may be empty, and the origin by `distance`. The cell before `first` is 0 at both places.
void hop(Tape& bf, Cell first, int distance);

} // namespace nzc::bf
