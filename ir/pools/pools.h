// Memory for a machine that pays for each digit of an address. Each site has a pool of slots, an object is the number
// of its slot, and each word of its fields or items is a region, with just the addresses that the pool needs.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Replaces the markers of an optimised module with pools, and fills in its tables. A list that may grow without a
/// bound raises MemoryError beyond `mostItems`, and so does a pool beyond about as many objects in use, or four times
/// as many items. False if the program needs a heap after all, or has functions that call each other; the module is
/// then of no use.
bool layOutPools(Module& module, int64_t mostItems);

} // namespace nzc::ir
