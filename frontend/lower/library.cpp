#include "frontend/lower/library.h"

namespace nzc::frontend {
namespace {

/// Adds the name of each attribute that is assigned somewhere within the node.
void addAssignedAttributes(const Node& node, llvm::StringSet<>& names) {
  forEachNode(node, [&](const Node& statement) {
    if (auto assignment = ast::match<ast::Assign>(statement))
      for (const Node& target : assignment->targets())
        for (const Node& part : target.is(Kind::Tuple) ? ast::Nodes(target.children) : target)
          if (auto attribute = ast::match<ast::Attribute>(part))
            names.insert(attribute->name());
  });
}

/// The value, if the statement is `name = value`.
const Node* valueAssignedTo(llvm::StringRef name, const Node& statement) {
  auto assignment = ast::match<ast::Assign>(statement);
  return assignment && assignment->targets().front().is(Kind::Name, name) ? &assignment->value() : nullptr;
}

bool definesFunction(llvm::StringRef name, const Node& statement) {
  return statement.is(Kind::Def) && ast::Function(statement).name() == name;
}

} // namespace

Context& Library::contextOf(SourceModule& source) {
  assert(source.isLibrary);
  Context& context = contexts[&source];
  context.scope = &source.scope();
  return context;
}

/// `name` is empty for a method, which cannot be a hook.
Role Library::readRole(SourceModule& source, llvm::StringRef name, ast::Nodes decorators) const {
  Role role;
  for (const auto& row : llvm::enumerate(hookRows))
    if (row.value().name == name && row.value().module == source.name)
      role.hook = Hook(row.index());
  for (size_t mark = 0; mark < std::size(markNames); ++mark)
    role.marks[mark] = markNames[mark].startswith("_") && isMarked(source, Mark(mark));
  for (const Node& decorator : decorators) {
    const auto* mark = llvm::find(markNames, decorator.value);
    assert(mark != std::end(markNames) && "the library's decorators are never run, so each must be a mark");
    role.marks.set(mark - std::begin(markNames));
  }
  return role;
}

Value Library::defineFunction(SourceModule& source, ast::Function syntax, const Class* methodOf) {
  Context& context = contextOf(source);
  auto [entry, isNew] =
      context.definitions.try_emplace(&syntax.node(), Definition{syntax, &source, &context, methodOf});
  if (isNew)
    entry->second.role = readRole(source, methodOf ? "" : syntax.name(), syntax.decorators());
  return {types.make(TypeKind::Function, &entry->second)};
}

const Class& Library::defineClass(SourceModule& source, ast::Class syntax) {
  auto [entry, isNew] =
      contextOf(source).classes.try_emplace(&syntax.node(), Class{syntax.name().str(), &syntax.node(), &source});
  Class& made = entry->second;
  if (!isNew)
    return made;
  made.role = readRole(source, syntax.name(), syntax.decorators());
  for (const Node& baseName : syntax.bases()) {
    SourceModule& home = source.scope().binds(baseName.value) ? source : *program.preludes.back();
    const Class* base = find(home, baseName.value)->type->namedClass();
    made.bases.push_back(base);
    made.role.marks |= base->role.marks;
    made.certainFields.insert(base->certainFields.keys().begin(), base->certainFields.keys().end());
  }
  addAssignedAttributes(syntax.node(), made.certainFields);
  for (const Node& statement : syntax.body().children)
    if (auto field = ast::match<ast::AnnotatedAssign>(statement))
      made.recordFields.emplace_back(field->target().value);
  if (made.recordFields.empty() && !made.bases.empty())
    made.recordFields = made.bases.front()->recordFields;
  return made;
}

std::optional<Value> Library::find(SourceModule& source, llvm::StringRef name) {
  for (const Node& statement : source.tree.children) {
    if (definesFunction(name, statement))
      return defineFunction(source, ast::Function(statement), nullptr);
    if (auto definition = ast::match<ast::Class>(statement); definition && definition->name() == name)
      return classValue(defineClass(source, *definition));
    if (const Node* value = valueAssignedTo(name, statement)) {
      if (!source.scope().cellsWrittenInside.contains(name))
        return walk.evaluateIn(source, *value);
      Cell& cell = contextOf(source).cell(name);
      types.widen(cell.type, types.integer);
      return walk.readCell(cell);
    }
    if (auto from = ast::match<ast::FromImport>(statement))
      for (ast::Alias alias : from->aliases())
        if (alias.boundName() == name)
          return find(*program.findLibrary(from->module()), alias.name());
  }
  return {};
}

std::optional<Value> Library::findMember(const Class& owner, llvm::StringRef name) {
  assert(!owner.isUsers());
  if (owner.module->scopes.at(owner.node).binds(name))
    for (const Node& statement : ast::Class(*owner.node).body().children) {
      if (const Node* value = valueAssignedTo(name, statement))
        return value->is(Kind::Name) ? findMember(owner, value->value) : walk.evaluateIn(*owner.module, *value);
      if (definesFunction(name, statement))
        return defineFunction(*owner.module, ast::Function(statement), &owner);
    }
  for (const Class* base : owner.bases)
    if (std::optional<Value> inherited = findMember(*base, name))
      return inherited;
  return {};
}

Value Library::get(Hook hook) {
  TypeRef& known = knownHooks[size_t(hook)];
  if (known)
    return {known};
  const HookRow& row = hookRows[size_t(hook)];
  std::optional<Value> value = find(*program.findLibrary(row.module), row.name);
  assert(value && "the library lacks a hook");
  if (value->is(TypeKind::Function) || value->is(TypeKind::Class))
    known = value->type;
  return *value;
}

const Class& Library::classOf(TypeRef type) {
  // Whatever a text could do or be asked starts here.
  if (type->isOf(Hook::Numeral))
    noteTrait(trait::needsText);
  switch (type->kind) {
  case TypeKind::None: return getClass(Hook::None);
  case TypeKind::Bool: return getClass(Hook::Bool);
  case TypeKind::Int:
  case TypeKind::Sized: return getClass(Hook::Int);
  case TypeKind::Tuple: return getClass(Hook::Tuple);
  case TypeKind::Record:
  case TypeKind::Object: return *type->ownClass();
  case TypeKind::Generator:
  case TypeKind::Iterator: return getClass(Hook::Iterator);
  default: return getClass(Hook::Object);
  }
}

bool Library::adoptTraits() {
  size_t known = traits.size();
  traits.insert(traitsNoted.keys().begin(), traitsNoted.keys().end());
  return traits.size() != known;
}

} // namespace nzc::frontend
