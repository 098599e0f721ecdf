// Tells the author which values are wide, and what a game has given up so as to fit.
#pragma once

#include "backends/click4/games/prepare.h"
#include "backends/click4/tokens/token_program.h"

namespace nzc::click4 {

/// Fills in the warning and the notes.
void explain(Compiled& compiled, const Game& game, Bounds bounds);

} // namespace nzc::click4
