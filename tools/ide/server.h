#pragma once

#include <llvm/Support/Error.h>

namespace nzc::ide {

/// Serves the page on loopback until the process is stopped. `path` is the file to edit, or empty.
llvm::Expected<int> serve(const std::string& path, bool opensBrowser);

} // namespace nzc::ide
