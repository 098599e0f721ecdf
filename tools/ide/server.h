#pragma once

#include <llvm/Support/Error.h>

#include <vector>

namespace nzc::ide {

/// Serves the page on loopback until the process is stopped. `path` is the file to edit, or empty. That file may
/// import from the folders.
llvm::Expected<int> serve(const std::string& path, const std::vector<std::string>& importFolders, bool opensBrowser);

} // namespace nzc::ide
