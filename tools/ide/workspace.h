// What the page can ask for. page/src/api.ts has the shape of each request and reply.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <vector>

namespace nzc::ide {

class Workspace {
public:
  /// `path` is the user's file, or empty.
  Workspace(const std::string& path, const std::vector<std::string>& importFolders);
  ~Workspace();

  struct Reply {
    bool isRefusal;
    std::string json;
  };

  /// May be called from several threads.
  Reply perform(llvm::StringRef command, llvm::StringRef json);

private:
  class Commands;
  std::unique_ptr<Commands> commands;
};

} // namespace nzc::ide
