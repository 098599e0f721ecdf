// What the page can ask for. page/src/api.ts has the shape of each request and reply.
#pragma once

#include "tools/ide/debugger.h"

#include <mutex>

namespace nzc::ide {

class Workspace {
public:
  explicit Workspace(std::string path) : path(std::move(path)) {}

  /// May be called from several threads.
  llvm::Expected<Json> perform(llvm::StringRef command, const Json& request);

private:
  llvm::Expected<Json> open() const;
  llvm::Expected<Json> save(const Json& request) const;
  /// A file that is not there yet is empty.
  llvm::Expected<std::string> readFile() const;

  std::string path;
  std::mutex busy;
  std::unique_ptr<Debugger> debugger;
};

} // namespace nzc::ide
