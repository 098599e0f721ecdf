// Lets the IR interpreter run a module whose pools are laid out, and hold the passes to what they claim.
#pragma once

#include "ir/module.h"

namespace nzc::testing {

/// Gives the same program with one memory. It stops with a line that starts with `broken` if a value is outside its
/// range, or if a word or local that was never written is used for more than a copy.
ir::Module withChecksAndOneMemory(ir::Module module);

} // namespace nzc::testing
