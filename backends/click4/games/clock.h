// The console has no clock, so a game that calls `frame` counts its own time.
//
// `Assembler::ticks` is the longest that the code can have taken since the last frame, less what has been charged.
// Where ways meet it must be one number, so the longer way charges the difference: it counts a register down, once for
// each unit. `frame` waits for what is left of both. Every error makes an update shorter, never longer.
#pragma once

#include "backends/click4/games/variables.h"

namespace nzc::click4 {

inline constexpr Register unitsLeft = R15;

class Clock {
public:
  static constexpr int64_t ticksPerUnit = 256;

  /// One that is not needed emits nothing, and leaves its register to the variables.
  Clock(DigitArithmetic& digits, Variables& variables, bool isNeeded)
      : isNeeded(isNeeded), code(digits.code), digits(digits), variables(variables) {}

  /// Charges whole units until `code.ticks` is at most `most`. Changes R0.
  void chargeDownTo(int64_t most);
  /// The same in sixteenths of a unit, for a loop whose rounds would multiply the error. It takes more code.
  void chargeFinelyDownTo(int64_t most);
  void waitForFrame();
  /// As if an update had just begun.
  void restart();
  /// After code whose time is not known: the next frame does not wait.
  void runOut();
  /// The console keeps its memory, and the fraction may be there.
  void resetFraction();

  const bool isNeeded;

private:
  void chargeOne();

  Assembler& code;
  DigitArithmetic& digits;
  Variables& variables;
};

} // namespace nzc::click4
