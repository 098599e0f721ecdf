// A short program that only prints a text.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace nzc::bf {

/// The head ends on a cell that is 0.
std::string printingProgram(llvm::StringRef text);

} // namespace nzc::bf
