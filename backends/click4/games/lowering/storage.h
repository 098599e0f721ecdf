// Where the digits of the IR's variables and memory are. Each has only as many as something reads.
#pragma once

#include "backends/click4/games/game.h"
#include "backends/click4/games/lowering/arithmetic.h"

namespace nzc::click4::nibbles {

class Storage {
public:
  Storage(Builder& code, const Game& game);

  /// For the start of a game without tokens.
  void initialise();

  /// Variables, to read or to assign.
  NumberRef local(ir::FunctionId function, ir::Local local) { return variables(locals[{function, local}]); }

  size_t digitsOfGlobal(unsigned global) const;
  Number readGlobal(unsigned global, size_t count);
  void writeGlobal(unsigned global, NumberRef number);

  size_t digitsOfAddress(ir::Region region) const;
  size_t digitsOfWord(ir::Region region) const;
  Number load(ir::Region region, NumberRef address, size_t count);
  void store(ir::Region region, NumberRef address, NumberRef number);

  // The words of the heap and of the token machine.
  Number loadWord(NumberRef address, size_t count);
  void storeWord(NumberRef address, NumberRef number);
  static constexpr size_t digitsOfWordAddress = 3;

  /// The first that is free.
  unsigned nextCell;

private:
  struct Variable {
    size_t width = 0;
    Number digits = {};
  };

  struct Region {
    size_t width = 0;
    int64_t words = 1;
    bool isWritten = false, isIndexed = false;
    std::vector<unsigned> planes = {};
    /// Where every address is a constant.
    std::map<int64_t, Variable> fields = {};
  };

  void measure(ir::FunctionId function);
  void noteAddress(Region& region, const ir::Expr& address);
  void addPlanes(ir::Region id);
  NumberRef variables(Variable& variable);
  NumberRef field(Region& region, NumberRef address);
  Number cellOfGlobal(unsigned global, size_t digit);
  Number cellOfWord(NumberRef address, size_t digit) const;

  Builder& code;
  const Game& game;
  std::map<std::pair<ir::FunctionId, ir::Local>, Variable> locals;
  std::vector<Variable> globals;
  std::map<unsigned, unsigned> cellsOfGlobals;
  std::vector<Region> regions;
};

/// Of a cell, as `Load` takes them.
Number coordinatesOf(unsigned address);

} // namespace nzc::click4::nibbles
