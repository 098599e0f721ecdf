#pragma once

#include "backends/click4/games/lowering/placement.h"

namespace nzc::click4::nibbles {

/// What runs first: it builds the tables, clears the first square of cells and any others that need it, and paints the
/// patches. It counts on the registers' starting at 0, and leaves the clock's so.
void emitStartUp(Assembler& code, const Game& game, const Placement& placement);

} // namespace nzc::click4::nibbles
