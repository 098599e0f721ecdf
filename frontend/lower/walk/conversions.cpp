// From one value to another that stands for it: in a wider type, fit to keep, its length and its truth.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {

Value Lowering::coerce(const Value& value, TypeRef type) {
  Value result{type};
  if (same(value.type, type) || (value.type->isInteger() && type->isInteger())) {
    result.words = value.words;
  } else if (value.is(TypeKind::Union)) {
    result.words = dispatch(value, [&](const Value& alternative) { return coerce(alternative, type); }).words;
  } else if (type->is(TypeKind::Union)) {
    auto home = llvm::find_if(type->parts, [&](TypeRef part) { return types.canMerge(part, value.type); });
    if (home != type->parts.end()) {
      result.words = coerce(value, *home).words;
      result.words.insert(result.words.begin(), home - type->parts.begin());
    }
  } else if (value.is(TypeKind::Tuple) && type->is(TypeKind::Object)) {
    result.words = heap.newLongTuple(type, value.parts()).words;
  } else if (value.type->parts.size() == type->parts.size()) {
    for (auto [part, partType] : llvm::zip(value.parts(), type->parts))
      llvm::append_range(result.words, coerce(part, partType).words);
  }
  // A narrower alternative of a union, and a value that is not known yet, are filled up with zeros.
  result.words.resize(type->words);
  return result;
}

Value Lowering::settle(const Value& value) {
  if (value.type->holds(TypeKind::Function))
    forEachCopiedCapture(value.type, [&](Scope& owner, llvm::StringRef name) { shareByReference(owner, name); });
  if (!value.type->holds(TypeKind::Generator))
    return value;
  return dispatch(value, [&](const Value& alternative) {
    if (alternative.is(TypeKind::Generator))
      return startIterator(alternative);
    std::vector<Value> parts = alternative.parts();
    for (Value& part : parts)
      part = settle(part);
    return parts.empty() ? alternative : compound(alternative.type->kind, alternative.type->identity, parts);
  });
}

Value Lowering::length(const Value& anyValue) {
  return dispatch(anyValue, [&](const Value& value) {
    if (extendsTuple(value.type))
      return length(builtinPartFor(value, "__len__"));
    if (value.is(TypeKind::Tuple))
      return integer(int64_t(value.type->parts.size()));
    Value count = callMethod(value, "__len__", {});
    return library.classOf(value.type).isUsers() ? library.call(Hook::Natural, {count}) : count;
  });
}

ir::Expr Lowering::truth(const Value& anyValue) {
  Value result = dispatch(anyValue, [&](const Value& value) {
    if (value.is(TypeKind::Bool))
      return value;
    if (value.type->isInteger())
      return boolean(compute(ir::Op::Eq, compute(ir::Op::Eq, value.word(), 0), 0));
    if (value.is(TypeKind::None) || value.is(TypeKind::Tuple))
      return boolean(!value.type->parts.empty());
    if (hasMember(value, "__bool__"))
      return dispatch(callMethod(value, "__bool__", {}), [&](const Value& answer) {
        return answer.is(TypeKind::Bool) ? answer : exceptions.mistake("`__bool__` must return a `bool`");
      });
    return boolean(hasMember(value, "__len__") || extendsTuple(value.type) ? truth(length(value)) : 1);
  });
  if (!result.isUnknown())
    return result.word();
  checkUnreachable();
  // Where nothing is known yet both ways stay open, so that the user's errors in them show; the library has none.
  if (inLibrary())
    flow().stop();
  return code().let(0);
}

/// Code that uses a value of no type is left out, since no run can get there. Without shortcuts, a run makes sure.
void Lowering::checkUnreachable() {
  if (!program.options.takesShortcuts)
    code().trap("SystemError: nzc took this line to be unreachable");
}

} // namespace nzc::frontend
