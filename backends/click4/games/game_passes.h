// Changes to the IR that pay only in a game. The usual passes must follow them.
#pragma once

#include "ir/module.h"

namespace nzc::click4 {

/// A global that is set to a constant once, before anything is called or reads it, is that constant. Pictures are such
/// globals, once they have their places.
void foldConstantGlobals(ir::Module& module);
/// A word that only one constant is ever stored in is that constant, as is where a list of fixed length has its items.
void foldConstantWords(ir::Module& module);
/// `a and b` as a value is a branch that sets a flag. As one tree, it needs no flag where it is a condition.
void mergeTests(ir::Function& function);

} // namespace nzc::click4
