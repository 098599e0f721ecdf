// Memory for a program that only makes passes over text: byte n lies in plane n, in two lanes of its own, and the whole
// machine moves from plane to plane. A step to the next byte then costs the same however long the text is.
#pragma once

#include "backends/bf/words/words.h"

namespace nzc::bf {

inline constexpr unsigned walkingLanes = 2;
inline constexpr int64_t walkingBytes = 1 << 24;

void writeWalkingData(Words& bf, llvm::ArrayRef<int64_t> data);
/// `direction` is 1 or -1.
void stepMachine(Words& bf, int direction);
/// These work on the byte in the base plane. `putByte` uses its word up.
void takeByte(Words& bf, Lane target);
void putByte(Words& bf, Lane byte);

} // namespace nzc::bf
