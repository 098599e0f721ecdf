// The names that CPython 3.11 has, whether nz has them or not. They tell what nz lacks from what is a mistake.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace nzc::frontend {

bool isPythonBuiltin(llvm::StringRef name);
/// Whether it is in the standard library, or is a package that judges have. The name may be dotted.
bool isPythonModule(llvm::StringRef name);
/// The public names of a module that nz has too.
llvm::SmallVector<llvm::StringRef> pythonNamesOf(llvm::StringRef module);

/// Why nz has no module or function of this name, and what to do instead.
llvm::StringRef adviceFor(llvm::StringRef name);

} // namespace nzc::frontend
