#include "backends/registry.h"

#define TARGET(name)                                                                                                   \
  namespace nzc::name {                                                                                                \
  const backends::Backend& backend();                                                                                  \
  }
#include "backends/targets.def"

namespace nzc::backends {

llvm::ArrayRef<const Backend*> allBackends() {
  static const std::vector<const Backend*> all{
#define TARGET(name) &name::backend(),
#include "backends/targets.def"
  };
  return all;
}

const Backend* findBackend(llvm::StringRef name) {
  for (const Backend* backend : allBackends())
    if (backend->description().name == name || (!name.empty() && backend->description().shortName == name))
      return backend;
  return nullptr;
}

static const Backend* findByExtension(llvm::StringRef path, std::vector<llvm::StringRef> Description::*extensions) {
  for (const Backend* backend : allBackends())
    for (llvm::StringRef extension : backend->description().*extensions)
      if (path.endswith_insensitive(extension))
        return backend;
  return nullptr;
}

const Backend* backendForFile(llvm::StringRef path) { return findByExtension(path, &Description::extensions); }
const Backend* backendForAssembly(llvm::StringRef path) {
  return findByExtension(path, &Description::assemblyExtensions);
}

} // namespace nzc::backends
