// One run of a cartridge, as the command line describes it.
#pragma once

#include "runtime/click4/console.h"

#include <llvm/Support/Error.h>

namespace nzc::runtime::click4 {

/// Honours the settings `ticks`, `keys`, `screenshot`, `gif`, `wav` and `trace`. `image` is as `Console` takes it.
llvm::Expected<Outcome> runSession(llvm::ArrayRef<uint8_t> image, Streams& streams, const RunOptions& options);

} // namespace nzc::runtime::click4
