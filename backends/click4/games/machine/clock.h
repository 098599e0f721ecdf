// The console has no clock, so a game that calls `frame` counts its own time.
//
// The compiler knows the longest that the code can have taken since the last frame, less what has been charged. Where
// ways meet that must be one number, so the longer way charges the difference: it counts a register down, once for each
// unit. `frame` waits for what is left of both. Every error makes an update shorter, never longer.
#pragma once

#include "backends/click4/games/nibbles/program.h"

namespace nzc::click4::nibbles {

/// For the first block of a loop whose rounds are far shorter than a unit, how many of them make one.
using ShortLoops = std::map<BlockId, unsigned>;

enum class Precision : uint8_t {
  Fine,
  Coarse, ///< Fewer charges take less room, and leave some updates shorter.
};

/// Adds the charges to machine code in that order, and gives the loops that would do well to count their rounds.
ShortLoops keepTime(Program& program, std::vector<BlockId>& order, Precision precision);
/// Makes them count, before their variables have homes.
void countRounds(Program& program, const ShortLoops& loops);

} // namespace nzc::click4::nibbles
