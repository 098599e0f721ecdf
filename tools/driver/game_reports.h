// Where the room and the time of a game go, line by line. The job must have been through `lowerOnce`.
#pragma once

#include "tools/driver/source_lines.h"

namespace nzc::driver {

struct LineCost : SourceLine {
  uint64_t cost;
};

/// The size of each line's own code, the dearest first.
std::vector<LineCost> costsOfLines(const Job& job, const backends::Artifact& artifact);
/// The ticks that each line takes in an average late update, the dearest first.
std::vector<LineCost> costsOfLateLines(const Job& job, const runtime::GameReport& report);

/// A table of the dearest lines, and then the artifact's notes.
std::string formatCosts(const Job& job, const backends::Artifact& artifact, size_t mostLines = SIZE_MAX);
/// How many updates were late, and the lines that made them so.
std::string formatLateness(const Job& job, const runtime::GameReport& report);

} // namespace nzc::driver
