// Passes for a module whose regions have addresses of their own. All assume that ranges were inferred.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Gives each word of a region a global, if all its addresses are constants. False if there is no such region.
bool replaceWordsByGlobals(Module& module);
/// Drops the words of tables that no load can reach, makes one of equal constant tables, and replaces a constant table
/// whose words follow their addresses by a sum.
void trimTables(Module& module);
/// Looks up an expression, or a few statements, of one narrow value in a new constant table, where that is smaller.
void tabulate(Module& module);

/// How the code uses one region.
struct RegionUse {
  Range loaded = Range::none(), stored = Range::none(); ///< Addresses.
  unsigned loads = 0;
  bool hasVaryingAddress = false;

  bool isConstant() const { return stored.isEmpty(); }
};

std::vector<RegionUse> findRegionUses(const Module& module);

} // namespace nzc::ir
