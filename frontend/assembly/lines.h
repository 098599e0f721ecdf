// What the assembly languages share: lines of words.
#pragma once

#include "frontend/frontend.h"

namespace nzc::frontend {

struct Line {
  unsigned number;
  std::vector<llvm::StringRef> words; ///< Parts of the source that `diagnostics` keeps. Never empty.
};

/// A word ends at a space, a comma or a comment, except between double quotes.
std::vector<Line> parseLines(const Source& source, llvm::StringRef commentStart, Diagnostics& diagnostics);

/// Nazuki assembly, in `.nzasm` files.
ir::Module lowerNazukiAssembly(const Source& source, Diagnostics& diagnostics);

} // namespace nzc::frontend
