// The instructions that count a game's time down and wait for what is left. clock.h says where they go.
#pragma once

#include "backends/click4/games/nibbles/program.h"

namespace nzc::click4::nibbles {

// What this code takes.
inline constexpr int64_t ticksOfWaitingRound = 16, ticksPerUnit = 16 * ticksOfWaitingRound + 4, unitsPerUpdate = 15,
                         ticksOfShortestFrame = 19, ticksToCharge = 4, ticksToChargeInLoop = 15, mostChargesInline = 4;
inline constexpr int64_t freeTicks = int64_t(ticksPerUpdate) - unitsPerUpdate * ticksPerUnit - ticksOfShortestFrame;

void emitCharge(Assembler& code, const Instruction& charge);
void emitFrame(Assembler& code, const Instruction& frame);
/// As if an update had just begun, or as if it were over.
void restartClock(Assembler& code);
void runClockOut(Assembler& code);

} // namespace nzc::click4::nibbles
