// Gives each digit of each variable a register or a cell. Two share one unless both can be live at once.
#pragma once

#include "backends/click4/digits.h"
#include "backends/click4/games/game_program.h"

#include <set>

namespace nzc::click4 {

class Variables {
public:
  enum class Sort : uint8_t { Local, Global, Result, Caller, Clock };
  using Key = std::tuple<Sort, ir::FunctionId, unsigned>;

  explicit Variables(const Game& game);

  /// All the digits that it has, to be written.
  Digits home(Key key) { return read(key, entries[key].digits.size()); }
  /// Until the next `assignHomes`, digits beyond those that it has are wrong.
  Digits read(Key key, size_t count);
  /// Gives the registers to the digits used most since the last call. True if a variable had to grow.
  bool assignHomes();

  /// The first that no variable has.
  unsigned freeCell = 0;

private:
  /// What a variable must outlast.
  enum class Span : uint8_t { Short, Drawing, Anything };

  struct Entry {
    Digits digits;
    std::vector<unsigned> uses;
    Span span = Span::Short;
    std::set<Key> conflicts;
    /// One is a copy of the other, so they may share a digit in the same position, and are best if they do.
    std::set<Key> partners;
  };

  void findConflicts(ir::Function function, ir::FunctionId id, llvm::ArrayRef<std::set<ir::FunctionId>> reached,
                     const ir::Module& module);
  void findSpans(const Game& game);
  llvm::ArrayRef<Register> registersFor(Key key) const;
  void chooseHomes(Key key);

  std::vector<Register> registers;   ///< The first are lost at a `DRAW`.
  Span spanOfOthers = Span::Drawing; ///< Of all that are not locals.
  std::map<Key, Entry> entries;
};

} // namespace nzc::click4
