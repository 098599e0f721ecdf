#include "backends/click4/games/clock.h"

namespace nzc::click4 {
namespace {

constexpr int64_t unitsPerUpdate = 15;

// What the code in this file takes.
constexpr int64_t ticksToCharge = 4, ticksToChargeFinely = 56, ticksToChargeInLoop = 15, ticksToLeaveFrame = 7,
                  ticksAroundDelay = 9, ticksOfDelayRound = 11;

constexpr Variables::Key fractionKey{Variables::Sort::Clock, 0, 0};

/// `rounds` of a loop that has some `NOP` inside it, and more after it.
struct Delay {
  int64_t rounds, inside, after;

  int64_t ticks() const { return rounds * (ticksOfDelayRound + inside) + after; }
};

/// The longest that takes no more than that, with few `NOP`.
Delay delayWithin(int64_t ticks) {
  constexpr int64_t mostAfter = 2;
  Delay best{1, 0, 0};
  for (int64_t inside = 0; inside < ticksOfDelayRound; ++inside) {
    Delay delay{std::min<int64_t>(ticks / (ticksOfDelayRound + inside), 16), inside, 0};
    delay.after = std::min(ticks - delay.ticks(), mostAfter);
    best = delay.ticks() > best.ticks() ? delay : best;
  }
  return best;
}

} // namespace

void Clock::chargeOne() {
  code.emit(Opcode::Crsz, {unitsLeft});
  code.emit(Opcode::Dec, {unitsLeft});
}

void Clock::chargeFinelyDownTo(int64_t most) {
  constexpr int64_t sixteenth = ticksPerUnit / 16;
  auto sixteenths = int64_t(llvm::divideCeil(std::max<int64_t>(code.ticks - most, 0) + ticksToChargeFinely, sixteenth));
  if (isNeeded && sixteenths < 32 && sixteenths % 16 > ticksToChargeFinely / sixteenth) {
    Digits fraction = variables.read(fractionKey, 1);
    int64_t before = code.ticks;
    code.ifNonZero(digits.fetch(digits.add(fraction, fraction, Digit(sixteenths), true)), [&] { chargeOne(); });
    code.ticks = before + ticksToChargeFinely - sixteenths % 16 * sixteenth;
  }
  chargeDownTo(most);
}

void Clock::resetFraction() { digits.move(variables.home(fractionKey), Digit(15U)); }

void Clock::chargeDownTo(int64_t most) {
  constexpr int64_t mostInline = 5;
  int64_t excess = code.ticks - most;
  if (!isNeeded || excess <= 0)
    return;
  if (excess <= mostInline * (ticksPerUnit - ticksToCharge)) {
    for (; code.ticks > most; code.ticks -= ticksPerUnit)
      chargeOne();
    return;
  }
  auto units = int64_t(llvm::divideCeil(excess, ticksPerUnit - ticksToChargeInLoop));
  if (units >= unitsPerUpdate) {
    runOut();
  } else {
    code.set(R0, units);
    Label again = code.here();
    chargeOne();
    code.dec(R0);
    code.jumpIfNonZero(R0, again);
  }
  code.ticks = most;
}

/// Each unit that is left stands for an equal share of the wait, which is never less than a unit.
void Clock::waitForFrame() {
  constexpr int64_t available = int64_t(ticksPerUpdate) - ticksToLeaveFrame;
  chargeDownTo(available - unitsPerUpdate * ticksPerUnit);
  Delay delay = delayWithin((available - code.ticks) / unitsPerUpdate - ticksAroundDelay);
  auto idle = [&](int64_t ticks) {
    while (ticks--)
      code.emit(Opcode::Nop);
  };
  Label done = code.newLabel(), unit = code.here();
  code.jumpIfZero(unitsLeft, done);
  code.dec(unitsLeft);
  code.set(R0, delay.rounds % 16);
  Label round = code.here();
  idle(delay.inside);
  code.dec(R0);
  code.jumpIfNonZero(R0, round);
  idle(delay.after);
  code.jump(unit);
  code.bind(done);
  code.noteFrameEnd();
  restart();
}

void Clock::restart() {
  code.ticks = 0;
  if (isNeeded)
    code.emit(Opcode::Set, {unitsLeft, unitsPerUpdate});
  resetFraction();
}

void Clock::runOut() {
  code.ticks = 0;
  if (isNeeded)
    code.emit(Opcode::Set, {unitsLeft, 0U});
}

} // namespace nzc::click4
