#pragma once

#include "ir/pools/shape.h"

namespace nzc::ir {

/// Hands out slots in order, and from the first again wherever no object of the pool is in use. Replaces the `make`
/// markers of each pool for which range analysis finds that a few slots will do so. Most then become constants.
/// False if there was no such pool.
bool countOutSlots(Module& module, PoolShapes& shapes);

} // namespace nzc::ir
