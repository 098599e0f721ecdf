// Lets the IR interpreter run a module whose pools are laid out, and hold the passes to what they claim.
#pragma once

#include "tools/driver/driver.h"

namespace nzc::testing {

/// As the driver does for a game, but for any program.
llvm::Expected<ir::Module> lowerWithPools(driver::Job job);
/// Lays out the pools and narrows the module. Nothing if it needs a heap, or is far larger than a game.
std::optional<ir::Module> withTables(ir::Module module);

/// Gives the same program with one memory. It stops with a line that starts with `broken` if a value is outside its
/// range, or if a word or local that was never written is used for more than a copy.
ir::Module withChecksAndOneMemory(ir::Module module);

} // namespace nzc::testing
