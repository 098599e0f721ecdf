#pragma once

#include "frontend/syntax/tree.h"

#include <set>

namespace nzc::frontend {

/// The names in a file, after `desugar`, that read the only reference to a list for the last time, as the second `a`
/// does in `a = sorted(a)`. Such a list is as good as new, and may be changed in place.
std::set<const Node*> findLastUsesOfLists(const Node& file);

} // namespace nzc::frontend
