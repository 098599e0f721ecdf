// The one file that the IDE may write: the FILE of `nzc ide FILE`.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <mutex>

namespace nzc::ide {

class UserFile {
public:
  struct Saving {
    bool isSaved;
    std::string version; ///< Of what is on disk now.
  };

  explicit UserFile(std::string path) : path(std::move(path)) {}

  /// A file that is not there yet is empty.
  llvm::Expected<std::string> read() const;
  /// Does nothing unless the file still has that version.
  llvm::Expected<Saving> save(llvm::StringRef text, llvm::StringRef version);
  static std::string versionOf(llvm::StringRef contents);

  const std::string path; ///< Empty if there is none.

private:
  std::mutex busy;
};

bool isUtf8(llvm::StringRef bytes);

} // namespace nzc::ide
