#include "frontend/scope.h"

#include <llvm/ADT/STLExtras.h>

namespace nzc::frontend {
namespace {

void addTargets(const Node& target, Names& names) {
  if (target.is(Kind::Name))
    names.insert(target.value);
  else if (target.is(Kind::Tuple) || target.is(Kind::List) || target.is(Kind::Starred))
    for (const Node& part : target.children)
      addTargets(part, names);
}

bool isComprehension(const Node& node) { return node.is(Kind::Lambda, "comprehension"); }

void addAssigned(const Node& node, Names& names, bool onlyWalrus) {
  if (node.is(Kind::Def) || node.is(Kind::Class))
    return void(names.insert(node[1].value));
  if (node.is(Kind::Lambda) && !isComprehension(node))
    return;
  if (node.is(Kind::Assign))
    for (const Node& target : node.from(0).drop_back())
      addTargets(target, names);
  else if (node.is(Kind::Alias) && node[0].value != "*")
    names.insert(nameBoundBy(node));
  else if (node.is(Kind::Walrus) || (node.is(Kind::For) && !onlyWalrus) || node.is(Kind::AugmentedAssign) ||
           node.is(Kind::AnnotatedAssign) || node.is(Kind::Del))
    addTargets(node[0], names);
  for (const Node& child : node.children)
    addAssigned(child, names, onlyWalrus || isComprehension(node));
}

class ScopeFinder {
public:
  explicit ScopeFinder(const Node& file) {
    module = &scopes[&file];
    for (llvm::StringRef name : namesAssignedIn(file))
      module->bind(name);
    forEachNode(file, [&](const Node& node) {
      if (node.is(Kind::Global))
        for (const Node& name : node.children)
          module->bind(name.value);
    });
    noteWalrusTargets(file, *module);
    visit(file, *module);
  }

  Scopes scopes;

private:
  void open(const Node& definition, Scope& parent) {
    Scope& scope = scopes[&definition];
    scope.parent = &parent;
    scope.sort = definition.is(Kind::Class) ? Scope::Sort::Class : Scope::Sort::Function;
    if (!definition.is(Kind::Class))
      for (const Node& parameter : parametersOf(definition).children) {
        if (parameter[1])
          scope.bind(parameter[1].value);
        if (parameter[2])
          scope.annotations[parameter[1].value] = &parameter[2];
      }
    readDeclarations(bodyOf(definition), scope, isComprehension(definition));
    Names assigned = namesAssignedIn(bodyOf(definition));
    for (llvm::StringRef name : assigned)
      if (!scope.globals.contains(name) && !scope.nonlocals.contains(name))
        scope.bind(name);
    if (definition.is(Kind::Class))
      scope.cells.insert(scope.locals.begin(), scope.locals.end());
    noteWalrusTargets(bodyOf(definition), scope);
    visit(bodyOf(definition), scope);

    for (llvm::StringRef name : scope.freeNames) {
      Scope* owner = scope.ownerFromWithin(name);
      bool isWritten = assigned.contains(name) && !scope.binds(name);
      // `:=` can change a variable between the making of a lambda and its call, even within one statement.
      bool takesCopy = definition.is(Kind::Lambda) && parent.sort != Scope::Sort::Class && !isWritten &&
                       !walrusTargets[owner].contains(name);
      if (owner && !takesCopy)
        owner->cells.insert(name);
      if (owner && isWritten)
        owner->cellsWrittenInside.insert(name);
      if (owner != &parent)
        parent.freeNames.insert(name);
    }
  }

  void noteWalrusTargets(const Node& node, const Scope& scope) {
    if (node.is(Kind::Walrus))
      walrusTargets[&scope].insert(node[0].value);
    if (!node.is(Kind::Def) && !node.is(Kind::Class) && !node.is(Kind::Lambda))
      for (const Node& child : node.children)
        noteWalrusTargets(child, scope);
  }

  static void readDeclarations(const Node& node, Scope& scope, bool inComprehension) {
    if (node.is(Kind::Global) || node.is(Kind::Nonlocal))
      for (const Node& name : node.children)
        (node.is(Kind::Global) ? scope.globals : scope.nonlocals).insert(name.value);
    if (node.is(Kind::Walrus) && inComprehension)
      scope.nonlocals.insert(node[0].value);
    if (!node.is(Kind::Def) && !node.is(Kind::Class) && (!node.is(Kind::Lambda) || isComprehension(node)))
      for (const Node& child : node.children)
        readDeclarations(child, scope, inComprehension);
  }

  void visit(const Node& node, Scope& scope) {
    switch (node.kind) {
    case Kind::Name:
      if (!scope.binds(node.value))
        scope.freeNames.insert(node.value);
      return;
    case Kind::Def:
    case Kind::Class:
      visit(node[0], scope);
      visit(node[1], scope);
      [[fallthrough]];
    case Kind::Lambda: visit(node.is(Kind::Class) ? node[2] : parametersOf(node), scope); return open(node, scope);
    case Kind::Parameter: return visit(node[3], scope);
    case Kind::Keyword: return visit(node[1], scope);
    case Kind::Attribute: return visit(node[0], scope);
    case Kind::Import:
    case Kind::FromImport: return;
    case Kind::AnnotatedAssign:
      if (node[0].is(Kind::Name))
        scope.annotations[node[0].value] = &node[1];
      visit(node[0], scope);
      return visit(node[2], scope);
    case Kind::Yield:
    case Kind::YieldFrom: scope.isGenerator = true; [[fallthrough]];
    default:
      for (const Node& child : node.children)
        visit(child, scope);
    }
  }

  Scope* module;
  std::map<const Scope*, llvm::StringSet<>> walrusTargets;
};

} // namespace

void Scope::bind(llvm::StringRef name) {
  if (localIndex.try_emplace(name, locals.size()).second)
    locals.push_back(name);
}

Scope* Scope::ownerOf(llvm::StringRef name) {
  bool isGlobal = false;
  for (Scope* scope = this; scope; scope = scope->parent) {
    isGlobal |= scope->globals.contains(name);
    bool isVisible = scope->sort == Sort::Module || (!isGlobal && (scope == this || scope->sort == Sort::Function));
    if (isVisible && scope->binds(name))
      return scope;
  }
  return nullptr;
}

Scope* Scope::ownerFromWithin(llvm::StringRef name) {
  return sort == Sort::Class && binds(name) ? parent->ownerFromWithin(name) : ownerOf(name);
}

Scopes findScopes(const Node& file) { return std::move(ScopeFinder(file).scopes); }

llvm::StringRef nameBoundBy(const Node& alias) {
  return alias[1] ? llvm::StringRef(alias[1].value) : llvm::StringRef(alias[0].value).split('.').first;
}

Names namesAssignedIn(const Node& node) {
  Names names;
  addAssigned(node, names, false);
  return names;
}

} // namespace nzc::frontend
