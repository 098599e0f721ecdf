// Between the machine's lanes and the courier at home.
//
// A courier's string has no zeros, so a word travels and is kept as its bytes from the lowest, up to the last that is
// not 0. If a byte before that is 0, all bytes go, with 1 in the place of each 0, and then a *mask* with a bit for
// each.
#pragma once

#include "backends/bf/bytes/words.h"
#include "backends/bf/memory/courier.h"

namespace nzc::bf::bytes {

class Memory {
public:
  Memory(Words& bf, int pageWords);

  int64_t words() const { return courier.words(); }
  size_t bytesOfHops() const { return courier.bytesOfHops(); }

  /// From the first cell of an empty tape to the base.
  void goToBase() const;
  /// The origin is at the base, and the memory is all zeros before.
  void writeData(llvm::ArrayRef<int64_t> data) const;
  /// Stores the value if `result()` is 1, and otherwise loads the word into all planes of the target. Starts at rest
  /// but for that, and ends at rest.
  void access(Lane target, Word address, Word value) const;

private:
  /// With the origin at the base: a cell of home.
  Cell atHome(Cell cell) const { return bf.end() + courier.distanceToHome() + cell.offset; }
  Share atHome(Share share) const { return {atHome(share.cell), share.factor}; }
  std::vector<int> stringOf(int64_t value) const;
  void loadAddress(Word address) const;
  void loadValue(Word value) const;
  void unloadAnswer(Lane target) const;

  Words& bf;
  Courier courier;
};

} // namespace nzc::bf::bytes
