#include "backends/click4/games/lowering/arithmetic.h"

namespace nzc::click4::nibbles {
namespace {

NibbleSet possibleDigits(ir::Range range, size_t index) {
  auto shift = unsigned(std::min<size_t>(4 * index, 63));
  int64_t low = range.low >> shift, high = range.high >> shift;
  if (range.isEmpty() || uint64_t(high) - uint64_t(low) >= 15)
    return anyNibble;
  NibbleSet possible = 0;
  for (int64_t above = 0; above <= high - low; ++above)
    possible |= only(low + above);
  return possible;
}

bool allAre(NumberRef number, unsigned digit) {
  return llvm::all_of(number, [&](Value value) { return value.is(digit); });
}

/// Adds one or takes it away, and goes on to a digit only if the one below has wrapped.
void stepInPlace(Builder& code, NumberRef variables, bool isDown, BlockId done) {
  for (const Value& digit : variables) {
    Value stepped = code.sum(digit, isDown ? 15 : 1);
    code.assign(digit, stepped);
    if (&digit != &variables.back())
      code.continueIf(done, [&](Ways wraps) { code.branchIfAmong(stepped, only(isDown ? 15 : 0), wraps); });
  }
  code.begin(done);
}

Number step(Builder& code, NumberRef number, bool isDown) {
  assert(number.size() > 1);
  if (number.size() > 2) {
    Number result = code.let(number);
    stepInPlace(code, result, isDown, code.newBlock());
    return result;
  }
  if (isDown) {
    Value high = code.incIf(code.sum(number[1], 15), number[0]);
    return {code.sum(number[0], 15), high};
  }
  Value low = code.sum(number[0], 1);
  return {low, code.decIf(code.sum(number[1], 1), low)};
}

bool isFlagOrSign(Value digit) {
  return !(digit.possible & ~(only(0) | only(1))) || !(digit.possible & ~(only(0) | only(15)));
}

/// Whether to add it takes only a few `INC` or `DEC`.
bool isStep(Value digit) { return digit.isConstant() ? (digit.constant() + 2) % 16 <= 4 : isFlagOrSign(digit); }

/// Adds the carry to whichever digit cannot wrap, if either cannot. Gives 1 if it has wrapped.
Value absorb(Builder& code, Value& a, Value& b, Value carry, bool mayWrap) {
  // A flag or a sign is cheap to add, so it stays one.
  if (a.isConstant() || (!b.isConstant() && isFlagOrSign(a)))
    std::swap(a, b);
  if (!mayWrap && a.canBe(15) && !b.canBe(15) && !b.is(0))
    std::swap(a, b);
  if (carry.isConstant())
    carry = !carry.is(0);
  Value wraps = mayWrap || !a.canBe(15) ? 0 : code.carry(a, carry);
  a = carry.isConstant() ? code.sum(a, carry) : code.incIf(a, carry);
  return wraps;
}

/// The upper digits of a sum whose second operand has only its sign there.
Number passCarryOn(Builder& code, NumberRef upper, Value carry, bool isDown) {
  Number result = code.let(upper);
  BlockId done = code.newBlock();
  code.continueIf(done, [&](Ways steps) { code.branch(carry, isDown ? !steps : steps); });
  stepInPlace(code, result, isDown, done);
  return result;
}

/// Two digits and a carry, on their way to a digit and the next carry.
class Column {
public:
  Column(Builder& code, Value a, Value b, Value carry, bool givesCarry) : code(code), a(a), b(b) {
    if (code.program.hasCarryIn && !carry.isConstant() && (givesCarry || !(isStep(a) || isStep(b))))
      carryIn = carry;
    else
      wrapped = absorb(code, this->a, this->b, carry, /*mayWrap=*/!givesCarry);
  }

