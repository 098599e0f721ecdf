// Memory for a program that only makes passes over text: byte n lies in plane n, in two lanes of its own, and the whole
// machine moves from plane to plane. A step to the next byte then costs the same however long the text is.
//
// The *current* byte is the one in the base plane. Each routine starts and ends at rest.
#pragma once

#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

/// For the high nibble and the low one, which are stored as they are.
inline constexpr unsigned walkingLanes = 2;
inline constexpr int64_t walkingBytes = 1 << 24;

/// Before: the memory is all zeros, and byte 0 is current. It needs no rail.
void writeWalkingData(Words& bf, llvm::ArrayRef<int64_t> data);
/// Both move the base, the header, the words and the rail by one plane. The bytes stay, so the next or the previous one
/// is current after.
void stepMachineUp(Words& bf);
void stepMachineDown(Words& bf);
/// Copies the current byte to a lane that is empty before.
void takeByte(Words& bf, Lane target);
/// Replaces the current byte by a word from 0 to 255, whose lane is empty after.
void putByte(Words& bf, Lane byte);

} // namespace nzc::bf::bits
