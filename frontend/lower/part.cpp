#include "frontend/lower/part.h"

namespace nzc::frontend {

Value Part::compound(TypeKind kind, Type::Identity identity, llvm::ArrayRef<Value> parts) {
  constexpr unsigned deepestType = 24, widestType = 4096;
  std::vector<TypeRef> partTypes;
  std::vector<ir::Expr> words;
  for (const Value& part : parts) {
    assert(part.words.size() == part.type->words);
    partTypes.push_back(part.type);
    llvm::append_range(words, part.words);
  }
  TypeRef type = types.make(kind, std::move(identity), std::move(partTypes));
  if (type->depth > deepestType || type->words > widestType)
    return error("this value is too long, or is nested in itself without end", "use a list");
  return {type, std::move(words)};
}

ir::Expr Part::compute(ir::Op op, ir::Expr left, ir::Expr right, ir::Safety safety) const {
  if (left.isConstant() && right.isConstant())
    if (ir::Evaluation result = ir::evaluate(op, safety, module.wordBits, left.immediate, right.immediate);
        !result.error)
      return result.value;
  bool isNegation = op == ir::Op::Eq && right.is(0);
  return code().share(isNegation ? !std::move(left) : ir::apply(op, std::move(left), std::move(right), safety));
}

Value Part::choose(const ir::Expr& condition, Producer then, Producer otherwise) const {
  return flow().select(condition, [&](size_t index) { return index ? otherwise() : then(); });
}

Value Part::dispatch(const Value& value, Action action) {
  if (value.is(TypeKind::Missing))
    return refuse(value.type->as<std::string>());
  if (!value.is(TypeKind::Union))
    return value.isUnknown() ? value : action(value);
  std::vector<ir::Expr> conditions;
  for (size_t tag = 0; tag + 1 < value.type->parts.size(); ++tag)
    conditions.push_back(compute(ir::Op::Eq, value.tag(), int64_t(tag)));
  std::optional<Diagnostic> failure;
  bool someSucceeded = false;
  Value result = flow().select(conditions, [&](size_t tag) {
    std::optional<Diagnostic> own;
    auto deferring = problems.deferInto(&own);
    Value outcome = dispatch(value.part(tag), action);
    someSucceeded |= !own;
    failure = own;
    return outcome;
  });
  return someSucceeded ? result : typeError(failure->message, failure->advice);
}

Value Part::dispatchBoth(const Value& anyLeft, const Value& anyRight,
                         llvm::function_ref<Value(const Value&, const Value&)> action) {
  return dispatch(anyLeft, [&](const Value& left) {
    return dispatch(anyRight, [&](const Value& right) { return action(left, right); });
  });
}

std::optional<ir::Expr> Part::asInteger(const Value& value) {
  Value result = dispatch(value, [&](const Value& alternative) {
    if (!alternative.type->isInteger())
      return typeError("an integer is needed here, not `" + describe(alternative.type) + "`");
    return integer(alternative.word());
  });
  return result.isUnknown() ? std::nullopt : std::optional(result.word());
}

Value Part::error(const llvm::Twine& message, const llvm::Twine& advice) {
  problems.add({at.userNode->text, message.str(), advice.str()});
  return unknown();
}

Value Part::typeError(const llvm::Twine& message, const llvm::Twine& advice) {
  if (!problems.defer({at.userNode->text, message.str(), advice.str()}))
    return error(message, advice);
  flow().trap("TypeError");
  return unknown();
}

void Part::warn(const llvm::Twine& message) {
  if (std::pair warning(at.userPlace, message.str()); !llvm::is_contained(module.warnings, warning))
    module.warnings.push_back(std::move(warning));
}

} // namespace nzc::frontend
