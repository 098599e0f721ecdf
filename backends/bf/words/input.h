// Reading bytes and numbers. Both start and end at rest, and `target` is empty before.
#pragma once

#include "backends/bf/words/words.h"

namespace nzc::bf {

/// The end of the input reads as 0.
void readByte(Words& bf, Lane target);

/// Header cells that are 0 before, and that `readInteger` may set to 1.
struct ReadFlags {
  Cell found, lineEnded, inputEnded;
};
/// `reject` runs at the base if the text is no number, and must stop the program.
void readInteger(Words& bf, Lane target, ReadFlags flags, Code reject);

} // namespace nzc::bf
