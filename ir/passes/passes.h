// The optimiser. Every pass keeps what the program prints, the first error that it raises included.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

enum class Goal {
  Speed,
  Size,      ///< No pass trades bytes for time.
  Debugging, ///< The user's functions and variables stay as they were written.
};

/// Runs the passes below until they have little left to gain. `afterEachPass` is for tests.
void optimize(Module& module, Goal goal, llvm::function_ref<void(const Module&)> afterEachPass = {});
/// Lets go of the allocator if no recursion will need a stack from it, so that it can be inlined or removed.
void releaseAllocator(Module& module);
/// The lighter round that follows when operations were replaced by calls to routines.
void optimizeExpansions(Module& module, Goal goal);

/// Narrows `Expr::range` everywhere, proves the checks that cannot fail, and cuts off code that cannot run.
void inferRanges(Module& module);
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
