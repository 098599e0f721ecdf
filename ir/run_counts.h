// Guesses at how often code runs.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Unless a caller knows better, every loop and every recursion counts as this many rounds.
inline constexpr double roundsPerLoop = 8;
/// Gives the rounds of a loop that is reached so many times.
using Rounds = llvm::function_ref<double(const Stmt& loop, double runs)>;

/// For a program with a large input: code that runs once for each item of it counts as this many runs.
inline constexpr double runsForEachItem = 10'000;
/// A loop goes over such an input unless its counter is known to stop sooner, or a loop around it does so already.
double roundsOnLargeInput(const Stmt& loop, double runs);

/// Calls of each function for one run of the program.
std::vector<double> estimateCalls(const Module& module, Rounds rounds = {});
/// Visits each statement with the number of times that it runs for `runs` runs of `body`.
void forEachStmtWithRuns(llvm::ArrayRef<Stmt> body, double runs, llvm::function_ref<void(const Stmt&, double)> visit,
                         Rounds rounds = {});
/// Whether a large input is likely to make the program use much memory.
bool fillsMemory(const Module& module);

} // namespace nzc::ir
