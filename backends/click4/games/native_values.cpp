#include "backends/click4/games/native_values.h"

namespace nzc::click4 {

using ir::Expr;
using ir::Op;
using Home = Digit::Home;

void NativeValues::startStatement(std::vector<Register> free) {
  freeRegisters = std::move(free);
  temporaryCells = 0;
}

Digits NativeValues::temporaries(size_t count) {
  Digits taken;
  for (; taken.size() < count && !freeRegisters.empty(); freeRegisters.pop_back())
    taken.emplace_back(freeRegisters.back());
  while (taken.size() < count)
    taken.push_back(Digit::cell(variables.freeCell + temporaryCells++));
  mostTemporaryCells = std::max(mostTemporaryCells, temporaryCells);
  return taken;
}

/// Digits are written from the lowest, so none may replace one that an operand still needs.
Digits NativeValues::roomFor(size_t count, DigitsRef wish, DigitsRef left, DigitsRef right) {
  bool isSafe = wish.size() >= count;
  for (size_t index = 0; isSafe && index < count; ++index)
    for (DigitsRef operand : {left, right})
      isSafe &= index >= operand.size() || !llvm::is_contained(operand.drop_front(index + 1), wish[index]);
  return isSafe ? wish.take_front(count).vec() : temporaries(count);
}

size_t NativeValues::widthOf(ir::Range range) const {
  return std::clamp<size_t>(llvm::divideCeil(range.width(), 4), 1, module.wordBits / 4);
}

Digits NativeValues::evaluate(const Expr& expr, size_t count, DigitsRef wish) {
  if (expr.isConstant() || (!count && !expr.canTrap()))
    return digitsOf(expr.immediate, count);
  Digits number = compute(expr, std::clamp<size_t>(count, 1, widthOf(expr.range)), wish);
  Digit sign;
  if (number.size() < count && !expr.range.isNatural())
    digits.spreadSign(sign = temporaries(1)[0], number.back());
  number.resize(count, sign);
  return number;
}

void NativeValues::assign(DigitsRef target, const Expr& expr) {
  Digits number = evaluate(expr, target.size(), target), room = roomFor(target.size(), target, number);
  digits.move(room, number);
  digits.move(target, room);
}

Digits NativeValues::compute(const Expr& expr, size_t count, DigitsRef wish) {
  auto amount = [&] { return size_t(std::min<int64_t>(expr.operands[1].immediate, module.wordBits)); };
  switch (expr.op) {
  case Op::Local: return variables.read({Variables::Sort::Local, function, expr.immediate}, count);
  case Op::Global: return variables.read({Variables::Sort::Global, 0, expr.immediate}, count);
  case Op::HeapEnd: return digitsOf(GameLayout::heapWords, count);
  case Op::Add:
  case Op::Sub: return computeSum(expr, count, wish);
  case Op::And:
  case Op::Or:
  case Op::Xor: return computeBits(expr, count, wish);
  case Op::Load: {
    Digits word = temporaries(count);
    accessWord(expr.operands[0], word, false);
    return word;
  }
  case Op::Mul: {
    size_t width = expr.operands[1].range.isNatural() ? std::min(count, widthOf(expr.operands[1].range)) : count;
    Digits left = evaluate(expr.operands[0], count), right = temporaries(width), product = temporaries(count);
    assign(right, expr.operands[1]);
    digits.multiply(product, left, right, temporaries(1 + (width > 4)));
    return product;
  }
  case Op::Shl: {
    size_t whole = std::min(amount() / 4, count);
    Digits number = shiftedLeft(evaluate(expr.operands[0], count - whole), amount() % 4);
    number.insert(number.begin(), whole, Digit());
    return number;
  }
  case Op::Shr: {
    size_t dropped = llvm::divideCeil(amount(), 4);
    Digits number = evaluate(expr.operands[0], count + dropped);
    number = shiftedLeft(DigitsRef(number).drop_front(amount() / 4), -amount() % 4);
    return DigitsRef(number).take_back(count);
  }
  default: {
    Digits flag = temporaries(1);
    Junction isFalse = newJunction();
    digits.move(flag[0], 0U);
    branch(expr, false, isFalse);
    digits.move(flag[0], 1U);
    arrive(isFalse);
    return flag;
  }
  }
}

Digits NativeValues::shiftedLeft(Digits number, unsigned bits) {
  if (!bits || number.empty())
    return number;
  Digits result = temporaries(number.size());
  if (bits > 1 && number.size() > 1) {
    digits.move(result, number);
    digits.repeat(temporaries(1), bits, [&] { digits.add(result, result, result); });
    return result;
  }
  for (; bits--; number = result)
    digits.add(result, number, number);
  return result;
}

Digits NativeValues::computeSum(const Expr& expr, size_t count, DigitsRef wish) {
  // What makes an `i8` of its bits changes none of them.
  const Expr &first = expr.operands[0], &second = expr.operands[1];
  if (first.op == Op::Xor && second.isConstant() && count < 16 &&
      std::abs(second.immediate) == int64_t(8) << 4 * (count - 1) && first.operands[1].is(std::abs(second.immediate)) &&
      !expr.canTrapItself())
    return evaluate(first.operands[0], count, wish);
  bool isChecked = expr.safety == ir::Safety::Checked;
  size_t width = isChecked ? module.wordBits / 4 + 1 : count;
  Digits left = evaluate(first, width), right = evaluate(second, width), result = roomFor(width, wish, left, right);
  expr.op == Op::Add ? digits.add(result, left, right) : digits.subtract(result, left, right);
  if (isChecked) {
    Digit sign = temporaries(1)[0];
    digits.spreadSign(sign, result[width - 2]);
    code.jumpIfNonZero(digits.difference(sign, result.back()), trap);
    canTrap = true;
  }
  return DigitsRef(result).take_front(count);
}

Digits NativeValues::computeBits(const Expr& expr, size_t count, DigitsRef wish) {
  Digits right = evaluate(expr.operands[1], count);
  Digit neutral = expr.op == Op::And ? 15U : 0U;
  bool changesNothing = llvm::all_of(right, [&](Digit digit) { return digit == neutral; });
  Digits left = evaluate(expr.operands[0], count, changesNothing ? wish : DigitsRef()), result;
  for (size_t index = 0; index < count; ++index) {
    Digit a = left[index], b = right[index];
    if (a == neutral || b == neutral)
      result.push_back(a == neutral ? b : a);
    else if (expr.op == Op::And && (a == Digit() || b == Digit()))
      result.emplace_back();
    else
      digits.combine(expr.op, result.emplace_back(roomFor(1, count == 1 ? wish : DigitsRef())[0]), a, b);
  }
  return result;
}

void NativeValues::divide(DigitsRef quotient, DigitsRef remainder, const Expr& number, const Expr& divisor) {
  Digits rest = temporaries(llvm::divideCeil(divisor.range.width() + 1, 4)), work = temporaries(widthOf(number.range));
  assign(work, number);
  digits.divide(work, rest, evaluate(divisor, widthOf(divisor.range)), temporaries(1 + (work.size() > 4)));
  digits.move(quotient, work);
  digits.move(remainder, rest);
}

Digits NativeValues::reachable(DigitsRef cell) {
  Digits moved = cell;
  constexpr std::array spare{R0, R10, R5, R9};
  size_t inMemory = llvm::count_if(cell, [](Digit digit) { return digit.home == Home::Cell; });
  for (Digit& digit : moved)
    if (digit.home == Home::Cell)
      digit = digits.fetch(digit, spare[--inMemory]);
  return moved;
}

/// A word's digits lie in the same cell of consecutive pages.
void NativeValues::accessWord(const Expr& address, DigitsRef word, bool isStore) {
  Digits at = evaluate(address, 3);
  for (unsigned index = 0; index < word.size(); ++index) {
    bool isInMemory = word[index].home == Home::Cell;
    if (!index || word[index - 1].home == Home::Cell || (isStore && isInMemory)) {
      Digits parts = reachable({isStore ? word[index] : Digit(), at[2], at[0], at[1]});
      digits.move({R1, R2, R4}, DigitsRef(parts).drop_front());
      if (isStore)
        digits.move(R0, parts[0]);
    } else if (isStore) {
      digits.move(R0, word[index]);
    }
    code.set(R3, GameLayout::firstHeapPage + index);
    code.emit(isStore ? Opcode::Save : Opcode::Load);
    if (!isStore)
      digits.move(word[index], R0);
  }
  restorePage();
}

void NativeValues::note(Junction& target) { target.known = code.knownAlsoIn(target.known.value_or(code.known)); }

void NativeValues::jump(Junction& target) {
  note(target);
  code.jump(target.label);
}

void NativeValues::arrive(Junction& junction, bool fallsIn) {
  if (fallsIn)
    note(junction);
  code.bind(junction.label);
  code.known = junction.known.value_or(code.known);
}

void NativeValues::jumpIf(Register value, bool isNonZero, Junction& target) {
  note(target);
  isNonZero ? code.jumpIfNonZero(value, target.label) : code.jumpIfZero(value, target.label);
}

void NativeValues::branchIfDifferent(DigitsRef left, DigitsRef right, bool when, Junction& target) {
  Junction differs = newJunction();
  for (size_t index = 0; index < left.size(); ++index) {
    bool decides = when || index + 1 == left.size();
    jumpIf(digits.difference(left[index], right[index]), when || !decides, decides ? target : differs);
  }
  arrive(differs);
}

void NativeValues::branch(const Expr& condition, bool when, Junction& target) {
  if (condition.op == Op::Not)
    return branch(condition.operands[0], !when, target);
  bool areFlags = (condition.op == Op::And || condition.op == Op::Or) && !condition.canTrap() &&
                  llvm::all_of(condition.operands, [](const Expr& operand) { return operand.range.isFlag(); });
  if (areFlags) {
    Junction decided = newJunction();
    bool shortCut = condition.op == Op::Or;
    branch(condition.operands[0], shortCut, shortCut == when ? target : decided);
    branch(condition.operands[1], when, target);
    return arrive(decided);
  }
  if (condition.op != Op::Eq && condition.op != Op::Lt)
    return branchIfDifferent(evaluate(condition, widthOf(condition.range)), digitsOf(0, widthOf(condition.range)), when,
                             target);
  const Expr &first = condition.operands[0], &second = condition.operands[1];
  ir::Range both = join(first.range, second.range);
  bool isSignedOrder = condition.op == Op::Lt && !both.isNatural();
  size_t width = widthOf(both) + (isSignedOrder && !second.is(0));
  Digits left = evaluate(first, width), right = evaluate(second, width);
  if (condition.op == Op::Eq)
    return branchIfDifferent(left, right, !when, target);
  if (!isSignedOrder)
    return jumpIf(digits.fetch(digits.subtract({}, left, right, true)), when, target);
  Digits difference = second.is(0) ? left : temporaries(width);
  digits.subtract(difference, left, right);
  code.mask(R0, digits.fetch(difference.back()), 8, R2);
  jumpIf(R0, when, target);
}

} // namespace nzc::click4
