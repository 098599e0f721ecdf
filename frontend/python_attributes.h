// The attributes of CPython 3.11's classes. To use one that those lack is Python's own error, which a program may
// catch; to use one that only nz lacks is refused.
#pragma once

#include "frontend/types.h"

namespace nzc::frontend {

/// Whether CPython finds such an attribute on a value of the class, beyond those that the program gives it. Nothing if
/// that is not known.
std::optional<bool> hasInPython(const Class& owner, llvm::StringRef name);
inline bool lacksInPython(const Class& owner, llvm::StringRef name) { return hasInPython(owner, name) == false; }
/// Whether CPython lets no program add an attribute to a value of the class, or assign one that it has.
bool isSealedInPython(const Class& owner);

} // namespace nzc::frontend
