#pragma once

#include "backends/click4/games/nibbles/program.h"

namespace nzc::click4::nibbles {

/// Runs the passes below until they have little left to gain.
void optimize(Program& program);

// Each of these says whether it changed anything. The first two serve machine code too.
/// Removes what has no effect.
bool removeDeadCode(Program& program);
/// Goes straight past empty blocks, and joins blocks that always follow each other.
bool simplifyFlow(Program& program);
/// Follows what each variable can hold, and drops the instructions and the tests that this settles.
bool narrowValues(Program& program);
/// Uses the source of a copy, and a result that is there already.
bool reuseResults(Program& program);

} // namespace nzc::click4::nibbles
