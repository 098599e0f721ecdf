// Values as rows of words: building them, converting them, and taking unions apart.
#include "frontend/lower/lowering.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {

Value Value::part(size_t index) const {
  auto first = words.begin();
  for (TypeRef earlier : llvm::ArrayRef(type->parts).take_front(is(TypeKind::Union) ? 0 : index))
    first += earlier->words;
  first += is(TypeKind::Union);
  return {type->parts[index], {first, first + type->parts[index]->words}};
}

std::vector<Value> Value::parts() const {
  std::vector<Value> all;
  auto next = words.begin();
  for (TypeRef part : type->parts) {
    all.push_back({part, {next, next + part->words}});
    next += part->words;
  }
  return all;
}

std::optional<int64_t> Value::constant() const {
  return type->isInteger() && words[0].isConstant() ? std::optional(words[0].immediate) : std::nullopt;
}

Value Lowering::compound(TypeKind kind, Type::Identity identity, llvm::ArrayRef<Value> parts) {
  constexpr unsigned deepestType = 24, widestType = 4096;
  std::vector<TypeRef> partTypes;
  std::vector<ir::Expr> words;
  for (const Value& part : parts) {
    partTypes.push_back(part.type);
    llvm::append_range(words, part.words);
  }
  TypeRef type = types.make(kind, std::move(identity), std::move(partTypes));
  if (type->depth > deepestType || type->words > widestType)
    return error("this value is too long, or is nested in itself without end", "use a list");
  return {type, std::move(words)};
}

/// A text of one byte holds the byte in place of an address, so that characters never touch memory.
Value Lowering::text(llvm::StringRef bytes, bool isBytes) {
  if (!isBytes && !llvm::isASCII(bytes))
    traitsSeen.insert("non-ASCII literal");
  int64_t data = bytes.empty() ? 0 : uint8_t(bytes[0]);
  if (bytes.size() > 1) {
    auto [entry, isNew] = textAddresses.try_emplace(bytes, module.data.size());
    if (isNew)
      llvm::append_range(module.data, bytes.bytes());
    data = entry->second;
  }
  if (!module.word().contains(module.data.size()))
    return error("the program's strings do not fit in memory", "use a larger --int-bits");
  return record(hookClass(isBytes ? "bytes" : "str"), {integer(data), integer(bytes.size())});
}

Value Lowering::coerce(const Value& value, TypeRef type) {
  Value result{type};
  if (same(value.type, type) || (value.type->isInteger() && type->isInteger())) {
    result.words = value.words;
  } else if (value.is(TypeKind::Union)) {
    result = dispatch(value, [&](const Value& alternative) { return coerce(alternative, type); });
    result.type = type;
  } else if (type->is(TypeKind::Union)) {
    auto home = llvm::find_if(type->parts, [&](TypeRef part) { return types.canMerge(part, value.type); });
    if (home != type->parts.end()) {
      result.words = coerce(value, *home).words;
      result.words.insert(result.words.begin(), home - type->parts.begin());
    }
  } else if (value.is(TypeKind::Tuple) && type->is(TypeKind::Object)) {
    if (TypeRef data = types.field(type, "data"); data->is(TypeKind::Object))
      result.words = newSequence(type, data, value.parts()).words;
  } else if (value.type->parts.size() == type->parts.size()) {
    for (auto [part, partType] : llvm::zip(value.parts(), type->parts))
      llvm::append_range(result.words, coerce(part, partType).words);
  }
  result.words.resize(type->words);
  return result;
}

void Lowering::setWords(std::vector<ir::Variable>& words, const Value& value) {
  while (words.size() < value.words.size())
    words.push_back(code().fresh());
  for (auto [variable, word] : llvm::zip(words, value.words))
    code().set(variable, word);
}

Value Lowering::getWords(TypeRef type, std::vector<ir::Variable>& words) {
  while (words.size() < type->words)
    words.push_back(code().fresh());
  Value value{type};
  for (unsigned index = 0; index < type->words; ++index)
    value.words.push_back(code().let(words[index]));
  return value;
}

/// Runs `action` on whichever alternative the value holds. An alternative that it cannot take is an error at run
/// time, as in Python, unless it can take none.
Value Lowering::dispatch(const Value& value, llvm::function_ref<Value(const Value&)> action) {
  if (value.is(TypeKind::Missing))
    return refuse(value.type->as<std::string>());
  if (!value.is(TypeKind::Union))
    return value.isUnknown() ? value : action(value);
  std::vector<ir::Expr> conditions;
  for (size_t tag = 0; tag + 1 < value.type->parts.size(); ++tag)
    conditions.push_back(compute(ir::Op::Eq, value.words[0], tag));
  std::optional<Diagnostic> failure;
  bool someSucceeded = false;
  Value result = select(conditions, [&](size_t tag) {
    std::optional<Diagnostic> own;
    llvm::SaveAndRestore deferring(active->deferredError, &own);
    Value outcome = dispatch(value.part(tag), action);
    someSucceeded |= !own;
    failure = own;
    return outcome;
  });
  if (!someSucceeded)
    return typeError(failure->message, failure->advice);
  return result;
}

Value Lowering::dispatchBoth(const Value& anyLeft, const Value& anyRight,
                             llvm::function_ref<Value(const Value&, const Value&)> action) {
  return dispatch(anyLeft, [&](const Value& left) {
    return dispatch(anyRight, [&](const Value& right) { return action(left, right); });
  });
}

std::optional<ir::Expr> Lowering::asInteger(const Value& value) {
  Value result = dispatch(value, [&](const Value& alternative) {
    if (!alternative.type->isInteger())
      return typeError("an integer is needed here, not `" + describe(alternative.type) + "`");
    return integer(alternative.words[0]);
  });
  return result.isUnknown() ? std::nullopt : std::optional(result.words[0]);
}

ir::Expr Lowering::truth(const Value& value) {
  Value result = dispatch(value, [&](const Value& alternative) {
    if (alternative.type->isInteger())
      return boolean(alternative.is(TypeKind::Bool)
                         ? alternative.words[0]
                         : compute(ir::Op::Eq, compute(ir::Op::Eq, alternative.words[0], 0), 0));
    if (alternative.is(TypeKind::None) || alternative.is(TypeKind::Tuple))
      return boolean(!alternative.type->parts.empty());
    if (hasMember(alternative, "__bool__"))
      return dispatch(callMethod(alternative, "__bool__"), [&](const Value& answer) {
        return answer.is(TypeKind::Bool) ? answer : typeError("`__bool__` must return a `bool`");
      });
    return boolean(hasMember(alternative, "__len__") ? truth(length(alternative)) : 1);
  });
  if (result.isUnknown())
    checkUnreachable();
  // Where nothing is known yet both ways stay open, so that the user's errors in them show; the library has none.
  flow().isReachable &= !result.isUnknown() || !inLibrary();
  return result.isUnknown() ? ir::Expr(code().let(0)) : result.words[0];
}

Value Lowering::length(const Value& value) {
  return dispatch(value, [&](const Value& alternative) {
    if (alternative.is(TypeKind::Tuple))
      return integer(alternative.type->parts.size());
    Value count = callMethod(alternative, "__len__");
    return classOf(alternative.type)->members ? callHook("_natural", {count}) : count;
  });
}

} // namespace nzc::frontend
