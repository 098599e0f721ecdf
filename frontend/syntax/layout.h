// Python's line structure, settled before the grammar runs.
#pragma once

#include "ir/source/diagnostics.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::frontend {

inline constexpr unsigned deepestNesting = 100;

struct Layout {
  /// The source, byte for byte, with spaces for comments, tabs and every line end that does not end a statement.
  std::string text;
  /// How many blocks are open at each offset where a logical line starts.
  llvm::DenseMap<size_t, unsigned> depths;
};

std::optional<Layout> analyseLayout(llvm::StringRef source, Diagnostics& diagnostics);

/// The length of the string literal whose opening quote starts `text`, or 0 if it is not closed.
size_t lengthOfQuoted(llvm::StringRef text);

} // namespace nzc::frontend
