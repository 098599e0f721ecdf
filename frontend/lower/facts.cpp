#include "frontend/lower/facts.h"
#include "frontend/constants.h"

namespace nzc::frontend {

Context& Context::child(const Node* node, const void* variant) {
  std::unique_ptr<Context>& context = children[{node, variant}];
  if (!context)
    context = std::make_unique<Context>();
  return *context;
}

Cell& Context::cell(llvm::StringRef name) {
  assert(scope->binds(name));
  // The scope's own spelling outlives the caller's.
  name = scope->locals[scope->localIndex.lookup(name)];
  Cell& found = cells[name];
  found.owner = this;
  found.name = name;
  return found;
}

bool Definition::keepsDefault(ast::Parameter parameter) const {
  const Node& value = parameter.defaultValue();
  return value && !module->isLibrary && !value.is(Kind::Constant) && !value.is(Kind::String) && !foldInteger(value);
}

std::string Definition::name() const {
  if (syntax.isLambda())
    return syntax.isComprehension() ? "<comprehension>" : "<lambda>";
  return (methodOf ? methodOf->name + '.' : "") + syntax.name().str();
}

bool Class::overrides(llvm::StringRef member) const {
  return llvm::any_of(lineage, [&](const Class* each) { return each->members->scope->binds(member); });
}

Role roleOf(TypeRef type) {
  if (type->namedClass())
    return type->namedClass()->role;
  return type->is(TypeKind::Function) ? type->definition()->role : Role();
}

} // namespace nzc::frontend
