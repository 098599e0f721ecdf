#include "frontend/lower/integers.h"

namespace nzc::frontend {
namespace {

using ir::Op;
using ir::Safety;

/// The values that it can have, if its type or a literal says so.
std::optional<ir::Range> rangeOf(const Value& value) {
  if (value.is(TypeKind::Sized))
    return value.type->as<IntFormat>().range();
  if (value.is(TypeKind::Bool))
    return ir::Range{0, 1};
  if (value.type->isBounded())
    return value.type->as<ir::Range>();
  return value.constant() ? std::optional(ir::Range::exactly(*value.constant())) : std::nullopt;
}

bool fits(const Value& value, IntFormat format) {
  std::optional<ir::Range> range = rangeOf(value);
  return range && range->within(format.range());
}

} // namespace

ir::Expr Integers::wrap(ir::Expr word, IntFormat format) {
  if (format.bits >= module.wordBits)
    return word;
  int64_t sign = int64_t(format.isSigned) << (format.bits - 1);
  ir::Expr low = compute(Op::And, std::move(word), int64_t(llvm::maxUIntN(format.bits)));
  return sign ? compute(Op::Sub, compute(Op::Xor, low, sign), sign) : low;
}

Value Integers::narrow(const Value& value, IntFormat format) {
  Value low = value.type->isUnbounded() ? longIntegers.operate(Op::And, value, integer(UINT32_MAX), true) : value;
  return low.isUnknown() ? low : sized(wrap(low.word(), format), format);
}

Value Integers::fitInt(const Value& value) {
  return program.options.isUnbounded ? longIntegers.fromWord(value) : integer(fitWord(value.word()));
}

ir::Expr Integers::fitWord(ir::Expr word) {
  unsigned bits = program.options.intBits;
  if (bits == module.wordBits || (word.isConstant() && llvm::isIntN(bits, word.immediate)))
    return word;
  if (!program.options.checked)
    return wrap(std::move(word), {bits, true});
  code().trapIf(less(word, llvm::minIntN(bits)), ir::error::overflow);
  code().trapIf(less(llvm::maxIntN(bits), word), ir::error::overflow);
  return word;
}

Value Integers::sized(ir::Expr word, IntFormat format) {
  if (!IntFormat{program.options.intBits, true}.holds(format))
    library.noteTrait(trait::wide);
  return {types.make(TypeKind::Sized, format), {std::move(word)}};
}

Value Integers::conform(const Value& value, const Node* annotation) {
  std::optional<IntFormat> format =
      annotation && annotation->is(Kind::Name) ? IntFormat::named(annotation->value) : std::nullopt;
  if (!format || value.isUnknown() || frame().module->scope().binds(annotation->value))
    return value;
  if (!fits(value, *format))
    return error("`" + describe(value.type) + "` does not fit in `" + format->name() + "`",
                 "narrow it with `" + format->name() + "(...)`");
  return sized(value.word(), *format);
}

/// A sized type if one operand has it and the other fits it; otherwise `int`.
TypeRef Integers::typeOfResult(Op op, const Value& left, const Value& right, bool inPlace) {
  auto formatOf = [](const Value& value) { return value.type->as<IntFormat>(); };
  bool isShift = op == Op::Shl || op == Op::Shr;
  // A step such as `x += random() % 3 - 1` wraps as `x` does, whatever its sign.
  bool isStep = inPlace && right.type->isBounded();
  if (left.is(TypeKind::Sized) && (isShift || isStep || fits(right, formatOf(left))))
    return left.type;
  if (right.is(TypeKind::Sized) && !isShift && fits(left, formatOf(right)))
    return right.type;
  return left.is(TypeKind::Sized) && right.is(TypeKind::Sized) ? types.join(left.type, right.type) : types.integer;
}

/// Of the library's code where the walk is. A lambda has no marks of its own, so its module is asked too.
bool Integers::isMarked(Mark mark) {
  return inLibrary() &&
         ((frame().definition && frame().definition->role.has(mark)) || library.isMarked(*frame().module, mark));
}

Value Integers::operate(Op op, const Value& left, const Value& right, bool inPlace) {
  assert(left.type->isInteger() && right.type->isInteger());
  if (TypeRef type = typeOfResult(op, left, right, inPlace); type->is(TypeKind::Sized))
    return narrow(integer(compute(op, left.word(), right.word(), Safety::Wrapping)), type->as<IntFormat>());

  // The library's own bookkeeping is checked whatever the options say, and may use the whole word.
  bool followsOptions = isUsersArithmetic();
  bool isOnWords = isMarked(Mark::Wrapping) || isMarked(Mark::NeverOverflows);
  if (program.options.isUnbounded && !isOnWords && longIntegers.mayBeLong(op, left, right, followsOptions))
    return longIntegers.operate(op, left, right, followsOptions);
  Safety safety = Safety::Checked;
  if ((followsOptions && !program.options.checked) || isMarked(Mark::Wrapping))
    safety = Safety::Wrapping;
  else if (isMarked(Mark::NeverOverflows))
    safety = Safety::Proven;
  ir::Expr word = compute(op, left.word(), right.word(), safety);
  if (!ir::isFallible(op) && left.is(TypeKind::Bool) && right.is(TypeKind::Bool))
    return boolean(word);
  if (followsOptions && ir::isFallible(op) && op != Op::Mod && op != Op::Shr)
    word = fitWord(word);
  if ((left.type->isBounded() || right.type->isBounded()) && rangeOf(left) && rangeOf(right))
    if (ir::Range range = ir::evaluate(op, safety, program.options.intBits, *rangeOf(left), *rangeOf(right)).range;
        !range.isEmpty())
      return bounded(word, range);
  return integer(word);
}

Value Integers::invert(const Value& operand) {
  if (operand.type->isUnbounded())
    return operate(Op::Sub, integer(-1), operand);
  return operand.is(TypeKind::Sized)
             ? narrow(integer(compute(Op::Xor, operand.word(), -1)), operand.type->as<IntFormat>())
             : integer(compute(Op::Sub, -1, operand.word()));
}

Value Integers::compare(Op op, const Value& left, const Value& right) {
  assert(op == Op::Eq || op == Op::Lt);
  const Value &variable = left.constant() ? right : left, &literal = left.constant() ? left : right;
  if (!inLibrary() && variable.is(TypeKind::Sized) && literal.constant() &&
      ir::evaluate(op, Safety::Proven, 64, *rangeOf(left), *rangeOf(right)).range.isConstant()) {
    ir::Range range = *rangeOf(variable);
    warn("this test always gives the same answer, since a `" + describe(variable.type) + "` is from " +
         llvm::Twine(range.low) + " to " + llvm::Twine(range.high));
  }
  if (op == Op::Lt && left.type->isUnbounded() && right.type->isUnbounded())
    return longIntegers.operate(op, left, right, false);
  return boolean(compute(op, left.word(), right.word()));
}

} // namespace nzc::frontend
