#include "backends/click4/games/lowering/expressions.h"

namespace nzc::click4::nibbles {

using ir::Expr;
using ir::Op;

namespace {

/// The fewest low digits that tell whether a value in that range is 0.
size_t digitsToTellZero(ir::Range range) {
  auto magnitude = [](int64_t value) { return value < 0 ? -uint64_t(value) : uint64_t(value); };
  return std::max<size_t>(llvm::divideCeil(std::bit_width(std::max(magnitude(range.low), magnitude(range.high))), 4),
                          1);
}

/// What makes an `i8` of its bits changes none of them.
const Expr* bitsOfSignedWrap(const Expr& expr, size_t count) {
  const Expr &first = expr.operands[0], &second = expr.operands[1];
  bool matches = first.op == Op::Xor && second.isConstant() && count > 0 && count < 16 && !expr.canTrapItself() &&
                 std::abs(second.immediate) == int64_t(8) << 4 * (count - 1) &&
                 first.operands[1].is(std::abs(second.immediate));
  return matches ? first.operands.data() : nullptr;
}

} // namespace

Number Expressions::evaluate(const Expr& expr, size_t count) {
  if (expr.isConstant() || (!count && !expr.canTrap()))
    return constant(expr.immediate, count);
  size_t needed = std::clamp<size_t>(count, 1, widthOf(expr.range));
  Number number = compute(expr, needed);
  number.resize(needed);
  return resized(code, std::move(number), expr.range, count);
}

Number Expressions::compute(const Expr& expr, size_t count) {
  switch (expr.op) {
  case Op::Local: return llvm::to_vector<4>(storage.local(code.origin.function, expr.immediate));
  case Op::Global: return storage.readGlobal(expr.immediate, count);
  case Op::HeapEnd: return constant(game.heapEnd(), count);
  case Op::Load:
    return storage.load(expr.immediate, evaluate(expr.operands[0], storage.digitsOfAddress(expr.immediate)), count);
  case Op::Add:
  case Op::Sub: return computeSum(expr, count);
  case Op::Mul: return computeProduct(expr, count);
  case Op::Shl:
  case Op::Shr: return computeShift(expr, count);
  case Op::Index: return computeIndex(expr);
  case Op::And:
  case Op::Or:
  case Op::Xor: {
    Number left = evaluate(expr.operands[0], count), right = evaluate(expr.operands[1], count);
    for (auto [a, b] : llvm::zip(left, right))
      a = combine(code, expr.op, a, b);
    return left;
  }
  default: return computeFlag(expr);
  }
}

void Expressions::require(llvm::StringRef error, llvm::function_ref<void(Ways)> test) {
  BlockId passed = code.newBlock(), failed = code.newBlock();
  test({passed, failed});
  code.begin(failed);
  code.end({.kind = Exit::Kind::Fail, .detail = game.module.internText(error)});
  code.begin(passed);
}

Number Expressions::computeSum(const Expr& expr, size_t count) {
  if (const Expr* bits = bitsOfSignedWrap(expr, count))
    return evaluate(*bits, count);
  bool isChecked = expr.safety == ir::Safety::Checked;
  size_t width = isChecked ? game.module.wordBits / 4 : count;
  Number left = evaluate(expr.operands[0], width), right = evaluate(expr.operands[1], width);
  Number result = expr.op == Op::Add ? add(code, left, right) : subtract(code, left, right);
  if (!isChecked)
    return result;
  // Two numbers of one sign have overflowed if their sum has the other.
  Value top = left.back(), added = expr.op == Op::Add ? right.back() : code.invert(right.back());
  if (top.isConstant())
    std::swap(top, added);
  require(ir::error::overflow, [&](Ways fits) {
    constexpr NibbleSet natural = 0x00FF, negative = 0xFF00;
    auto branchOnSign = [&](NibbleSet sign) {
      code.continueIf(fits.yes, [&](Ways agrees) { code.branchIfAmong(top, sign, agrees); });
      code.branchIfAmong(result.back(), sign, fits);
    };
    BlockId goesDown = code.newBlock();
    code.continueIf(goesDown, [&](Ways goesUp) { code.branchIfAmong(added, natural, goesUp); });
    branchOnSign(natural);
    code.begin(goesDown);
    branchOnSign(negative);
  });
  return result;
}

Number Expressions::computeProduct(const Expr& expr, size_t count) {
  auto digitsAsFactor = [&](const Expr& factor) {
    return factor.range.isNatural() ? std::min(count, widthOf(factor.range)) : count;
  };
  const Expr *first = expr.operands.data(), *second = first + 1;
  Number left = evaluate(*first, count), right = evaluate(*second, count);
  if (first->isConstant() || (!second->isConstant() && digitsAsFactor(*first) < digitsAsFactor(*second))) {
    std::swap(first, second);
    std::swap(left, right);
  }
  constexpr size_t mostDigitsByTables = 4;
  if (!second->isConstant() || digitsAsFactor(*first) > mostDigitsByTables)
    return multiply(code, left, NumberRef(right).take_front(digitsAsFactor(*second)));
  if (second->immediate >= 0)
    return multiply(code, left, second->immediate);
  return subtract(code, Number(count), multiply(code, left, -uint64_t(second->immediate)));
}

Number Expressions::computeShift(const Expr& expr, size_t count) {
  assert(expr.operands[1].isConstant() && expr.operands[1].immediate >= 0 && "other shifts are routines");
  const Expr& operand = expr.operands[0];
  auto amount = size_t(std::min<int64_t>(expr.operands[1].immediate, game.module.wordBits));
  if (expr.op == Op::Shl) {
    Number number(std::min(amount / 4, count)), rest = evaluate(operand, count - number.size());
    llvm::append_range(number, amount % 4 && !rest.empty() ? multiply(code, rest, 1U << amount % 4) : rest);
    return number;
  }
  size_t kept = std::max(count, std::min(count + 1, std::max(widthOf(operand.range), amount / 4) - amount / 4));
  Number number = evaluate(operand, amount / 4 + kept);
  return shiftRight(code, NumberRef(number).take_back(kept), amount % 4, !operand.range.isNatural());
}

Number Expressions::computeIndex(const Expr& expr) {
  const Expr &index = expr.operands[0], &length = expr.operands[1];
  size_t width = widthOf(join(index.range, length.range));
  Number position = evaluate(index, width), limit = evaluate(length, width);
  if (!index.range.isNatural()) {
    Number given = std::exchange(position, code.let(position));
    BlockId done = code.newBlock();
    code.continueIf(done, [&](Ways isNegative) { branchIfLess(code, given, Number(width), -1, isNegative); });
    code.assign(position, add(code, given, limit));
    code.begin(done);
  }
  // Without its sign, a position that is still negative is beyond any length.
  if (expr.safety == ir::Safety::Checked)
    require(ir::error::index, [&](Ways isInside) { branchIfLess(code, position, limit, 0, isInside); });
  position.resize(std::max(width, widthOf(expr.range)));
  return position;
}

Number Expressions::computeFlag(const Expr& expr) {
  assert(llvm::is_contained(std::array{Op::Eq, Op::Lt, Op::Within, Op::Not}, expr.op) && "the rest were expanded");
  Number flag = code.let(Value(0));
  BlockId done = code.newBlock();
  code.continueIf(done, [&](Ways holds) { branch(expr, holds); });
  code.assign(flag, Value(1));
  code.begin(done);
  return flag;
}

bool Expressions::hasTablesToDivideBy(ir::Range divisors) {
  if (divisors.isConstant() && divisors.low < 16 && divisorsWithTables.size() < game.layout.mostDivisors())
    divisorsWithTables.insert(divisors.low);
  return divisors.isConstant() && divisorsWithTables.contains(divisors.low);
}

std::array<std::pair<Number, ir::Range>, 2> Expressions::divide(const Expr& number, const Expr& divisor) {
  ir::Range given = meet(number.range, game.module.word()), divisors = meet(divisor.range, game.module.word());
  if (given.isEmpty() || divisors.isEmpty())
    given = divisors = ir::Range::exactly(1);
  // A number that can be negative first goes up by a multiple of its constant divisor.
  int64_t times = given.isNatural() ? 0 : -int64_t(ir::floorDivide(given.low, divisors.low));
  ir::Range raised{given.low + times * divisors.low, given.high + times * divisors.low};
  size_t width = digitsFor(raised);
  Number natural = add(code, evaluate(number, width), constant(times * divisors.low, width));
  natural = resized(code, std::move(natural), raised, width);
  Number by = evaluate(divisor, widthOf(divisors));
  Division division = width > 1 && hasTablesToDivideBy(divisors) ? divideByTables(code, natural, divisors.low)
                                                                 : nibbles::divide(code, natural, raised, by, divisors);
  ir::Range quotients{raised.low / divisors.high - times, raised.high / divisors.low - times},
      remainders{0, std::min(raised.high, divisors.high - 1)};
  division.quotient.resize(digitsFor(quotients));
  division.remainder.resize(digitsFor(remainders));
  return {{{add(code, division.quotient, constant(-times, division.quotient.size())), quotients},
           {division.remainder, remainders}}};
}

void Expressions::branchIfOverlapping(const Expr& a, const Expr& b, size_t count, Ways ways) {
  Number left = evaluate(a, count), right = evaluate(b, count);
  for (size_t index = 0; index < count; ++index)
    code.continueIf(ways.yes, [&](Ways isApart) {
      if (!right[index].isConstant())
        return code.branch(code.sum(code.nand(left[index], right[index]), 1), !isApart);
      NibbleSet apart = 0;
      forEachMember(anyNibble, [&](unsigned nibble) { apart |= nibble & right[index].constant() ? 0 : only(nibble); });
      code.branchIfAmong(left[index], apart, isApart);
    });
  code.jump(ways.no);
}

void Expressions::branchIfWithin(const Expr& value, int64_t limit, Ways ways) {
  ir::Range both = join(meet(value.range, game.module.word()), {value.range.isNatural() ? 0 : -limit, limit});
  size_t width = digitsFor(both);
  Number number = evaluate(value, width);
  if (!both.isNatural())
    code.continueIf(ways.no,
                    [&](Ways isAbove) { branchIfLess(code, number, constant(-limit, width), both.low, !isAbove); });
  branchIfLess(code, number, constant(limit, width), both.low, ways);
}

void Expressions::branch(const Expr& condition, Ways ways) {
  if (condition.op == Op::Not)
    return branch(condition.operands[0], !ways);
  if (!llvm::is_contained(std::array{Op::And, Op::Or, Op::Eq, Op::Lt, Op::Within}, condition.op))
    return branchIfNonZero(
        code, evaluate(condition, std::min(digitsToTellZero(condition.range), widthOf(condition.range))), ways);
  const Expr &first = condition.operands[0], &second = condition.operands[1];
  ir::Range both = meet(join(first.range, second.range), game.module.word());
  if (condition.op == Op::Within)
    return branchIfWithin(first, second.immediate, ways);
  if (condition.op == Op::Eq || condition.op == Op::Lt) {
    size_t width = digitsFor(both);
    if (condition.op == Op::Eq && both.within(ir::Range::word(60)))
      width =
          std::min(width, digitsToTellZero({first.range.low - second.range.high, first.range.high - second.range.low}));
    Number left = evaluate(first, width), right = evaluate(second, width);
    return condition.op == Op::Eq ? branchIfEqual(code, left, right, ways)
                                  : branchIfLess(code, left, right, both.low, ways);
  }
  if (second.canTrap() && condition.op == Op::Or)
    return branchIfNonZero(code, evaluate(condition, widthOf(condition.range)), ways);
  if (condition.op == Op::And && (second.canTrap() || !both.isFlag()))
    return branchIfOverlapping(first, second, widthOf(condition.range), ways);
  bool isAnd = condition.op == Op::And;
  code.continueIf(isAnd ? ways.no : ways.yes, [&](Ways goesOn) { branch(first, isAnd ? goesOn : !goesOn); });
  branch(second, ways);
}

} // namespace nzc::click4::nibbles
