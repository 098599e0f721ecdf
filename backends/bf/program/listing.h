// The text of `--emit=asm`.
#pragma once

#include "backends/backend.h"
#include "backends/bf/control/machine.h"

namespace nzc::bf {

/// The code under a heading for each of its marks. It is still Brainfuck, as those use none of the eight commands.
std::string listingOf(const backends::Artifact& artifact, const TapeLayout& layout, const Blueprint& blueprint);

} // namespace nzc::bf
