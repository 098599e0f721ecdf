// Failures that are not about the text of a source; frontend/diagnostics.h has those.
#pragma once

#include "ir/module.h"

#include <llvm/Support/Error.h>

namespace nzc {

inline llvm::Error failure(const llvm::Twine& message) {
  return llvm::make_error<llvm::StringError>(message, llvm::inconvertibleErrorCode());
}

namespace ir {

/// Something on a line of the user's program that a target cannot do.
struct PlacedError : llvm::ErrorInfo<PlacedError, llvm::StringError> {
  PlacedError(const Module& module, Place place, const llvm::Twine& message)
      : ErrorInfo(module.files[place.file] + (place.line ? ":" + std::to_string(place.line) : "") +
                      ": error: " + message,
                  llvm::inconvertibleErrorCode()),
        place(place) {}

  static inline char ID;
  Place place;
};

inline llvm::Error errorAt(const Module& module, Place place, const llvm::Twine& message) {
  return llvm::make_error<PlacedError>(module, place, message);
}

} // namespace ir
} // namespace nzc
