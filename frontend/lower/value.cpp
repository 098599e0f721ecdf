#include "frontend/lower/value.h"

namespace nzc::frontend {

Value Value::part(size_t index) const {
  assert(index < type->parts.size() && words.size() == type->words);
  auto first = words.begin();
  for (TypeRef earlier : llvm::ArrayRef(type->parts).take_front(is(TypeKind::Union) ? 0 : index))
    first += earlier->words;
  first += is(TypeKind::Union);
  return {type->parts[index], {first, first + type->parts[index]->words}};
}

std::vector<Value> Value::parts() const {
  assert(!is(TypeKind::Union) && words.size() == type->words);
  std::vector<Value> all;
  auto next = words.begin();
  for (TypeRef part : type->parts) {
    all.push_back({part, {next, next + part->words}});
    next += part->words;
  }
  return all;
}

std::optional<int64_t> Value::constant() const {
  return type->isInteger() && word().isConstant() ? std::optional(word().immediate) : std::nullopt;
}

void Row::grow(ir::Builder& code, size_t words) {
  while (locals.size() < words)
    locals.push_back(code.fresh());
}

void Row::set(ir::Builder& code, const Value& value) {
  grow(code, value.words.size());
  for (auto [local, word] : llvm::zip(locals, value.words))
    code.set(local, word);
}

Value Row::get(ir::Builder& code, TypeRef type) {
  grow(code, type->words);
  Value value{type};
  for (ir::Variable local : llvm::ArrayRef(locals).take_front(type->words))
    value.words.push_back(code.let(local));
  return value;
}

} // namespace nzc::frontend
