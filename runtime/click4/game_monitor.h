// Runs a console, and follows the game on it from outside: its lines, its updates and its errors.
#pragma once

#include "runtime/click4/console.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::runtime::click4 {

class GameMonitor {
public:
  /// With no map it only runs the console. Both must outlast it.
  GameMonitor(Console& console, const GameMap* map);

  /// As those of `Console`.
  void runUntil(uint64_t lastTick);
  void step();
  /// Runs until `frame()` has returned. False if the game ends or the tick comes first.
  bool runUpdate(uint64_t lastTick);

  /// Null with no map.
  const GameReport* report() const { return map ? &findings : nullptr; }

  Console& console;
  const GameMap* const map;

private:
  struct Cell {
    uint32_t line = 0; ///< In `lines`.
    bool isFailure = false, isFrameEnd = false;
  };

  struct Line {
    ir::Place place;
    bool isFree;
  };

  bool canStep(uint64_t lastTick) const { return !console.exitStatus && console.endOfNext() <= lastTick; }
  Cell cellAt(size_t address) const { return address < cells.size() ? cells[address] : Cell(); }
  void endUpdate();

  std::vector<Cell> cells;
  std::vector<Line> lines{Line()};
  uint32_t line = 0;
  GameReport findings;

  uint64_t frames = 0;
  // Of the update that is running.
  uint64_t startTick = 0, freeTicks = 0;
  llvm::DenseMap<uint32_t, uint64_t> ticksOfLines;
};

} // namespace nzc::runtime::click4
