// Which lines of the source a run spends its work on. That of the library and the memory goes to the line that asked.
#pragma once

#include "tools/driver/source_lines.h"

namespace nzc::driver {

struct Profile {
  struct Line : SourceLine {
    uint64_t work = 0;
    size_t size = 0; ///< Of its own code.
  };

  std::vector<Line> lines;   ///< By file and number.
  uint64_t workOfTokens = 0; ///< Whose lines are not known.
  size_t size = 0;           ///< Of the program.
};

class Profiler {
public:
  /// The job must have been through `lowerOnce`.
  Profiler(const Job& job, const backends::Artifact& artifact);

  /// Of the run so far, whether or not it ended well.
  Profile profile() const;

private:
  std::vector<runtime::Meter::Zone> findZones(const Job& job, const backends::Artifact& artifact);

  Profile blank;

public:
  runtime::Meter meter; ///< For the `RunOptions` of one run.
};

std::string formatProfile(const Profile& profile);

} // namespace nzc::driver
