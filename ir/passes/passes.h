// The optimiser. Every pass keeps what the program prints, the first error that it raises included.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

enum class Goal {
  Speed,
  Size,      ///< No pass trades bytes for time.
  Debugging, ///< The user's functions and variables stay as they were written.
};

/// Passes that are right for every target, and pay on some.
struct OptionalPasses {
  bool placesObjects = false, foldsConstantGlobals = false, foldsConstantWords = false, mergesTests = false;
};

/// Runs the passes below until they have little left to gain.
void optimize(Module& module, Goal goal, OptionalPasses optional = {});
/// One round of those optional passes that work on an optimised module. `optimize` must follow.
void runOptionalFolds(Module& module, OptionalPasses optional);
/// Lets go of the allocator if no recursion will need a stack from it, so that it can be inlined or removed.
void releaseAllocator(Module& module);
/// The lighter round that follows when operations were replaced by calls to routines.
void optimizeExpansions(Module& module, Goal goal);

/// Gives each small object that is made at most once a fixed place in the data.
void placeObjects(Module& module);
/// Makes plain calls of the allocations, which the other passes may then change.
void forgetAllocations(Function& function);
/// A global that is set to a constant once, before anything is called or reads it, is that constant.
void foldConstantGlobals(Module& module);
/// A word that only one constant is ever stored in is that constant, as is where a list of fixed length has its items.
void foldConstantWords(Module& module);
/// Makes one tree of the branch that `a and b` is as a value.
void mergeTests(Function& function);
/// Removes device operations that only read, where nothing needs what they give.
void removeUnusedReadings(Module& module);
/// Narrows `Expr::range` everywhere, proves the checks that cannot fail, and cuts off code that cannot run.
void inferRanges(Module& module);
/// Where a function that stands for an operation is called often, tests for short operands and does it in place.
void addShortPaths(Module& module, Goal goal);
/// Folds constants and algebraic identities, and turns multiplication and division by powers of two into shifts.
void foldExpressions(Module& module);
/// Removes unreachable statements, needless breaks and empty structures.
void simplifyControl(Function& function);
/// For use after `insertForgets`, when even a test that decides nothing may be where a value ends.
void simplifyControlKeepingTests(Function& function);
/// Replaces copies by their source, and a load or division by the local that already holds it.
void reuseValues(Module& module);
/// Computes what a loop loads again and again in its first round only.
void cacheLoopInvariants(Module& module);
/// Turns the test `i < n` of a loop that counts up by one into `i != n`.
void countByEquality(Module& module);
/// Gets `i * k` and `i * i` in such a loop from their values in the round before.
void multiplyByAdding(Module& module);
/// Moves an assignment into the only expression that reads it.
void buildTrees(Function& function);
void inlineCalls(Module& module, Goal goal, bool smallOnly);
/// Makes one function of those with the same code.
void mergeFunctions(Module& module);
/// Puts every load and store in `anyRegion`, after which more functions are the same. Ranges already found stay.
void forgetRegions(Module& module);
void removeUnusedFunctions(Module& module);
/// Removes parameters that a function never reads and results that no caller reads.
void trimSignatures(Module& module);
/// Removes globals and regions that are never read, and makes locals of the globals that only the entry uses.
void trimGlobals(Module& module);
/// Numbers the locals and labels without gaps.
void compactLocals(Function& function);

} // namespace nzc::ir
