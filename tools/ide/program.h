// What the page's text and options become, ready to run in any of the IDE's ways.
#pragma once

#include "tools/driver/driver.h"

#include <mutex>

namespace nzc::ide {

/// All that a build depends on, but for the files that it reads.
struct Recipe {
  Source source; ///< Of a finished program, its bytes.
  std::string target;
  std::map<std::string, std::string> options;
  bool hasNeighbours; ///< It is the user's file, and may read those beside it.

  auto fields() const { return std::tie(source.name, source.text, target, options, hasNeighbours); }
};

struct Program {
  driver::Job job; ///< Of a finished program, the text is its listing, and the artifact's marks are the lines of that.
  driver::Executable executable;
  bool isGame = false; ///< It is played, at the console's speed.

  bool fits() const { return executable.isFinished || executable.judged().size <= driver::sizeLimit(job); }
  bool canRun() const { return fits() || executable.artifact.canRunHere(); }
  /// Whether it is in a language whose lines and variables the debugger knows.
  bool isPython() const;
};

/// Those of the command line that mean something in the IDE.
std::vector<backends::Setting> offeredOptions(const backends::Backend& backend);
/// What the editor shows of a finished program.
llvm::Expected<std::string> listingOf(const Source& finished);

/// Keeps the last few builds, so that a run need not wait for one. May be called from several threads.
class Builder {
public:
  explicit Builder(FileReader readBeside) : readBeside(std::move(readBeside)) {}

  /// Only as far as the IR, so that errors come sooner than the size does.
  llvm::Error check(const Recipe& recipe) const;
  /// The result may be too large.
  llvm::Expected<std::shared_ptr<const Program>> build(const Recipe& recipe);

private:
  /// What a build found under each name that it asked for.
  using Readings = std::map<std::string, std::optional<std::string>>;

  struct Kept {
    Recipe recipe;
    Readings readings;
    std::shared_ptr<const Program> program;
  };

  std::shared_ptr<const Program> findKept(const Recipe& recipe);

  FileReader readBeside;
  std::mutex busy;
  std::deque<Kept> kept; ///< The newest first.
};

} // namespace nzc::ide
