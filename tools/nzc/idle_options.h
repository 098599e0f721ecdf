#pragma once

#include "tools/nzc/command_line.h"

namespace nzc::cli {

/// Fails, saying why, if an option would have no effect on the rest of the command line.
llvm::Error refuseIdleOptions(const CommandLine& line);

} // namespace nzc::cli
