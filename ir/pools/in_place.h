#pragma once

#include "ir/pools/shape.h"

#include <set>

namespace nzc::ir {

/// In `shots = [shot for shot in shots if ...]`, gives the new list the slot of the old one, if nothing else holds
/// that.
void filterInPlace(Module& module, const PoolShapes& shapes, const std::set<Region>& itemRegions);

} // namespace nzc::ir
