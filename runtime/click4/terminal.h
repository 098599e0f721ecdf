#pragma once

#include "runtime/click4/console.h"

namespace nzc::runtime::click4 {

bool isOnTerminal();
/// Plays at the console's own speed until the player presses q, Escape or Ctrl-C.
void playInTerminal(Console& console);

} // namespace nzc::runtime::click4
