#pragma once

#include "runtime/click4/game_monitor.h"

namespace nzc::runtime::click4 {

bool isOnTerminal();
/// Plays at the console's own speed until the player presses q, Escape or Ctrl-C, the game fails or the run is stopped.
/// The last line that the game has printed shows under the screen, and the console's host gets them all afterwards.
void playInTerminal(GameMonitor& game, const RunOptions& options);

} // namespace nzc::runtime::click4
