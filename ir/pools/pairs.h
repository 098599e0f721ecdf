#pragma once

#include "ir/module.h"

#include <set>

namespace nzc::ir {

/// A list and its array are made together, so they can have the same slot, and the list need not say where its items
/// are. The pool of such arrays becomes part of that of their owners.
void pairListsWithArrays(Module& module, const std::set<unsigned>& arrayPools);

} // namespace nzc::ir
