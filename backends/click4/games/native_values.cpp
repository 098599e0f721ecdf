#include "backends/click4/games/native_values.h"

#include "ir/builder.h"

namespace nzc::click4 {

using ir::Expr;
using ir::Op;
using Home = Digit::Home;

namespace {

/// With a constant on the right, the left operand may be computed where the result goes, if that is cheap to reach.
DigitsRef inPlace(const Expr& right, DigitsRef wish) {
  return right.isConstant() && llvm::all_of(wish, [](Digit digit) { return digit.home == Home::Register; })
             ? wish
             : DigitsRef();
}

} // namespace

NativeValues::NativeValues(Assembler& code, const Game& game, Variables& variables, Label trap)
    : code(code), digits(code, game.layout.page(), R5, R10), game(game), module(game.module), variables(variables),
      trap(trap), digitsRead(module.regions) {
  for (const ir::Function& function : module.functions)
    ir::forEachExpr(function.body, [&](const Expr& node) {
      if (node.op == Op::Load)
        digitsRead[node.immediate] = std::max(digitsRead[node.immediate], widthOf(node.range));
    });
}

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
  return extended(compute(expr, std::clamp<size_t>(count, 1, widthOf(expr.range)), wish), expr.range, count);
}

Digits NativeValues::extended(Digits number, ir::Range range, size_t count) {
  Digit sign;
  if (number.size() < count && !range.isNatural())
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
  assert(count > 0);
  auto amount = [&] {
    assert(expr.operands[1].isConstant() && expr.operands[1].immediate >= 0 && "other shifts are routines");
    return size_t(std::min<int64_t>(expr.operands[1].immediate, module.wordBits));
  };
  switch (expr.op) {
  case Op::Local: return variables.read({Variables::Sort::Local, function, expr.immediate}, count);
  case Op::Global:
    if (std::optional<unsigned> address = game.addressOfGlobal(expr.immediate))
      return compute(ir::load(*address, ir::anyRegion), count, wish);
    return variables.read({Variables::Sort::Global, 0, expr.immediate}, count);
  case Op::HeapEnd: return digitsOf(game.heapEnd(), count);
  case Op::Add:
  case Op::Sub: return computeSum(expr, count, wish);
  case Op::And:
  case Op::Or:
  case Op::Xor: return computeBits(expr, count, wish);
  case Op::Load: {
    Digits address = evaluate(expr.operands[0], 3);
    bool isSafe =
        wish.size() >= count && llvm::none_of(address, [&](Digit digit) { return llvm::is_contained(wish, digit); });
    Digits word = isSafe ? wish.take_front(count).vec() : temporaries(count);
    accessWord(address, word, false);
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
    assert((expr.op == Op::Eq || expr.op == Op::Lt || expr.op == Op::Not) && "the rest were expanded");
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
  if (bits * number.size() > 4) {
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
  Digits left = evaluate(first, width, inPlace(second, wish)), right = evaluate(second, width),
         result = roomFor(width, wish, left, right);
  expr.op == Op::Add ? digits.add(result, left, right) : digits.subtract(result, left, right);
  if (isChecked) {
    Digit sign = temporaries(1)[0];
    digits.spreadSign(sign, result[width - 2]);
    code.jumpIfNonZero(digits.difference(sign, result.back()), trap);
    code.noteFailure(ir::error::overflow.str());
    canTrap = true;
  }
  return DigitsRef(result).take_front(count);
}

Digits NativeValues::computeBits(const Expr& expr, size_t count, DigitsRef wish) {
  Digits right = evaluate(expr.operands[1], count);
  Digit neutral = expr.op == Op::And ? 15U : 0U;
  bool changesNothing = llvm::all_of(right, [&](Digit digit) { return digit == neutral; });
  Digits left = evaluate(expr.operands[0], count, changesNothing ? wish : inPlace(expr.operands[1], wish)), result;
  auto isFree = [&](size_t index) {
    return index < wish.size() &&
           llvm::none_of(std::array{DigitsRef(result), DigitsRef(left).drop_front(index + 1),
                                    DigitsRef(right).drop_front(index + 1)},
                         [&](DigitsRef needed) { return llvm::is_contained(needed, wish[index]); });
  };
  for (size_t index = 0; index < count; ++index) {
    Digit a = left[index], b = right[index];
    if (a == neutral || b == neutral)
      result.push_back(a == neutral ? b : a);
    else if (expr.op == Op::And && (a == Digit() || b == Digit()))
      result.emplace_back();
    else
      digits.combine(expr.op, result.emplace_back(isFree(index) ? wish[index] : temporaries(1)[0]), a, b);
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

void NativeValues::setAddressRegisters(DigitsRef targets, Digits sources, DigitsRef spare) {
  assert(sources.size() >= targets.size());
  Digits waiting{R0};
  llvm::copy_if(spare, std::back_inserter(waiting), [&](Digit digit) { return !llvm::is_contained(sources, digit); });
  size_t inMemory = llvm::count_if(sources, [](Digit digit) { return digit.home == Home::Cell; });
  assert(inMemory <= waiting.size() && "each digit from memory needs a register to wait in");
  for (Digit& digit : sources)
    if (digit.home == Home::Cell) {
      digits.move(waiting[--inMemory], digit);
      digit = waiting[inMemory];
    }
  digits.move(targets, sources);
}

void NativeValues::accessWord(DigitsRef address, DigitsRef word, bool isStore) {
  assert(address.size() == 3);
  for (unsigned index = 0; index < word.size(); ++index) {
    bool isAimed = index && word[isStore ? index : index - 1].home != Home::Cell;
    if (isAimed && isStore)
      digits.move(R0, word[index]);
    else if (!isAimed)
      setAddressRegisters(DigitsRef({R1, R2, R4, R0}).drop_back(!isStore),
                          {address[2], address[0], address[1], isStore ? word[index] : Digit()}, {R10, R5, R7});
    code.set(R3, game.words().firstPage() + index);
    isStore ? code.save() : code.load();
    if (!isStore)
      digits.move(word[index], R0);
  }
}

void NativeValues::loadWord(DigitsRef word, const Expr& address) { accessWord(evaluate(address, 3), word, false); }
void NativeValues::storeWord(const Expr& address, DigitsRef word) { accessWord(evaluate(address, 3), word, true); }

void NativeValues::storeWord(const Expr& address, const Expr& value, ir::Region region) {
  // With four digits in memory, R7 is needed for one to wait in.
  startStatement({R6});
  Digits at = evaluate(address, 3);
  accessWord(at, evaluate(value, region == ir::anyRegion ? module.wordBits / 4 : digitsRead[region]), true);
}

void NativeValues::note(Junction& target, int64_t ticks) {
  target.known = code.knownAlsoIn(target.known.value_or(code.known));
  target.ticks = std::max(target.ticks, code.ticks + ticks);
}

void NativeValues::jump(Junction& target) {
  code.jump(target.label);
  note(target);
}

void NativeValues::arrive(Junction& junction, bool fallsIn) {
  if (fallsIn)
    note(junction);
  code.bind(junction.label);
  if (!junction.known)
    return;
  code.known = *junction.known;
  code.ticks = junction.ticks;
}

void NativeValues::jumpIf(Register value, bool isNonZero, Junction& target) {
  isNonZero ? code.jumpIfNonZero(value, target.label) : code.jumpIfZero(value, target.label);
  note(target, Assembler::ticksOfTaking);
}

void NativeValues::branchIfAny(llvm::ArrayRef<std::function<Register()>> tests, bool when, Junction& target) {
  if (tests.empty())
    return jumpIf(digits.fetch(0U), when, target);
  Junction found = newJunction();
  for (const auto& test : tests) {
    bool decides = when || &test == &tests.back();
    jumpIf(test(), when || !decides, decides ? target : found);
  }
  arrive(found);
}

void NativeValues::branchIfDifferent(DigitsRef left, DigitsRef right, bool when, Junction& target) {
  assert(left.size() == right.size());
  std::vector<std::function<Register()>> tests;
  for (size_t index = 0; index < left.size(); ++index)
    if (left[index] != right[index])
      tests.emplace_back([=, this] { return digits.difference(left[index], right[index]); });
  branchIfAny(tests, when, target);
}

void NativeValues::branchIfOverlapping(DigitsRef number, DigitsRef mask, bool when, Junction& target) {
  assert(number.size() == mask.size() && llvm::all_of(mask, std::mem_fn(&Digit::isConstant)));
  std::vector<std::function<Register()>> tests;
  for (size_t index = 0; index < number.size(); ++index)
    if (number[index] != Digit() && mask[index] != Digit())
      tests.emplace_back([=, this] { return digits.overlap(number[index], mask[index].index); });
  branchIfAny(tests, when, target);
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
  if (condition.op != Op::Eq && condition.op != Op::Lt) {
    bool isMasked = condition.op == Op::And && condition.operands[1].isConstant();
    size_t width = widthOf(condition.range);
    return branchIfOverlapping(evaluate(isMasked ? condition.operands[0] : condition, width),
                               digitsOf(isMasked ? condition.operands[1].immediate : -1, width), when, target);
  }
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
  jumpIf(digits.overlap(difference.back(), 8), when, target);
}

} // namespace nzc::click4
