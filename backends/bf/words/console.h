// Numbers and bytes in and out.
#pragma once

#include "backends/bf/words/words.h"

namespace nzc::bf {

/// The word is used up; `digits` is an empty lane.
void writeInteger(Words& bf, Word number, Lane digits);
void readByte(Words& bf, Lane target);

/// Zero cells for `readInteger` to set.
struct ReadFlags {
  Cell found, lineEnded, inputEnded;
};
/// `reject` must stop the program.
void readInteger(Words& bf, Lane target, ReadFlags flags, Code reject);

} // namespace nzc::bf
