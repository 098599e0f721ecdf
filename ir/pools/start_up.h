// Makes objects while compiling, so that their words become tables and the code that made them goes.
#pragma once

#include "ir/pools/evaluator.h"

namespace nzc::ir {

/// For each pool, the one that hands out its slots. See `pairListsWithArrays`.
using Families = std::map<unsigned, unsigned>;

/// A list and its array are made together, so they can have the same slot, and the list need not say where its items
/// are. The `make` markers then name the family.
Families pairListsWithArrays(Module& module);

/// Runs what it can of the top level of the program. The `lonePools` never have two objects at a time.
/// Then makes once, and for good, each object of constants that no code changes. Those leave `lonePools`.
StaticObjects makeStaticObjects(Module& module, const Families& families, std::set<unsigned>& lonePools);

inline unsigned familyOf(const Families& families, unsigned pool) {
  auto found = families.find(pool);
  return found == families.end() ? pool : found->second;
}

} // namespace nzc::ir
