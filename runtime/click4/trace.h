// A run as text that says nothing of time, so that a cartridge can be compared with `click4.py`, which writes the same.
//
//   play 5           a sound was queued
//   row 12 00ff0...  this row of the screen has changed
//   frame            `frame()` was called; the keys move on
//   end              the game is over, or instead `error IndexError`, or `stuck` if it never gets to its next frame
#pragma once

#include "runtime/click4/game_monitor.h"
#include "runtime/click4/key_script.h"

namespace nzc::runtime::click4 {

/// Runs one update for each of the script's, however long it takes, but no further than that tick.
std::string traceGame(GameMonitor& game, llvm::ArrayRef<KeyStep> script, uint64_t lastTick, const RunOptions& options);

} // namespace nzc::runtime::click4
