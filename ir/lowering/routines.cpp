// No step here may overflow unless the result does, so signs are removed with `~`, which the smallest integer survives.
#include "ir/lowering/routines.h"

namespace nzc::ir {
namespace {

const Variable first{0}, second{1};

/// For what range analysis cannot see.
Expr atLeast(int64_t low, Expr value) {
  value.range = meet(value.range, {low, Range().high});
  return value;
}

Expr doubled(Variable value, Safety safety) { return apply(Op::Add, value, value, safety); }

/// Visits the bits of `words` from the highest, which is where a machine without shifts can see them: as the sign.
void forEachBit(Builder& code, llvm::ArrayRef<Variable> words, Builder::Code visit) {
  Variable left = code.let(code.module.wordBits);
  code.loopWhile(left, [&] {
    visit();
    for (Variable word : words)
      code.set(word, doubled(word, Safety::Wrapping));
    code.set(left, left - 1);
  });
}

/// With a negative second factor, x * y = (-x) * ~y + (-x).
void multiply(Builder& code, Safety safety) {
  Variable product = code.let(0), bit = code.let(1);
  code.when(less(second, 0), [&] {
    code.set(first, apply(Op::Sub, 0, first, safety));
    code.set(second, ~second);
    code.set(product, first);
  });
  code.loop([&](Label done) {
    code.when(second & bit, [&] {
      code.set(product, apply(Op::Add, product, first, safety));
      code.set(second, second - bit);
    });
    code.leaveIf(!second, done);
    code.set(first, doubled(first, safety));
    code.set(bit, bit + bit);
  });
  code.returnValues({product});
}

/// A product that has wrapped does not give the first factor back when it is divided by the second.
void multiplyOrMax(Builder& code) {
  Range word = code.module.word();
  auto giveProduct = [&] { code.returnValues({apply(Op::Mul, first, second, Safety::Wrapping)}); };
  Expr half = int64_t(1) << (code.module.wordBits / 2 - 1);
  code.when(apply(Op::Within, first, half), [&] { code.when(apply(Op::Within, second, half), giveProduct); });
  code.when(!second, [&] { code.returnValues({0}); });
  code.when(equal(second, -1), [&] {
    code.when(equal(first, word.low), [&] { code.returnValues({word.high}); });
    code.returnValues({0 - first});
  });
  Variable product = code.let(apply(Op::Mul, first, second, Safety::Wrapping));
  code.when(equal(code.perform(Op::DivMod, 0, {product, second})[0], first), [&] { code.returnValues({product}); });
  code.returnValues({word.high});
}

void within(Builder& code) {
  code.when(less(0, second), [&] { code.returnValues({apply(Op::Within, first, atLeast(1, second))}); });
  code.returnValues({0});
}

/// Takes off the largest doubling of the divisor that fits, again and again, so small quotients are quick.
void divideNaturals(Builder& code) {
  Variable quotient = code.let(0);
  code.loopWhile(!less(first, second), [&] {
    Variable multiple = code.let(second), count = code.let(1);
    code.loopWhile(!less(first - multiple, multiple), [&] {
      code.set(multiple, multiple + multiple);
      code.set(count, count + count);
    });
    code.set(first, first - multiple);
    code.set(quotient, quotient + count);
  });
  code.returnValues({quotient, first});
}

void divideSigned(Builder& code) {
  code.trapIf(!second, error::zeroDivision);
  Variable dividend = code.let(first), divisor = code.let(second), isMirrored = code.let(0);
  Variable isNegated = code.let(less(second, 0));
  code.when(less(second, 0), [&] {
    code.when(equal(second, code.module.word().low), [&] {
      code.when(less(0, first), [&] { code.returnValues({-1, first + second}); });
      code.when(equal(first, second), [&] { code.returnValues({1, 0}); });
      code.returnValues({0, first});
    });
    // a / b is -a / -b. One divisor is taken off first, so that -a fits.
    code.set(divisor, 0 - second);
    code.when(
        less(first, 0), [&] { code.set(dividend, second - first); }, [&] { code.set(dividend, 0 - first); });
  });
  code.when(less(dividend, 0), [&] {
    code.set(dividend, ~dividend);
    code.set(isMirrored, 1);
  });
  auto results = code.perform(Op::DivMod, 0, {atLeast(0, dividend), atLeast(1, divisor)});
  Variable quotient = results[0], remainder = results[1];
  code.when(isMirrored, [&] {
    code.set(quotient, ~quotient);
    code.set(remainder, divisor - remainder - 1);
  });
  code.when(isNegated, [&] {
    code.set(remainder, 0 - remainder);
    code.when(less(first, 0), [&] { code.set(quotient, apply(Op::Add, quotient, 1, Safety::Wrapping)); });
  });
  code.returnValues({quotient, remainder});
}

void shift(Builder& code, Op op, Safety safety) {
  if (safety != Safety::Proven)
    code.trapIf(less(second, 0), error::value);
  int64_t longest = code.module.wordBits - (op == Op::Shr);
  code.when(less(longest, second), [&] { code.set(second, longest); });
  code.loopWhile(second, [&] {
    code.set(first, op == Op::Shl ? doubled(first, safety) : first >> 1);
    code.set(second, atLeast(1, second) - 1);
  });
  code.returnValues({first});
}

void combineBits(Builder& code, Op op) {
  Variable result = code.let(0);
  forEachBit(code, {first, second}, [&] {
    Expr ones = less(first, 0) + less(second, 0);
    Expr bit = op == Op::And ? less(1, ones) : op == Op::Or ? less(0, ones) : equal(ones, 1);
    code.set(result, apply(Op::Add, doubled(result, Safety::Wrapping), bit, Safety::Wrapping));
  });
  code.returnValues({result});
}

void index(Builder& code, Safety safety) {
  code.when(less(first, 0), [&] {
    code.set(first, first + second);
    if (safety == Safety::Checked)
      code.trapIf(less(first, 0), error::index);
  });
  if (safety == Safety::Checked)
    code.trapIf(!less(first, second), error::index);
  code.returnValues({first});
}

/// Divides only by powers of ten that are close to the number, which is quick however division is done.
void writeInteger(Builder& code) {
  Range word = code.module.word();
  Variable unit = code.let(1), smallerUnit = code.let(1), digits = code.let(1), extra = code.let(0);
  code.when(less(first, 0), [&] {
    code.perform(Op::WriteByte, 0, {'-'});
    // The smallest integer is written as the largest, with one more in its last digit.
    code.set(first, apply(Op::Sub, 0, first, Safety::Wrapping));
    code.set(extra, less(first, 0));
    code.set(first, apply(Op::Sub, first, extra, Safety::Wrapping));
  });
  code.loop([&](Label done) {
    code.leaveIf(less(word.high / 10, unit), done);
    code.leaveIf(less(first, unit * 10), done);
    code.set(smallerUnit, unit);
    code.set(unit, unit * 10);
    code.set(digits, digits + 1);
  });
  code.loop([&](Label) {
    auto parts = code.perform(Op::DivMod, 0, {atLeast(0, first), atLeast(1, unit)});
    code.set(digits, digits - 1);
    code.when(!digits, [&] {
      code.perform(Op::WriteByte, 0, {parts[0] + extra + '0'});
      code.returnValues({});
    });
    code.perform(Op::WriteByte, 0, {parts[0] + '0'});
    code.set(first, parts[1]);
    code.when(
        less(smallerUnit, unit), [&] { code.set(unit, smallerUnit); }, [&] { code.set(first, first * 10); });
  });
}

/// The digits are summed as a negative number, which has room for one more.
void readInteger(Builder& code, Op op) {
  auto checked = [](Op op, Expr a, Expr b) { return apply(op, std::move(a), std::move(b), Safety::Checked); };
  // `sign` is not 0 once a digit has to come: after a sign or an underscore.
  Variable value = code.let(0), found = code.let(0), sign = code.let(0);
  auto finish = [&](Expr isFound, Expr lineEnded, Expr wasAtEnd, Expr digitLeft) {
    code.when(!equal(sign, '-'), [&] { code.set(value, checked(Op::Sub, 0, value)); });
    std::vector<Expr> results{value, std::move(isFound), std::move(lineEnded), std::move(wasAtEnd),
                              std::move(digitLeft)};
    results.resize(info(op).pushes);
    code.returnValues(std::move(results));
  };
  code.loop([&](Label) {
    Variable byte = code.perform(Op::ReadByte)[0];
    code.block([&](Label next) {
      code.when(less('9', byte), [&] {
        code.trapIf(!equal(byte, '_') + !found, error::value);
        code.set(found, 0);
        code.when(!sign, [&] { code.set(sign, '+'); });
        code.leave(next);
      });
      code.when(less('/', byte), [&] {
        if (op == Op::ReadHead)
          code.when(!less(-roomForDigit(code.module.wordBits), value), [&] { finish(1, 0, 0, byte); });
        code.set(value, checked(Op::Add, checked(Op::Mul, value, 10), '0' - byte));
        code.set(found, 1);
        code.leave(next);
      });
      code.when(less(' ', byte), [&] {
        code.trapIf(found + sign, error::value);
        code.set(sign, byte);
        code.leaveIf(equal(byte, '-') + equal(byte, '+'), next);
        code.trap(error::value);
      });
      code.when(byte, [&] { code.trapIf(less(byte, '\t') + less('\r', byte) - equal(byte, ' '), error::value); });
      code.when(!found, [&] { code.trapIf(sign, error::value); });
      finish(found, !!(equal(byte, '\n') + !byte), !(byte + found), 0);
    });
  });
}

} // namespace

void buildRoutine(Builder& code, RoutineKind kind) {
  assert(code.function.body.empty() && int(code.function.parameters) == info(kind.op).pops);
  switch (kind.op) {
  case Op::Mul: return multiply(code, kind.safety);
  case Op::DivMod: return kind.isNatural ? divideNaturals(code) : divideSigned(code);
  case Op::Shl:
  case Op::Shr: return shift(code, kind.op, kind.safety);
  case Op::Index: return index(code, kind.safety);
  case Op::WriteInt: return writeInteger(code);
  case Op::MulOrMax: return multiplyOrMax(code);
  case Op::Within: return within(code);
  case Op::ReadHead:
  case Op::ReadInt: return readInteger(code, kind.op);
  default: assert(kind.op == Op::And || kind.op == Op::Or || kind.op == Op::Xor); return combineBits(code, kind.op);
  }
}

} // namespace nzc::ir
