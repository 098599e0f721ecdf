// Gives each digit of each variable a register or a cell. Two share one unless both can be live at once.
#pragma once

#include "backends/click4/digits.h"

#include <set>

namespace nzc::click4 {

class Variables {
public:
  enum class Sort : uint8_t { Local, Global, Result, Caller };
  using Key = std::tuple<Sort, ir::FunctionId, unsigned>;

  explicit Variables(ir::Module module);

  /// All the digits that it has, to be written.
  Digits home(Key key) { return read(key, entries[key].digits.size()); }
  /// Until the next `assignHomes`, digits beyond those that it has are wrong.
  Digits read(Key key, size_t count);
  /// Gives the registers to the digits used most since the last call. True if a variable had to grow.
  bool assignHomes(llvm::ArrayRef<Register> registers);

  /// The first that no variable has.
  unsigned freeCell = 0;

private:
  struct Entry {
    Digits digits;
    std::vector<unsigned> uses;
    std::set<Key> conflicts, partners;
  };

  void findConflicts(ir::Module& module, ir::FunctionId id, std::vector<std::set<ir::FunctionId>>& reached);
  void chooseHomes(Key key, llvm::ArrayRef<Register> registers);

  std::map<Key, Entry> entries;
};

} // namespace nzc::click4
