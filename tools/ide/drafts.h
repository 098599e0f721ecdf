// What each tab is working on, kept on disk so that it outlives the tab, the port and this process.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace nzc::ide {

struct Draft {
  std::string id;
  std::string contents; ///< Only the page knows their form.
  bool isElsewhere;     ///< Another nzc that is still running wrote it.
};

class Drafts {
public:
  /// Those for the file at `path`, or for no file if that is empty. They are in `$XDG_STATE_HOME/nzc/drafts`.
  explicit Drafts(llvm::StringRef path);

  std::vector<Draft> list() const;
  llvm::Error keep(llvm::StringRef id, llvm::StringRef contents) const;
  llvm::Error discard(llvm::StringRef id) const;

private:
  llvm::Expected<std::string> pathOf(llvm::StringRef id) const;

  std::string folder; ///< Empty if the user has no home.
};

} // namespace nzc::ide
