// The instructions that move and compute words. R3 is the digit's number, so a loop over the digits ends when it wraps,
// and no address needs arithmetic.
#include "backends/click4/tables.h"
#include "backends/click4/tokens/token_machine.h"

namespace nzc::click4 {

using ir::Op;
using ir::Safety;

namespace {

enum class Ending : uint8_t { Plain, Checked, Comparison };

} // namespace

void TokenMachine::addHalf() { memory.isWide() ? code.incIfNonZero(R1, half) : void(); }
void TokenMachine::pointAtStack() {
  code.set(R1, memory.topSquare());
  addHalf();
  code.copy(R2, stackTop);
  code.set(R4, memory.stackRow());
}
void TokenMachine::pointAtOperand() {
  code.copy(R1, operand[2]);
  addHalf();
  code.copy(R2, operand[0]);
  code.copy(R4, operand[1]);
}

void TokenMachine::forEachDigit(Register digitPage, llvm::function_ref<void()> body) {
  if (memory.isWide())
    code.set(half, 0U);
  Label nextHalf = code.here();
  code.set(digitPage, memory.firstPage());
  Label nextDigit = code.here();
  code.copy(R3, digitPage);
  body();
  code.inc(digitPage);
  code.jumpIfNonZero(digitPage, nextDigit);
  if (memory.isWide()) {
    code.invert(half, half);
    code.jumpIfNonZero(half, nextHalf);
  }
}

void TokenMachine::addressVariable() {
  code.invert(operand[1], operand[1]);
  code.set(operand[2], memory.topSquare());
}

/// Takes the low nibbles of the word at the top of the stack as the operand.
void TokenMachine::readOperand(unsigned nibbles) {
  code.set(R1, memory.topSquare());
  code.copy(R2, stackTop);
  code.set(R4, memory.stackRow());
  for (unsigned index = 0; index < nibbles; ++index) {
    code.set(R3, memory.firstPage() + index);
    code.load(operand[index]);
  }
  if (nibbles == operand.size() && memory.isWide())
    code.incIfNonZero(operand[2], operand[2]);
}

void TokenMachine::emitCopyHandlers(Op withAddress, Op withSlot, bool isStore) {
  if (!uses(withAddress) && !uses(withSlot))
    return;
  Label copy = code.newLabel();
  if (begin(withAddress)) {
    code.dec(stackTop, isStore);
    readOperand(3);
    code.inc(stackTop, isStore);
    if (isStore)
      code.set(mode, 1U);
    code.jump(copy);
  }
  if (begin(withSlot)) {
    addressVariable();
    isStore ? code.set(mode, 0U) : code.inc(stackTop);
  }
  code.bind(copy);
  forEachDigit(R3, [&] {
    isStore ? pointAtStack() : pointAtOperand();
    code.load();
    isStore ? pointAtOperand() : pointAtStack();
    code.save();
  });
  if (isStore) {
    code.dec(stackTop);
    code.ifNonZero(mode, [&] { code.dec(stackTop); });
  }
  code.jump(next);
}

/// Shifts the operand into the word at the top of the stack; what was there follows it, or else zeros.
void TokenMachine::emitShiftIn(bool keepsOld) {
  forEachDigit(R3, [&] {
    pointAtStack();
    if (keepsOld)
      code.load(mode);
    code.save(operand[0]);
    code.copy(operand[0], operand[1]);
    code.copy(operand[1], operand[2]);
    keepsOld ? code.copy(operand[2], mode) : code.set(operand[2], 0U);
  });
  code.jump(next);
}

void TokenMachine::emitStackHandlers() {
  code.mark("variables and memory");
  emitCopyHandlers(Op::Load, Op::Local, false);
  emitCopyHandlers(Op::Store, Op::SetLocal, true);
  code.mark("constants");
  if (begin(Op::Append))
    emitShiftIn(true);
  if (begin(Op::HeapEnd)) {
    for (unsigned index = 0; index < operand.size(); ++index)
      code.set(operand[index], memory.heapEnd() >> 4 * index & 15);
    code.jump(handler(Op::Const));
  }
  if (!handlers.contains({Op::Const, false}))
    return;
  code.bind(replaceByFlag);
  code.dec(stackTop);
  code.set(operand[1], 0U);
  code.bind(pushByte);
  code.set(operand[2], 0U);
  begin(Op::Const);
  code.inc(stackTop);
  emitShiftIn(false);
}

void TokenMachine::emitArithmetic() {
  code.mark("arithmetic");
  for (Op op : {Op::And, Op::Or, Op::Xor})
    if (begin(op)) {
      forEachDigit(R3, [&] {
        pointAtStack();
        code.load(R7);
        code.dec(R2);
        code.load();
        code.combine(op, R0, R0, R7, R8);
        code.save();
      });
      code.dec(stackTop);
      code.jump(next);
    }
  if (uses(Op::Add) || uses(Op::Sub) || uses(Op::Lt))
    emitAddition();
}

/// Subtraction adds the complement and 1, and a comparison is the sign of the exact difference.
void TokenMachine::emitAddition() {
  constexpr Register left = R7, right = R8, carry = R9;
  Label subtract = code.newLabel(), add = code.newLabel(), sum = code.newLabel();
  auto enter = [&](Op op, Safety safety, Ending ending, Label target) {
    if (!begin(op, safety))
      return;
    code.set(mode, unsigned(ending));
    code.jump(target);
  };
  enter(Op::Add, Safety::Proven, Ending::Plain, add);
  enter(Op::Add, Safety::Checked, Ending::Checked, add);
  enter(Op::Sub, Safety::Proven, Ending::Plain, subtract);
  enter(Op::Sub, Safety::Checked, Ending::Checked, subtract);
  enter(Op::Lt, Safety::Proven, Ending::Comparison, subtract);
  code.bind(subtract);
  forEachDigit(R3, [&] {
    pointAtStack();
    code.load();
    code.invert(R0, R0);
    code.save();
  });
  code.set(carry, 1U);
  code.jump(sum);
  code.bind(add);
  code.set(carry, 0U);
  code.bind(sum);
  code.dec(stackTop);
  forEachDigit(page, [&] {
    pointAtStack();
    code.load(left);
    code.inc(R2);
    code.load(right);
    code.copy(R2, R0);
    code.copy(R4, left);
    code.ifNonZero(carry, [&] {
      code.inc(R2);
      code.emit(Opcode::Crsz, {R2});
      code.dec(carry);
    });
    lookUpSum(code, carry);
    code.copy(R3, page);
    pointAtStack();
    code.save();
  });
  code.jumpIfZero(mode, next);
  // The exact sign is that of both operands if they agree, and otherwise that of the result.
  code.nand(carry, left, right);
  code.invert(left, left);
  code.invert(right, right);
  code.nand(left, left, right);
  code.nand(left, left, R0);
  code.nand(left, left, carry);
  code.dec(mode);
  if (uses(Op::Lt))
    code.ifNonZero(mode, [&] {
      code.mask(R0, left, 8, R0);
      code.set(operand[0], 0U);
      code.incIfNonZero(operand[0], R0);
      code.jump(replaceByFlag);
    });
  code.combine(Op::Xor, R0, R0, left, right);
  code.set(left, 8U);
  code.nand(R0, R0, left);
  code.inc(R0);
  code.jumpIfZero(R0, next);
  raise(ir::error::overflow);
}

/// Leaves `page` at 0 if the word at the top of the stack is.
void TokenMachine::emitZeroTest() {
  code.set(page, 0U);
  forEachDigit(R3, [&] {
    pointAtStack();
    code.load();
    code.ifNonZero(R0, [&] { code.copy(page, R0); });
  });
}

} // namespace nzc::click4
