// The words between the data and the heap, where variables go when a target runs out of places for them.
#pragma once

#include "ir/run_counts.h"

namespace nzc::ir {

/// Moves globals, the least used first, to reserved memory until only `kept` are left, and none that is likely
/// to have fewer uses than `leastUses`.
void moveGlobalsToMemory(Module& module, unsigned kept, double leastUses = 0, Rounds rounds = {});

/// Once no more memory will be reserved, turns `HeapStart` into a constant and folds what that allows.
void fixHeapStart(Module& module);

/// Makes the collector's roots include the reserved memory.
void addReservedWordsToRoots(Module& module);

/// For a machine whose variables are the words from the end of the heap up to `end`: turns the roots into loads.
void findRootsInMemory(Module& module, int64_t end);

/// Moves long-lived locals, the least used first, to reserved memory until at most `kept` are live at once.
void moveLocalsToMemory(Module& module, Function& function, unsigned kept);

} // namespace nzc::ir
