#include "backends/click4/games/machine/clock_code.h"

#include "backends/click4/games/machine/homes.h"

namespace nzc::click4::nibbles {
namespace {

void chargeOne(Assembler& code) {
  code.emit(Opcode::Crsz, {clockRegister});
  code.emit(Opcode::Dec, {clockRegister});
}

} // namespace

void emitCharge(Assembler& code, const Instruction& charge) {
  if (charge.detail == unitsPerUpdate)
    return runClockOut(code);
  if (!charge.clobbers) {
    for (unsigned unit = 0; unit < charge.detail; ++unit)
      chargeOne(code);
    return;
  }
  auto left = Register(std::countr_zero(charge.clobbers));
  code.emit(Opcode::Set, {left, charge.detail});
  Label again = code.here();
  chargeOne(code);
  code.dec(left);
  code.jumpIfNonZero(left, again);
}

/// First waits the rounds that the compiler knows to be left, and then 16 for each unit.
void emitFrame(Assembler& code, const Instruction& frame) {
  constexpr unsigned idleTicks = 5;
  Label goesOn = code.newLabel(), hasUnit = code.newLabel(), done = code.newLabel();
  code.emit(Opcode::Set, {R0, frame.detail % 16});
  Label round = code.here();
  for (unsigned tick = 0; tick < idleTicks; ++tick)
    code.emit(Opcode::Nop);
  code.dec(R0);
  code.jumpIfNonZero(R0, goesOn);
  code.jumpIfNonZero(clockRegister, hasUnit);
  code.jump(done);
  code.bind(hasUnit);
  code.dec(clockRegister);
  code.bind(goesOn);
  code.jump(round);
  code.bind(done);
  code.noteFrameEnd();
  restartClock(code);
}

void restartClock(Assembler& code) { code.emit(Opcode::Set, {clockRegister, unitsPerUpdate}); }
void runClockOut(Assembler& code) { code.emit(Opcode::Set, {clockRegister, 0U}); }

} // namespace nzc::click4::nibbles
