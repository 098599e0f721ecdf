// Failures of a single line of text. The errors in a source, with their excerpts, are in ir/source/diagnostics.h.
#pragma once

#include "ir/module.h"

#include <llvm/Support/Error.h>

namespace nzc {

inline llvm::Error failure(const llvm::Twine& message) {
  return llvm::make_error<llvm::StringError>(message, llvm::inconvertibleErrorCode());
}

/// For a file that is run as it is. `position` counts bytes.
inline llvm::Error failureAt(llvm::StringRef name, llvm::StringRef text, size_t position, const llvm::Twine& message) {
  llvm::StringRef before = text.take_front(position);
  return failure(name + ":" + llvm::Twine(before.count('\n') + 1) + ":" +
                 llvm::Twine(before.size() - before.rfind('\n')) + ": error: " + message);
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
