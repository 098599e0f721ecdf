// Makes objects while compiling, so that their words become tables and the code that made them goes.
#pragma once

#include "ir/pools/evaluator.h"

namespace nzc::ir {

/// Makes once, and for good, each object of constants that no code changes. No object may have a slot yet.
void makeConstantObjects(Module& module, StaticObjects& objects);
/// Runs what it can of the top level of the program, but for the statements that store to those regions.
void runTopLevel(Module& module, StaticObjects& objects, llvm::ArrayRef<Region> leftToCode);

} // namespace nzc::ir
