#include "backends/click4/games/native_devices.h"

#include "backends/click4/assembly/assembly.h"
#include "backends/click4/games/device.h"

namespace nzc::click4 {

void NativeDevices::paintPatches() {
  const GameLayout& layout = values.game.layout;
  code.mark("colour patches");
  code.set(R1, GameLayout::patchX / 16);
  if (!layout.isStrict)
    code.set(R3, GameLayout::firstPatchPage);
  Label row = code.here();
  if (layout.isStrict) {
    code.copy(R0, R4);
  } else {
    // The page's number, without its top bit in the upper half of the page.
    code.invert(R0, R4);
    code.nand(R0, R0, digits.fetch(8U, R5));
    code.combine(ir::Op::And, R0, R0, R3, R5);
  }
  Label cell = code.here();
  code.save();
  for (Register coordinate : llvm::ArrayRef({R2, R4, R3}).drop_back(layout.isStrict).vec()) {
    code.inc(coordinate);
    code.jumpIfNonZero(coordinate, coordinate == R2 ? cell : row);
  }
}

void NativeDevices::emit(const ir::Stmt& device) {
  switch (*deviceOpOf(values.module, device)) {
  case DeviceOp::Draw: return draw(device.operands, false);
  case DeviceOp::Cover: return draw(device.operands, true);
  case DeviceOp::Assembly: return emitAssembly(values.module.texts[device.operands[0].immediate], device.place);
  case DeviceOp::Frame: return clock.waitForFrame();
  case DeviceOp::Keys: return code.emit(Opcode::Input, {R0});
  case DeviceOp::Play: return code.emit(Opcode::Qsnd, {digits.fetch(values.evaluate(device.operands[0], 1)[0])});
  case DeviceOp::Peek: return access(device.operands, false);
  case DeviceOp::Poke: return access(device.operands, true);
  default: llvm_unreachable("expandDevices leaves no other operation");
  }
}

/// The operands are x, y and, for a poke, the nibble.
void NativeDevices::access(llvm::ArrayRef<ir::Expr> operands, bool isPoke) {
  Digits x = values.evaluate(operands[0], 2), y = values.evaluate(operands[1], 2);
  Digit value = isPoke ? values.evaluate(operands[2], 1)[0] : Digit();
  values.setAddressRegisters(DigitsRef({R1, R2, R3, R4, R0}).drop_back(!isPoke), {x[1], x[0], y[1], y[0], value},
                             {R10, R5, R7, R6});
  isPoke ? code.save() : code.load();
}

void NativeDevices::writeByte(DigitsRef byte) {
  Register low = digits.fetch(byte[0], R5), high = digits.fetch(byte[1]);
  TextConsole::pointAtPort(code, Port::Output);
  code.save(high);
  code.save(low);
}

void NativeDevices::exit(unsigned status) {
  TextConsole::pointAtPort(code, Port::Exit);
  code.set(R0, status & 15);
  code.save();
  code.jump(code.here());
}

void NativeDevices::showFailure() {
  digits.move({R0, R1, R2, R3, R4, R5, R6, R7, R8, R9}, {0U, 0U, 0U, 0U, 15U, 15U, 1U, 8U, 1U, 8U});
  code.emit(Opcode::Draw);
  exit(1);
}

/// The operands are the source's x and y, the width and height less one, and the screen's x and y.
void NativeDevices::draw(llvm::ArrayRef<ir::Expr> operands, bool coversScreen) {
  values.startStatement({});
  Digits x = values.evaluate(operands[0], 2), y = values.evaluate(operands[1], 2);
  Digit width = values.evaluate(operands[2], 1)[0], height = values.evaluate(operands[3], 1)[0];
  values.assign({R7, R6}, operands[4]);
  values.assign({R9, R8}, operands[5]);
  // Only R10 is spare, so more digits from memory wait in registers that are borrowed from the variables.
  Digits sources{x[0], y[1], y[0], width, x[1]}, spare{R10};
  size_t inMemory = llvm::count_if(sources, [](Digit digit) { return digit.home == Digit::Home::Cell; });
  for (Register other : {R11, R12, R13, R14, R15})
    if (spare.size() + 1 < inMemory && !llvm::is_contained(sources, Digit(other)))
      spare.emplace_back(other);
  DigitsRef borrowed = DigitsRef(spare).drop_front();
  Digits saved = values.temporaries(borrowed.size());
  digits.move(saved, borrowed);
  digits.move(R5, height);
  values.setAddressRegisters({R1, R2, R3, R4, R0}, sources, spare);
  coversScreen ? drawEverywhere() : code.emit(Opcode::Draw);
  digits.move(borrowed, saved);
}

/// An x past 63 spills into the next row, so 16 steps of R6 cover four rows.
void NativeDevices::drawEverywhere() {
  constexpr int64_t ticksTaken = 16 * (16 * 12 + 17) + 4 * 13;
  code.set(R10, 4U);
  Label again = code.here();
  code.emit(Opcode::Draw);
  code.inc(R6);
  code.jumpIfNonZero(R6, again);
  code.inc(R9, 4);
  code.jumpIfNonZero(R9, again);
  code.inc(R8);
  code.dec(R10);
  code.jumpIfNonZero(R10, again);
  code.ticks += ticksTaken;
}

void NativeDevices::emitAssembly(llvm::StringRef text, ir::Place place) {
  values.startStatement({});
  Digits kept(clock.isNeeded, unitsLeft), saved = values.temporaries(kept.size());
  digits.move(saved, kept);
  if (llvm::Error error = assembleInline(code, text, digits.page))
    assemblyError = {place, toString(std::move(error))};
  code.known = {};
  digits.move(kept, saved);
}

} // namespace nzc::click4
