#pragma once

#include "backends/backend.h"

namespace nzc::backends {

llvm::ArrayRef<const Backend*> allBackends();
const Backend* findBackend(llvm::StringRef name);
/// The target whose programs have this file's extension.
const Backend* backendForFile(llvm::StringRef path);
/// The target whose assembly has this file's extension.
const Backend* backendForAssembly(llvm::StringRef path);

} // namespace nzc::backends
