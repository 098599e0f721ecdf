#include "backends/click4/digits.h"

#include "backends/click4/tables.h"

namespace nzc::click4 {

using Home = Digit::Home;

Digits digitsOf(int64_t value, size_t count) {
  Digits digits;
  for (; digits.size() < count; value >>= 4)
    digits.emplace_back(unsigned(value));
  return digits;
}

void DigitArithmetic::pointAt(Digit cell) { code.point(coordinates(cell.address(page))); }

Register DigitArithmetic::fetch(Digit digit, Register spare) {
  if (digit.home == Home::Register)
    return Register(digit.index);
  move(spare, digit);
  return spare;
}

void DigitArithmetic::move(Digit target, Digit source) {
  if (target == source)
    return;
  if (target.home == Home::Cell) {
    move(R0, source);
    pointAt(target);
    code.save();
  } else if (source.home == Home::Cell) {
    pointAt(source);
    code.load(Register(target.index));
  } else if (source.isConstant()) {
    code.set(Register(target.index), source.index);
  } else {
    code.copy(Register(target.index), Register(source.index));
  }
}

void DigitArithmetic::move(DigitsRef target, DigitsRef source) {
  for (size_t index = 0; index < target.size(); ++index)
    move(target[index], index < source.size() ? source[index] : Digit());
}

void DigitArithmetic::combine(ir::Op op, Digit target, Digit left, Digit right) {
  if (left.home != Home::Cell && right.home == Home::Cell)
    std::swap(left, right);
  Register a = fetch(left, right.home == Home::Cell ? scratch : R0), b = fetch(right, a == R0 ? R2 : R0);
  Register result = target.home == Home::Register ? Register(target.index) : R0;
  if (op == ir::Op::And) {
    code.nand(result, a, b);
    code.invert(result, result);
  } else {
    if (op == ir::Op::Xor)
      code.nand(R4, a, b);
    code.nand(R1, a, op == ir::Op::Xor ? R4 : a);
    code.nand(R2, b, op == ir::Op::Xor ? R4 : b);
    code.nand(result, R1, R2);
  }
  move(target, result);
}

void DigitArithmetic::spreadSign(Digit target, Digit source) {
  code.mask(R2, fetch(source), 8, R2);
  code.set(R0, 0U);
  code.emit(Opcode::Crsz, {R2});
  code.emit(Opcode::Dec, {R0});
  move(target, R0);
}

Register DigitArithmetic::difference(Digit left, Digit right) {
  constexpr unsigned mostSteps = 4;
  if (left.isConstant())
    std::swap(left, right);
  if (right == Digit())
    return fetch(left);
  if (right.isConstant() && (right.index <= mostSteps || right.index >= 16 - mostSteps)) {
    move(R0, left);
    right.index <= mostSteps ? code.dec(R0, right.index) : code.inc(R0, 16 - right.index);
  } else {
    subtract(Digit(R0), left, right);
  }
  return R0;
}

void DigitArithmetic::step(DigitsRef number, bool isDown) {
  Register low = fetch(number[0]);
  Register before = isDown && number.size() > 1 ? scratch : low;
  code.copy(before, low);
  isDown ? code.dec(low) : code.inc(low);
  move(number[0], low);
  if (number.size() > 1)
    code.ifZero(before, [&] { step(number.drop_front(), isDown); });
}

/// Adding 1 to anything, or a few to one digit, is shorter without the table.
bool DigitArithmetic::stepInstead(DigitsRef result, DigitsRef left, DigitsRef right, bool isSubtraction) {
  for (int amount : {1, -1, 2, -2, 3, -3, 4, -4}) {
    if (right != DigitsRef(digitsOf(isSubtraction ? -amount : amount, right.size())) ||
        (result.size() > 1 && std::abs(amount) > 1))
      continue;
    if (result.size() > 1) {
      move(result, left);
      step(result, amount < 0);
      return true;
    }
    Register work = result[0].home == Home::Register ? Register(result[0].index) : R0;
    move(work, left[0]);
    amount > 0 ? code.inc(work, amount) : code.dec(work, -amount);
    move(result[0], work);
    return true;
  }
  return false;
}

/// `left - right` is `~(~left + right)`, with the same carry.
Digit DigitArithmetic::sum(DigitsRef result, DigitsRef left, DigitsRef right, bool isSubtraction, bool wantsCarry) {
  if (!wantsCarry && (result.empty() || stepInstead(result, left, right, isSubtraction)))
    return {};
  bool hasCarry = false;
  for (size_t index = 0; index < left.size(); ++index) {
    Digit row = left[index], column = right[index];
    bool invertsRow = isSubtraction, passesCarry = wantsCarry || index + 1 < left.size();
    if (row.isConstant()) {
      row = std::exchange(column, isSubtraction ? ~row.index : row.index);
      invertsRow = false;
    }
    if (!hasCarry && column == Digit() && invertsRow == isSubtraction) {
      if (!result.empty())
        move(result[index], row);
      continue;
    }
    if (!passesCarry && column == Digit() && invertsRow == isSubtraction) {
      move(R0, row);
      code.emit(Opcode::Crsz, {carry});
      code.emit(isSubtraction ? Opcode::Dec : Opcode::Inc, {R0});
      move(result[index], R0);
      continue;
    }
    bool mayWrap = !column.isConstant() || column.index == 15, isDouble = row == column;
    if (row.home == Home::Cell)
      row = fetch(row, column.home == Home::Cell && !isDouble ? scratch : R0);
    move(R2, isDouble ? row : column);
    invertsRow ? code.invert(R4, fetch(row, R4)) : move(R4, row);
    bool addsCarries = hasCarry && passesCarry && mayWrap;
    if (addsCarries)
      code.ifNonZero(carry, [&] {
        code.inc(R2);
        code.emit(Opcode::Crsz, {R2});
        code.emit(Opcode::Dec, {carry});
      });
    else if (hasCarry)
      code.incIfNonZero(R2, carry);
    code.set(R3, page);
    if (passesCarry) {
      code.set(R1, Carries);
      code.load();
      if (result.empty() && !addsCarries && index + 1 == left.size())
        return R0;
      addsCarries ? code.incIfNonZero(carry, R0) : code.copy(carry, R0);
      hasCarry = true;
    }
    if (result.empty())
      continue;
    code.set(R1, Sums);
    code.load();
    if (isSubtraction)
      code.invert(R0, R0);
    move(result[index], R0);
  }
  return hasCarry ? Digit(carry) : Digit();
}

Digit DigitArithmetic::add(DigitsRef result, DigitsRef left, DigitsRef right, bool wantsCarry) {
  return sum(result, left, right, false, wantsCarry);
}
Digit DigitArithmetic::subtract(DigitsRef result, DigitsRef left, DigitsRef right, bool wantsBorrow) {
  return sum(result, left, right, true, wantsBorrow);
}

void DigitArithmetic::repeat(DigitsRef counter, unsigned times, llvm::function_ref<void()> body) {
  move(counter, digitsOf(times, counter.size()));
  Label again = code.here();
  size_t before = code.ticks;
  body();
  step(counter, true);
  for (Digit digit : counter)
    code.jumpIfNonZero(fetch(digit), again);
  code.ticks += (code.ticks - before) * (times - 1);
}

void DigitArithmetic::multiply(DigitsRef result, DigitsRef left, DigitsRef right, DigitsRef counter) {
  move(result, {});
  repeat(counter, 4 * right.size(), [&] {
    add(result, result, result);
    code.ifNonZero(fetch(add(right, right, right, true)), [&] { add(result, result, left); });
  });
}

void DigitArithmetic::divide(DigitsRef number, DigitsRef remainder, DigitsRef divisor, DigitsRef counter) {
  Digits both = number, wideDivisor = divisor;
  llvm::append_range(both, remainder);
  wideDivisor.resize(remainder.size());
  move(remainder, {});
  repeat(counter, 4 * number.size(), [&] {
    add(both, both, both);
    code.ifZero(fetch(subtract({}, remainder, wideDivisor, true)), [&] {
      subtract(remainder, remainder, wideDivisor);
      step(number.front(), false);
    });
  });
}

} // namespace nzc::click4
