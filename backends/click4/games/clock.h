// The console has no clock, so a game that calls `frame` counts its own time.
//
// `Assembler::ticks` is the longest that the code can have taken since the last frame, less what has been charged.
// Where ways meet it must be one number, so the longer way charges the difference: it counts a register down, once for
// each unit. `frame` waits for what is left of both. Every error makes an update shorter, never longer.
#pragma once

#include "backends/click4/assembler.h"

namespace nzc::click4 {

inline constexpr Register unitsLeft = R15;

class Clock {
public:
  static constexpr int64_t ticksPerUnit = 200;

  /// One that is not needed emits nothing, and leaves its register to the variables.
  Clock(Assembler& code, bool isNeeded) : code(code), isNeeded(isNeeded) {}

  /// Charges whole units until `code.ticks` is at most `most`. Changes R0.
  void chargeDownTo(int64_t most);
  void waitForFrame();
  /// As if an update had just begun.
  void restart();
  /// After code whose time is not known: the next frame does not wait.
  void runOut();

  Assembler& code;
  const bool isNeeded;
};

} // namespace nzc::click4
