// Reading bytes and numbers. Both start and end at rest, and `target` is empty before.
#pragma once

#include "backends/bf/bits/words.h"
#include "backends/bf/control/integer_reader.h"

namespace nzc::bf::bits {

/// The end of the input reads as 0.
void readByte(Words& bf, Lane target);

/// `reject` runs at the base if the text is no number, and must stop the program.
void readInteger(Words& bf, Lane target, ReadFlags flags, Code reject);

} // namespace nzc::bf::bits
