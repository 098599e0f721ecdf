// Passes for a small program on a machine where each digit of each operation costs code.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Runs the passes below, those of tables.h, `refineRanges` and the optimiser, until that gains nothing. The pools of
/// the module must have been laid out.
void narrow(Module& module);
/// What follows the last `narrow`, as range analysis could not see through it and the optimiser would undo it.
void finishNarrowing(Module& module);
/// The optimiser, with those of the passes below that help range analysis and need no tables.
void straighten(Module& module);

/// Gives a local of its own to each set of assignments that reach the same reads.
void splitLocals(Function& function);
/// Makes one local of two where one is only read to be copied to the other.
void coalesceTemporaries(Function& function);
/// The same for any two that take as many digits. The optimiser would undo it.
void coalesceCopies(Function& function);
/// Where a branch sets a local to a constant that the next statement tests, goes straight to the outcome.
void threadJumps(Function& function, bool leavesLoops);
/// Makes one of two locals that count the rounds of a loop alike, as in `enumerate` and in a comprehension.
void mergeCounters(Function& function);
/// Joins the constants of nested masks and sums, and turns an index that counts from the end into a sum.
void foldConstantChains(Function& function);
/// Makes one test of the low digits of `0 <= x < n` and of `abs(x) < n`.
void maskRangeTests(Module& module);
/// Gives small numbers to the constants that are only copied and compared, where they then take fewer digits.
void numberSymbols(Module& module);
/// Keeps only the remainder of a counter of which only remainders are used. It then never overflows.
void wrapCounters(Module& module);

} // namespace nzc::ir
