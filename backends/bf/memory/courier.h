// The heap: rows of words on both sides of the machine, and the courier that carries a word to or from its place.
//
// A word is a *string*: cells that are not 0, and then zeros. What they mean is the machine's business. Words lie in
// groups around *stations*, and stations in *pages*, which take turns to the right and the left of the machine:
//
//     ... page 3 | page 1 | machine | page 0 | page 2 ...          page:  words station words words station words ...
//
// The courier is a string too, and it *hops* from station to station. A hop is a long run of `>`, which costs bytes but,
// on an optimising interpreter, no time. The hops from page to page take most of a program's bytes, so there is one in
// each direction, for the way out and the way back alike. The courier sets out from *home*, the first station, as:
//
//     a counter for each shorter hop | side | pages | errand | place in the group | the word, for a store
//
// It uses up its cells from the left, and leaves a *trail* of marks to hop back along. Between trips a station is all
// zeros, but for one cell that is never read.
#pragma once

#include "backends/bf/tape/idioms.h"

#include <vector>

namespace nzc::bf {

class Courier {
public:
  /// A word has at most `wordCells` cells, and a page 2 ** `pageBits` words. The machine takes `machineCells`.
  Courier(int wordCells, unsigned pageBits, unsigned mostAddressBits, int machineCells);

  int64_t words() const { return int64_t(1) << addressBits; }
  size_t bytesOfHops() const;
  /// From the machine's right end to the origin of home.
  int distanceToHome() const { return groupWords() / 2 * wordCells - firstCell(); }

  /// Some bits of an address, and the cell at home that takes them.
  struct Field {
    unsigned firstBit, bits;
    Cell cell;
  };
  /// From the lowest bits.
  std::vector<Field> fields() const;

  // Cells of a station, counted from its origin.

  /// 1 for a store, and 0 for a load.
  static constexpr Cell errand{1};
  Cell outgoing(int index) const { return place + 1 + index; }
  Cell answer(int index) const { return {backRow() + 1 + index}; }
  /// Cells that the machine may borrow at home.
  Cell spare(int index) const { return outgoing(wordCells + 1 + index); }

  /// Before: the origin is the first cell of an empty tape.
  /// After: it is at the machine's left end, with room for the pages on the left.
  void makeRoom(Idioms& bf) const;
  /// Fills memory from address 0, which is all zeros before. The origin is at home.
  void writeData(Idioms& bf, llvm::ArrayRef<std::vector<int>> words) const;
  /// Before: the origin is at home, with the fields, `errand` and for a store the outgoing word.
  /// After: it is at home, with nothing but the answer of a load.
  void travel(Idioms& bf) const;

private:
  /// Hops of 2 ** `firstBit` words, as many as `bits` of the address say.
  struct Level {
    unsigned firstBit, bits;
  };

  static constexpr Cell side{-1}, pages{0}, place{2};
  /// The counter of pages holds a *lap*. Only the first lap has pages on the left.
  static constexpr unsigned lapBits = 7;
  static constexpr int pagesPerLap = 1 << lapBits;

  int levelCount() const { return int(levels.size()); }
  Cell counter(int level) const { return side + (level - levelCount()); }
  /// On the way back, the cells from `side` on lie this much further right, which is to say left.
  int backRow() const { return -std::max(3, (levelCount() + 4) / 2); }
  Cell trail(int level) const { return {2 * backRow() - 1 - level}; }
  /// A row of ones, to loop over the cells of a word.
  Cell rail(int index) const { return outgoing(wordCells + index); }
  /// Beyond all that a visit writes.
  Cell kept(int index) const { return Cell{rail(std::max(wordCells, 4)).offset} + index; }
  int firstCell() const { return trail(levelCount() - 1).offset; }
  int endCell() const { return kept(3).offset; }

  int groupWords() const { return 1 << groupBits; }
  /// The first cell of a word of the station's group.
  Cell word(int index) const;
  int stationCells() const { return endCell() - firstCell() + groupWords() * wordCells; }
  int hopCells(unsigned bit) const { return stationCells() << (bit - groupBits); }
  int pageCells() const { return hopCells(pageBits) + machineCells; }
  Cell cellOf(int64_t address) const;

  // journey.cpp
  void setOut(Idioms& bf) const;
  void hopOut(Idioms& bf, int level) const;
  void hopBack(Idioms& bf, int level) const;
  void crossPages(Idioms& bf, int direction) const;
  void visitPage(Idioms& bf) const;
  void doErrand(Idioms& bf) const;
  void forWordOfErrand(Idioms& bf, llvm::function_ref<void(Cell)> visit) const;
  void forEachCell(Idioms& bf, Code body) const;
  void fetch(Idioms& bf) const;
  void store(Idioms& bf) const;

  int wordCells, machineCells;
  unsigned groupBits, pageBits, addressBits;
  std::vector<Level> levels; ///< Within a page, the shortest first.
};

/// Moves a string, which may be empty, and the origin by `distance`. The cell before `first` is 0 at both places.
void hop(Tape& bf, Cell first, int distance);

} // namespace nzc::bf
