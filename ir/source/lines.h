// What the assembly languages share: lines of words.
#pragma once

#include "ir/source/diagnostics.h"

namespace nzc {

struct Line {
  unsigned number;
  std::vector<llvm::StringRef> words; ///< Parts of the source that `diagnostics` keeps. Never empty.
};

/// A word ends at a space, a comma or a comment, except between double quotes.
std::vector<Line> parseLines(const Source& source, llvm::StringRef commentStart, Diagnostics& diagnostics);

} // namespace nzc
