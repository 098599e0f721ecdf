// One run of a cartridge, as the command line describes it.
#pragma once

#include "runtime/click4/console.h"

#include <llvm/Support/Error.h>

namespace nzc::runtime::click4 {

/// These keys are held for so many ticks.
struct KeyStep {
  uint8_t keys;
  uint64_t ticks;
};

/// Reads `right:30 none:5 up+left`: keys, and the updates (thirtieths of a second) to hold them, 1 if not given.
llvm::Expected<std::vector<KeyStep>> parseKeyScript(llvm::StringRef script);

/// Honours the settings `ticks`, `keys`, `screenshot`, `gif` and `wav`.
llvm::Expected<Outcome> runSession(const Nibbles& cartridge, Streams& streams, const RunOptions& options);

} // namespace nzc::runtime::click4
