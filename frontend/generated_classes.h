// `@dataclass`, `NamedTuple` and `namedtuple` become plain classes, whose methods are written out as CPython writes
// them.
#pragma once

#include "frontend/syntax/tree.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace nzc::frontend {

/// Takes a file before `desugar`. What it cannot expand stays as it is, and is refused where it is used. `isPythons`
/// tells whether a module is the standard one.
void generateClasses(Node& file, llvm::function_ref<bool(llvm::StringRef)> isPythons);

namespace generated {
// The `value` of a `Class` node, and of a `Def`.
inline constexpr llvm::StringLiteral frozenMark = "frozen", namedTupleMark = "namedtuple", methodMark = "generated";
/// The function in a named tuple's class that makes a plain tuple of the arguments.
inline constexpr llvm::StringLiteral tupleMaker = ".make";
/// Starts what follows the name of a class in its variable, if the user's code has no variable for it.
inline constexpr llvm::StringLiteral hiddenSuffix = ".";
} // namespace generated

} // namespace nzc::frontend
