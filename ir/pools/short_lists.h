#pragma once

#include "ir/module.h"

#include <set>

namespace nzc::ir {

/// A list such as `[x, y]` is often an object in all but name. Where every index into a pool is a small constant, or is
/// once its short loops are unrolled, gives each item regions of its own, as a field has. Assumes that ranges were
/// refined, and leaves alone the pools that have tables.
void splitShortLists(Module& module, const std::set<Region>& itemRegions);

} // namespace nzc::ir