  bool looksUpSum() const { return carryIn || !(isStep(a) || isStep(b)); }
  Value sum() const { return carryIn ? code.compute(Action::SumWith, {a, b, *carryIn}) : code.sum(a, b); }
  Value carry() const {
    if (carryIn)
      return code.compute(Action::CarryWith, {a, b, *carryIn});
    // At most one of the two is not 0.
    Value own = code.carry(a, b);
    return (code.program.hasCarryIn ? code.sum(own, wrapped) : code.incIf(own, wrapped))
        .within(only(0) | only(code.program.carried()));
  }

private:
  Builder& code;
  Value a, b, wrapped;
  std::optional<Value> carryIn;
};

Number addDigits(Builder& code, NumberRef a, NumberRef b) {
  Number sum(a.size());
  std::optional<Column> column(std::in_place, code, a[0], b[0], 0, a.size() > 1);
  for (size_t next = 1; next < a.size(); ++next) {
    // Two lookups go together. A sum by steps comes last, so that the carry is used while it is still in R0.
    Column lower = *column;
    if (lower.looksUpSum())
      sum[next - 1] = lower.sum();
    Value carry = lower.carry();
    NumberRef upper = b.drop_front(next);
    bool isRestSign = upper.size() > 1 && !carry.isConstant() && (allAre(upper, 0) || allAre(upper, 15));
    if (!isRestSign)
      column.emplace(code, a[next], b[next], carry, next + 1 < a.size());
    if (!lower.looksUpSum())
      sum[next - 1] = lower.sum();
    if (isRestSign) {
      llvm::copy(passCarryOn(code, a.drop_front(next), carry, upper[0].is(15)), &sum[next]);
      return sum;
    }
  }
  sum.back() = column->sum();
  return sum;
}

Value carryOfDigits(Builder& code, NumberRef a, NumberRef b) {
  Value carry;
  for (auto [left, right] : llvm::zip(a, b))
    carry = Column(code, left, right, carry, /*givesCarry=*/true).carry();
  return carry;
}

/// Whether a call may take less code than the digits do.
bool areWide(NumberRef a, NumberRef b) { return a.size() > 2 && !a[2].isConstant() && !b[2].isConstant(); }

} // namespace

size_t digitsFor(ir::Range range) { return std::max<size_t>(llvm::divideCeil(range.width(), 4), 1); }

Number constant(int64_t value, size_t count) {
  Number digits;
  for (; digits.size() < count; value >>= 4)
    digits.emplace_back(unsigned(value));
  return digits;
}

Value signOf(Builder& code, Value top) {
  return top.possible & ~(only(0) | only(15)) ? code.decIf(0, code.carry(top, 8)) : top;
}

Number resized(Builder& code, Number number, ir::Range range, size_t count) {
  for (size_t index = 0; index < number.size(); ++index)
    number[index] = number[index].within(possibleDigits(range, index));
  number.resize(count, number.size() < count && !range.isNatural() ? signOf(code, number.back()) : 0);
  return number;
}

Number add(Builder& code, NumberRef a, NumberRef b) {
  assert(a.size() == b.size());
  if (llvm::all_of(a, std::mem_fn(&Value::isConstant)))
    std::swap(a, b);
  if (a.size() > 1 && b[0].is(0)) {
    Number sum = add(code, a.drop_front(), b.drop_front());
    sum.insert(sum.begin(), a[0]);
    return sum;
  }
  if (a.size() > 1 && (allAre(b, 15) || (b[0].is(1) && allAre(b.drop_front(), 0))) && a[0].canBe(b[0].is(1) ? 15 : 0))
    return step(code, a, b[0].is(15));
  auto write = [&](NumberRef left, NumberRef right) { return addDigits(code, left, right); };
  return areWide(a, b) ? code.share("add", a, b, write) : write(a, b);
}

Value carryOf(Builder& code, NumberRef a, NumberRef b) {
  auto write = [&](NumberRef left, NumberRef right) { return Number{carryOfDigits(code, left, right)}; };
  return (areWide(a, b) ? code.share("carry", a, b, write) : write(a, b))[0];
}

Number invert(Builder& code, NumberRef number) {
  Number result;
  for (Value digit : number)
    result.push_back(code.invert(digit));
  return result;
}

Number subtract(Builder& code, NumberRef a, NumberRef b) {
  if (llvm::all_of(b, std::mem_fn(&Value::isConstant)))
    return add(code, a, add(code, invert(code, b), constant(1, b.size())));
  if (llvm::all_of(a, std::mem_fn(&Value::isConstant)))
    return add(code, invert(code, b), add(code, a, constant(1, a.size())));
  return invert(code, add(code, invert(code, a), b));
}

Value combine(Builder& code, ir::Op op, Value a, Value b) {
  if (a.isConstant())
    std::swap(a, b);
  if (b.isConstant())
    return code.map(
        a, [&](unsigned nibble) { return ir::evaluate(op, ir::Safety::Proven, 8, nibble, b.constant()).value; });
  if (op == ir::Op::Or)
    return code.nand(code.invert(a), code.invert(b));
  Value both = code.nand(a, b);
  return op == ir::Op::And ? code.invert(both) : code.nand(code.nand(a, both), code.nand(b, both));
}

Number shiftRight(Builder& code, NumberRef number, unsigned bits, bool isSigned) {
  Number result;
  for (size_t index = 0; index < number.size(); ++index) {
    bool isTop = index + 1 == number.size();
    Value own = code.map(number[index], [&](unsigned nibble) {
      return (isTop && isSigned ? llvm::SignExtend32<4>(nibble) : int(nibble)) >> bits;
    });
    Value fromAbove = isTop ? 0 : code.map(number[index + 1], [&](unsigned nibble) { return nibble << (4 - bits); });
    result.push_back(code.sum(own, fromAbove));
  }
  return result;
}

} // namespace nzc::click4::nibbles
