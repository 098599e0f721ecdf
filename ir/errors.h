// The errors that arise after the front end.
#pragma once

#include "ir/module.h"
#include "ir/source/diagnostics.h"

#include <llvm/Support/Error.h>

namespace nzc {

inline llvm::Error failure(const llvm::Twine& message) {
  return llvm::make_error<llvm::StringError>(message, llvm::inconvertibleErrorCode());
}

/// A `SourceErrors` for a file that is run as it is, whose lines may be too long to quote. `position` counts bytes.
llvm::Error failureAt(llvm::StringRef name, llvm::StringRef text, size_t position, const llvm::Twine& message);

namespace ir {

Report reportAt(const Module& module, Place place, Severity severity, const llvm::Twine& message,
                const llvm::Twine& advice = "");
/// Something in the user's program that a target cannot do, as a `SourceErrors`. With no line, it is the program as a
/// whole.
llvm::Error errorAt(const Module& module, Place place, const llvm::Twine& message, const llvm::Twine& advice = "");

} // namespace ir
} // namespace nzc
