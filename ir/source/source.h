// A file of the user's, as the front end and the assemblers both take it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <functional>
#include <optional>
#include <string>

namespace nzc {

struct Source {
  std::string name, text;
};

/// Reads a file that the program names, such as `helper.nz`, from beside the program.
using FileReader = std::function<std::optional<Source>(llvm::StringRef)>;

} // namespace nzc
