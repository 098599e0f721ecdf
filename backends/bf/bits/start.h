// From an empty tape to a machine at rest.
#pragma once

#include "backends/bf/bits/cells.h"

namespace nzc::bf::bits {

/// Before: the origin is the tape's first cell.
/// After: it is at the base, with room on its left for all that lies there. Every cell is still 0.
void goToBase(Cells& bf, bool wantsSmallest);

/// Before: the origin is at the base, and the machine is all zeros.
/// After: at rest, with `running` set.
void layRail(Cells& bf, bool wantsSmallest);

/// From the first cell of the tape to the end of the machine, as far as an overflow can reach.
int cellsOfMachine(const Cells& bf);

} // namespace nzc::bf::bits
