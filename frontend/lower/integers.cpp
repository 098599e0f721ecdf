// Arithmetic on `int`, `bool` and the sized types.
#include "frontend/lower/lowering.h"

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

ir::Expr Lowering::compute(Op op, ir::Expr left, ir::Expr right, Safety safety) {
  if (left.isConstant() && right.isConstant())
    if (ir::Evaluation result = ir::evaluate(op, safety, module.wordBits, left.immediate, right.immediate);
        !result.error)
      return result.value;
  bool isNegation = op == Op::Eq && right.is(0);
  return code().share(isNegation ? !std::move(left) : ir::apply(op, std::move(left), std::move(right), safety));
}

ir::Expr Lowering::wrap(ir::Expr word, IntFormat format) {
  if (format.bits >= module.wordBits)
    return word;
  int64_t sign = int64_t(format.isSigned) << (format.bits - 1);
  ir::Expr low = compute(Op::And, std::move(word), llvm::maxUIntN(format.bits));
  return sign ? compute(Op::Sub, compute(Op::Xor, low, sign), sign) : low;
}

/// Floats and `u32` need words of 64 bits. The user's integers keep their own limits inside those.
ir::Expr Lowering::fitInt(ir::Expr word) {
  unsigned bits = program.options.intBits;
  if (bits == module.wordBits || (word.isConstant() && llvm::isIntN(bits, word.immediate)))
    return word;
  if (!program.options.checked)
    return wrap(std::move(word), {bits, true});
  code().trapIf(less(word, llvm::minIntN(bits)), ir::error::overflow);
  code().trapIf(less(llvm::maxIntN(bits), word), ir::error::overflow);
  return word;
}

Value Lowering::sized(IntFormat format, ir::Expr word) {
  if (!IntFormat{program.options.intBits, true}.holds(format))
    traitsSeen.insert("wide");
  return {types.make(TypeKind::Sized, format), {std::move(word)}};
}

/// Only the sized types mean something in an annotation.
Value Lowering::conform(const Value& value, const Node* annotation) {
  std::optional<IntFormat> format =
      annotation && annotation->is(Kind::Name) ? IntFormat::named(annotation->value) : std::nullopt;
  if (!format || value.isUnknown())
    return value;
  if (!fits(value, *format))
    return error("`" + describe(value.type) + "` does not fit in `" + format->name() + "`",
                 "narrow it with `" + format->name() + "(...)`");
  return sized(*format, value.words[0]);
}

Value Lowering::integerOperation(Op op, const Value& left, const Value& right, bool inPlace) {
  auto formatOf = [](const Value& value) { return value.type->as<IntFormat>(); };
  bool isShift = op == Op::Shl || op == Op::Shr;
  // A step such as `x += random() % 3 - 1` wraps as `x` does, whatever its sign.
  bool isStep = inPlace && right.type->isBounded();
  TypeRef type = types.integer;
  if (left.is(TypeKind::Sized) && (isShift || isStep || fits(right, formatOf(left))))
    type = left.type;
  else if (right.is(TypeKind::Sized) && !isShift && fits(left, formatOf(right)))
    type = right.type;
  else if (left.is(TypeKind::Sized) && right.is(TypeKind::Sized))
    type = types.join(left.type, right.type);
  if (type->is(TypeKind::Sized))
    return sized(type->as<IntFormat>(),
                 wrap(compute(op, left.words[0], right.words[0], Safety::Wrapping), type->as<IntFormat>()));

  // The library's own bookkeeping is always checked, and may use the whole word.
  bool isUsers = !inLibrary() || frame().module->name == "_numbers";
  Safety safety = isUsers && !program.options.checked ? Safety::Wrapping : Safety::Checked;
  if (!isUsers && frame().module->scope().binds("_never_overflows"))
    safety = Safety::Proven;
  if (!isUsers && frame().definition && frame().definition->hasDecorator("_wrapping"))
    safety = Safety::Wrapping;
  ir::Expr word = compute(op, left.words[0], right.words[0], safety);
  if (!ir::isFallible(op) && left.is(TypeKind::Bool) && right.is(TypeKind::Bool))
    return boolean(word);
  if (isUsers && ir::isFallible(op) && op != Op::Mod && op != Op::Shr)
    word = fitInt(word);
  if ((left.type->isBounded() || right.type->isBounded()) && rangeOf(left) && rangeOf(right))
    if (ir::Range range = ir::evaluate(op, safety, program.options.intBits, *rangeOf(left), *rangeOf(right)).range;
        !range.isEmpty())
      return bounded(range, word);
  return integer(word);
}

Value Lowering::compareIntegers(Op op, const Value& left, const Value& right) {
  const Value &variable = left.constant() ? right : left, &literal = left.constant() ? left : right;
  if (!inLibrary() && variable.is(TypeKind::Sized) && literal.constant() &&
      ir::evaluate(op, Safety::Proven, 64, *rangeOf(left), *rangeOf(right)).range.isConstant()) {
    ir::Range range = *rangeOf(variable);
    warn("this test always gives the same answer, since a `" + describe(variable.type) + "` is from " +
         llvm::Twine(range.low) + " to " + llvm::Twine(range.high));
  }
  return boolean(compute(op, left.words[0], right.words[0]));
}

} // namespace nzc::frontend
