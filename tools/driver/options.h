// The options that belong to no target, and what they do to a job. The command line and the IDE both offer them.
#pragma once

#include "tools/driver/samples.h"

namespace nzc::driver {

const std::vector<backends::Setting>& generalOptions();
llvm::Error checkValue(const backends::Setting& option, llvm::StringRef value);

/// The job's target must be set.
llvm::Error applyOptions(Job& job, const runtime::Settings& options);
/// How a run is limited and judged.
Rules rulesFor(const runtime::Settings& options);

} // namespace nzc::driver
