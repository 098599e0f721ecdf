#include "backends/click4/digits.h"

#include "backends/click4/tables.h"

namespace nzc::click4 {

using Home = Digit::Home;

namespace {

/// Up to this many `INC` or `DEC` are shorter than the table, as they leave R1 to R4 alone.
constexpr unsigned mostSteps = 6;

bool isNearZero(Digit digit) {
  return digit.isConstant() && (digit.index <= mostSteps || digit.index >= 16 - mostSteps);
}
std::optional<unsigned> tagOf(Digit cell) { return Assembler::firstCellTag + cell.index; }
Register workFor(Digit result) { return result.home == Home::Register ? Register(result.index) : R0; }

} // namespace

Digits digitsOf(int64_t value, size_t count) {
  Digits digits;
  for (; digits.size() < count; value >>= 4)
    digits.emplace_back(unsigned(value));
  return digits;
}

void DigitArithmetic::pointAt(Digit cell) {
  assert(cell.home == Home::Cell);
  code.point(coordinates(cell.address(page)));
}

Register DigitArithmetic::fetch(Digit digit, Register spare) {
  if (digit.home == Home::Register)
    return Register(digit.index);
  move(spare, digit);
  return spare;
}

Digit DigitArithmetic::nearest(Digit digit) const {
  for (unsigned other = R5; digit.home == Home::Cell && other <= R15; ++other)
    if (code.known[other] == tagOf(digit) && other != scratch && other != carry)
      return Register(other);
  return digit;
}

void DigitArithmetic::move(Digit target, Digit source) {
  if (target == source)
    return;
  assert(!target.isConstant());
  if (target.home == Home::Cell) {
    move(R0, source);
    pointAt(target);
    Assembler::Knowledge before = code.known;
    code.save();
    std::ranges::replace_copy(before, code.known.begin(), tagOf(target), std::nullopt);
    if (!code.known[R0])
      code.known[R0] = tagOf(target);
  } else if (source.home == Home::Cell) {
    auto holder = Register(code.known[target.index] == tagOf(source)
                               ? target.index
                               : llvm::find(code.known, tagOf(source)) - code.known.begin());
    if (holder > R15) {
      pointAt(source);
      code.load();
      code.known[holder = R0] = tagOf(source);
    }
    code.copy(Register(target.index), holder);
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

void DigitArithmetic::nudge(Register work, Digit source, unsigned amount) {
  move(work, source);
  amount % 16 <= 8 ? code.inc(work, amount % 16) : code.dec(work, 16 - amount % 16);
}

void DigitArithmetic::step(DigitsRef number, bool isDown) {
  assert(!number.empty());
  Register low = fetch(number[0]);
  Register before = isDown && number.size() > 1 ? scratch : low;
  code.copy(before, low);
  isDown ? code.dec(low) : code.inc(low);
  move(number[0], low);
  if (number.size() > 1)
    code.ifZero(before, [&] { step(number.drop_front(), isDown); });
}

/// `left - right` is `~(~left + right)`, with the same carry.
Digit DigitArithmetic::sum(DigitsRef result, DigitsRef left, DigitsRef right, bool isSubtraction, bool wantsCarry) {
  assert(right.size() >= left.size() && (result.empty() || result.size() >= left.size()));
  bool hasCarry = false;
  for (size_t index = 0; index < left.size(); ++index) {
    Digit row = nearest(left[index]), column = nearest(right[index]);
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
    if (!passesCarry && isNearZero(column) && invertsRow == isSubtraction) {
      Register work = workFor(result[index]);
      nudge(work, row, isSubtraction ? -column.index : column.index);
      if (hasCarry) {
        code.emit(Opcode::Crsz, {carry});
        code.emit(isSubtraction ? Opcode::Dec : Opcode::Inc, {work});
      }
      move(result[index], work);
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
  assert(!counter.empty() && times <= uint64_t(1) << 4 * counter.size());
  move(counter, digitsOf(times, counter.size()));
  Label again = code.here();
  int64_t before = code.ticks;
  body();
  step(counter, true);
  for (Digit digit : counter)
    code.jumpIfNonZero(fetch(digit), again);
  code.ticks += (code.ticks + Assembler::ticksOfTaking - before) * (times - 1);
}

void DigitArithmetic::multiply(DigitsRef result, DigitsRef left, DigitsRef right, DigitsRef counter) {
  move(result, {});
  repeat(counter, 4 * right.size(), [&] {
    add(result, result, result);
    code.ifNonZero(fetch(add(right, right, right, true)), [&] { add(result, result, left); });
  });
}

void DigitArithmetic::divide(DigitsRef number, DigitsRef remainder, DigitsRef divisor, DigitsRef counter) {
  assert(!number.empty() && remainder.size() >= divisor.size());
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
