#include "frontend/lower/long_integers.h"

#include "ir/long_integers.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::frontend {
namespace {

using ir::Op;

constexpr ir::Range plainStarts{-(int64_t(1) << 60), int64_t(1) << 60}, plainSteps{-(1 << 12), 1 << 12},
    plainValues{2 * plainStarts.low, 2 * plainStarts.high};

bool isStep(const Value& value) {
  return value.is(TypeKind::Bool) || (value.constant() && plainSteps.contains(*value.constant()));
}

bool isMask(const Value& value) {
  return !value.type->isUnbounded() && (value.is(TypeKind::Bool) || value.constant().value_or(-1) >= 0);
}

/// Whether the result is no further from 0 than a plain operand, whatever the other is.
bool isBoundedByOperand(Op op, const Value& left, const Value& right) {
  switch (op) {
  case Op::Div:
  case Op::Shr: return !left.type->isUnbounded();
  case Op::Mod: return !right.type->isUnbounded();
  case Op::And: return isMask(left) || isMask(right);
  default: return false;
  }
}

Hook hookFor(Op op) {
  switch (op) {
  case Op::Add: return Hook::LongSum;
  case Op::Sub: return Hook::LongDifference;
  case Op::Mul: return Hook::LongProduct;
  case Op::Div: return Hook::LongQuotient;
  case Op::Mod: return Hook::LongRemainder;
  case Op::Shl: return Hook::LongLeftShift;
  case Op::Shr: return Hook::LongRightShift;
  case Op::And: return Hook::LongAnd;
  case Op::Or: return Hook::LongOr;
  case Op::Xor: return Hook::LongXor;
  default: assert(op == Op::Lt); return Hook::LongLess;
  }
}

} // namespace

bool LongIntegers::mayBeLong(Op op, const Value& left, const Value& right, bool areUsers) const {
  if (left.type->isUnbounded() || right.type->isUnbounded())
    return true;
  if (!areUsers || isBoundedByOperand(op, left, right))
    return false;
  if (left.constant() && right.constant()) {
    ir::Evaluation result = ir::evaluate(op, ir::Safety::Checked, module.wordBits, *left.constant(), *right.constant());
    return result.error || !plainStarts.contains(result.value);
  }
  if (op == Op::Add || op == Op::Sub)
    return !isStep(left) && !isStep(right);
  return !left.is(TypeKind::Bool) || !right.is(TypeKind::Bool) || op == Op::Shl;
}

Value LongIntegers::operate(Op op, const Value& left, const Value& right, bool areUsers) {
  auto wordOf = [&](const Value& operand) {
    ir::Expr word = operand.word();
    if (areUsers && !operand.type->isUnbounded() && !word.isConstant())
      word.range = meet(word.range, plainValues);
    return integer(std::move(word));
  };
  Value result;
  ir::Body call = code().capture([&] { result = library.call(hookFor(op), {wordOf(left), wordOf(right)}); });
  if (result.isUnknown())
    return result;
  assert(call.front().op == Op::Call);
  module.functions[call.front().immediate].standsFor = op;
  code().emit(std::move(call));
  return op == Op::Lt || isBoundedByOperand(op, left, right) ? result : asUnbounded(result);
}

Value LongIntegers::fromWord(const Value& value) {
  if (value.type->isUnbounded())
    return value;
  ir::Expr isShort = compute(Op::Within, value.word(), ir::shortLimit);
  return asUnbounded(choose(
      isShort, [&] { return integer(value.word()); },
      [&] { return library.call(Hook::LongOfWord, {integer(value.word())}); }));
}

Value LongIntegers::isHandle(const ir::Expr& word) const {
  return boolean(compute(Op::Eq, compute(Op::Within, word, ir::shortLimit), 0));
}

Value LongIntegers::asUnbounded(const Value& value) const {
  return program.options.isUnbounded && !value.isUnknown() ? Value{types.unbounded, value.words} : value;
}

Value LongIntegers::constant(const llvm::APInt& value) {
  if (value.isSignedIntN(module.wordBits) && ir::shortIntegers.contains(value.getSExtValue())) {
    Value word = integer(value.getSExtValue());
    return plainStarts.contains(*word.constant()) ? word : asUnbounded(word);
  }
  if (!value.isSignedIntN(module.wordBits))
    library.noteTrait(trait::expectsLong);
  auto [entry, isNew] = constants.try_emplace(llvm::toString(value, 16, /*Signed=*/true), globals);
  globals += isNew;
  ir::Expr kept(Op::Global, entry->second);
  code().when(!kept, [&] {
    if (Value built = build(value); !built.isUnknown())
      code().setGlobal(kept.immediate, built.word());
  });
  return asUnbounded(integer(code().let(kept)));
}

Value LongIntegers::build(const llvm::APInt& value) {
  constexpr unsigned firstBits = 62, moreBits = 32;
  if (value.isSignedIntN(firstBits))
    return integer(value.getSExtValue());
  return library.call(Hook::LongScaledSum, {build(value.ashr(moreBits)), integer(int64_t(1) << moreBits),
                                            integer(int64_t(value.extractBitsAsZExtValue(moreBits, 0)))});
}

bool LongIntegers::isBetterComputed(const Constant& constant, const Node& node) const {
  constexpr unsigned mostBits = 512;
  return program.options.isUnbounded && !node.is(Kind::Number) &&
         (constant.isTooLarge || !constant.value.isSignedIntN(mostBits));
}

} // namespace nzc::frontend
