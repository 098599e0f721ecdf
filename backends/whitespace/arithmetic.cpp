#include "backends/whitespace/arithmetic.h"

namespace nzc::whitespace {
namespace {

using ir::Safety;

constexpr unsigned halfBits = 32;
constexpr int64_t halfUnit = int64_t(1) << halfBits;

std::string nameOf(Command command, Safety safety) {
  return spellings[command].name.str() + (safety == Safety::Checked ? " checked" : " wrapping");
}

} // namespace

void Arithmetic::emitOperation(Command command, Safety safety) {
  assert(command == Add || command == Subtract || command == Multiply);
  if (safety != Safety::Proven && wordBits > halfBits)
    return code.emit(Call, command == Multiply ? wideProduct(safety) : wideSum(command, safety));
  code.emit(command);
  if (safety != Safety::Proven)
    code.emit(Call, safety == Safety::Checked ? checkAfterwards() : wrapAfterwards(wordBits));
}

void Arithmetic::emitComparison(ir::Range a, ir::Range b) {
  if (wordBits > halfBits && ir::evaluate(ir::Op::Sub, Safety::Checked, wordBits, a, b).canFail)
    code.emit(Call, signOfDifference());
  else
    code.emit(Subtract);
}

void Arithmetic::emitLowBits(ir::Range a, int64_t mask) {
  assert(llvm::isMask_64(mask) && llvm::isUInt<62>(mask));
  if (a.within({0, mask}))
    return;
  code.apply(Modulo, mask + 1);
  if (a.isNatural())
    return;
  code.apply(Add, mask + 1);
  code.apply(Modulo, mask + 1);
}

void Arithmetic::jumpIfNegative(int64_t depth, Label label) {
  code.emit(depth ? Copy : Duplicate, depth);
  code.emit(JumpIfNegative, label);
}

/// a -> a
Label Arithmetic::checkAfterwards() {
  assert(wordBits <= 32 && "the result itself must fit 64 bits");
  return code.subroutine("check", [this] {
    for (Command side : {Add, Subtract}) {
      code.push(llvm::maxIntN(wordBits) + (side == Add));
      code.emit(Copy, 1);
      code.emit(side);
      code.emit(JumpIfNegative, code.trap(ir::error::overflow));
    }
    code.emit(Return);
  });
}

/// a -> a as a word of `bits`, where a is no larger than a product of two such words.
Label Arithmetic::wrapAfterwards(unsigned bits) {
  return code.subroutine("wrap", [this, half = int64_t(1) << (bits - 1)] {
    // The bias makes any product natural, and is a whole number of words and a half.
    code.apply(Add, half * half - half);
    code.apply(Modulo, 2 * half);
    code.apply(Subtract, half);
    code.emit(Return);
  });
}

/// a b -> a + b or a - b. It can overflow only if b takes a further from 0, and then by more than the room left.
Label Arithmetic::wideSum(Command command, Safety safety) {
  assert(wordBits == 64 && (command == Add || command == Subtract));
  return code.subroutine(nameOf(command, safety), [this, command, safety] {
    Label fits = code.newLabel(), isBelowZero = code.newLabel(), falls = code.newLabel();
    Label overflows = safety == Safety::Checked ? code.trap(ir::error::overflow) : code.newLabel();
    auto finishIfRoomFor = [&](Command step) { // a b room
      code.emit(Copy, 1);
      code.emit(step);
      code.emit(JumpIfNegative, overflows);
    };
    auto finish = [&] {
      code.emit(command);
      code.emit(Return);
    };
    jumpIfNegative(1, isBelowZero);
    if (command == Add) {
      jumpIfNegative(0, fits);
    } else {
      Label rises = code.newLabel();
      jumpIfNegative(0, rises);
      finish();
      code.emit(Mark, rises);
    }
    code.push(INT64_MAX);
    code.emit(Copy, 2);
    code.emit(Subtract);
    finishIfRoomFor(command == Add ? Subtract : Add);
    code.emit(Mark, fits);
    finish();

    code.emit(Mark, isBelowZero);
    jumpIfNegative(0, command == Add ? falls : fits);
    if (command == Add)
      finish();
    code.emit(Mark, falls);
    code.emit(Copy, 1);
    code.apply(Add, INT64_MAX);
    code.apply(Add, 1);
    finishIfRoomFor(command);
    finish();
    if (safety == Safety::Checked)
      return;

    // Each flip moves the result by 2^63, back towards 0.
    code.emit(Mark, overflows);
    for (int operand = 0; operand < 2; ++operand) {
      code.emit(Call, flipSignBit());
      code.emit(Swap);
    }
    finish();
  });
}

/// a -> a + 2^63 if it is negative, and otherwise a - 2^63.
Label Arithmetic::flipSignBit() {
  return code.subroutine("flip", [this] {
    Label isBelowZero = code.newLabel();
    jumpIfNegative(0, isBelowZero);
    code.apply(Add, INT64_MIN);
    code.emit(Return);
    code.emit(Mark, isBelowZero);
    code.apply(Subtract, INT64_MIN);
    code.emit(Return);
  });
}

/// a b -> a * b. A division finds the largest a that would fit.
Label Arithmetic::wideProduct(Safety safety) {
  assert(wordBits == 64);
  return code.subroutine(nameOf(Multiply, safety), [this, safety] {
    Label fits = code.newLabel(), natural = code.newLabel(), mixed = code.newLabel(), secondNegative = code.newLabel(),
          bothNegative = code.newLabel();
    Label overflows = safety == Safety::Checked ? code.trap(ir::error::overflow) : productOfHalves();
    auto skipZero = [&] {
      code.emit(Duplicate);
      code.emit(JumpIfZero, fits);
    };
    jumpIfNegative(0, secondNegative);
    jumpIfNegative(1, mixed);
    code.emit(Mark, natural); // a <= largest / b
    skipZero();
    code.push(INT64_MAX);
    code.emit(Copy, 1);
    code.emit(Divide);
    code.emit(Copy, 2);
    code.emit(Subtract);
    code.emit(JumpIfNegative, overflows);
    code.emit(Mark, fits);
    code.emit(Multiply);
    code.emit(Return);

    code.emit(Mark, secondNegative);
    jumpIfNegative(1, bothNegative);
    code.emit(Swap);
    code.emit(Mark, mixed); // -a <= 2^63 / b, which is (largest - b + 1) / b + 1
    skipZero();
    code.push(INT64_MAX);
    code.emit(Copy, 1);
    code.emit(Subtract);
    code.apply(Add, 1);
    code.emit(Copy, 1);
    code.emit(Divide);
    code.emit(Copy, 2);
    code.emit(Add);
    code.apply(Add, 1);
    code.emit(JumpIfNegative, overflows);
    code.emit(Jump, fits);

    code.emit(Mark, bothNegative);
    for (int operand = 0; operand < 2; ++operand) { // The smallest integer cannot be negated.
      code.emit(Copy, operand);
      code.apply(Add, INT64_MAX);
      code.emit(JumpIfNegative, overflows);
    }
    for (int operand = 0; operand < 2; ++operand) {
      code.apply(Multiply, -1);
      code.emit(Swap);
    }
    code.emit(Jump, natural);
  });
}

/// a b -> the low 64 bits of a * b, by long multiplication.
Label Arithmetic::productOfHalves() {
  return code.subroutine("product of halves", [this] {
    auto multiplyCopies = [&](int64_t firstDepth, int64_t secondDepth) {
      code.emit(Copy, firstDepth);
      code.emit(Copy, secondDepth + 1);
      code.emit(Multiply);
    };
    code.emit(Call, splitInHalves());
    code.emit(Copy, 2);
    code.emit(Call, splitInHalves()); // a bHigh bLow aHigh aLow
    multiplyCopies(1, 2);
    code.apply(Modulo, halfUnit); // a bHigh bLow aHigh aLow aHigh*bLow
    multiplyCopies(1, 4);
    code.emit(Add);
    code.emit(Call, lowHalf());
    code.apply(Multiply, halfUnit); // a bHigh bLow aHigh aLow middle
    multiplyCopies(1, 3);
    code.emit(Call, wideSum(Add, Safety::Wrapping));
    code.emit(Slide, 5);
    code.emit(Return);
  });
}

/// a -> high low, both signed.
Label Arithmetic::splitInHalves() {
  return code.subroutine("split", [this] {
    code.emit(Duplicate);
    code.emit(Call, lowHalf());
    code.emit(Swap);
    code.emit(Copy, 1);
    code.emit(Call, wideSum(Subtract, Safety::Wrapping));
    code.apply(Divide, halfUnit);
    code.emit(Swap);
    code.emit(Return);
  });
}

/// a -> its low 32 bits, signed.
Label Arithmetic::lowHalf() {
  return code.subroutine("low half", [this] {
    code.apply(Modulo, halfUnit);
    code.emit(Jump, wrapAfterwards(halfBits));
  });
}

/// Numbers of one sign can be subtracted, and with two signs the answer is known.
Label Arithmetic::signOfDifference() {
  return code.subroutine("compare", [this] {
    Label secondNegative = code.newLabel(), alike = code.newLabel(), isLess = code.newLabel();
    jumpIfNegative(0, secondNegative);
    jumpIfNegative(1, isLess);
    code.emit(Mark, alike);
    code.emit(Subtract);
    code.emit(Return);
    code.emit(Mark, secondNegative);
    jumpIfNegative(1, alike);
    code.push(1);
    code.emit(Slide, 2);
    code.emit(Return);
    code.emit(Mark, isLess);
    code.emit(Discard);
    code.emit(Return);
  });
}

} // namespace nzc::whitespace
