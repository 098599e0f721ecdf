// From an empty tape to a machine at rest.
#pragma once

#include "backends/bf/bits/cells.h"

namespace nzc::bf::bits {

/// Before: the origin is the tape's first cell.
/// After: it is at the base, with room on its left for all that lies there. Every cell is still 0.
void goToBase(Cells& bf);

/// Before: the origin is at the base, and the machine is all zeros.
/// After: at rest, with `running` set.
void layRail(Cells& bf);

} // namespace nzc::bf::bits
