#include "frontend/scope.h"

namespace nzc::frontend {
namespace {

void addTargets(const Node& target, Names& names) {
  if (target.is(Kind::Name))
    names.insert(target.value);
  else if (target.is(Kind::Tuple) || target.is(Kind::List) || target.is(Kind::Starred))
    for (const Node& part : target.children)
      addTargets(part, names);
}

bool isComprehension(const Node& node) { return node.is(Kind::Lambda, ast::comprehensionMark); }
bool opensScope(const Node& node) { return ast::Function::accepts(node) || node.is(Kind::Class); }

/// Within a comprehension, a `for` assigns the comprehension's own variables.
void addAssignedByItself(const Node& node, Names& names, bool isInComprehension) {
  if (node.is(Kind::Def))
    names.insert(ast::Function(node).name());
  else if (auto definition = ast::match<ast::Class>(node))
    names.insert(definition->name());
  else if (auto assignment = ast::match<ast::Assign>(node))
    llvm::for_each(assignment->targets(), [&](const Node& target) { addTargets(target, names); });
  else if (auto augmented = ast::match<ast::AugmentedAssign>(node))
    addTargets(augmented->target(), names);
  else if (auto annotated = ast::match<ast::AnnotatedAssign>(node))
    addTargets(annotated->target(), names);
  else if (auto walrus = ast::match<ast::Walrus>(node))
    names.insert(walrus->name());
  else if (auto loop = ast::match<ast::For>(node); loop && !isInComprehension)
    addTargets(loop->target(), names);
  else if (auto alias = ast::match<ast::Alias>(node); alias && !alias->isStar())
    names.insert(alias->boundName());
  else if (node.is(Kind::Del))
    addTargets(ast::Wrapper(node).value(), names);
  else if (auto handler = ast::match<ast::Handler>(node))
    addTargets(handler->name(), names);
  else if (auto item = ast::match<ast::WithItem>(node))
    addTargets(item->target(), names);
  else if (auto capture = ast::match<ast::Capture>(node); capture && !capture->isWildcard())
    names.insert(capture->name());
}

void addAssigned(const Node& node, Names& names, bool isInComprehension) {
  addAssignedByItself(node, names, isInComprehension);
  if (!opensScope(node) || isComprehension(node))
    for (const Node& child : node.children)
      addAssigned(child, names, isInComprehension || isComprehension(node));
}

class ScopeFinder {
public:
  explicit ScopeFinder(const Node& file) {
    Scope& module = scopes[&file];
    for (llvm::StringRef name : namesAssignedIn(file))
      module.bind(name);
    forEachNode(file, [&](const Node& node) {
      if (node.is(Kind::Global))
        for (const Node& name : node.children)
          module.bind(name.value);
    });
    noteWalrusTargets(file, module);
    visit(file, module);
  }

  Scopes scopes;

private:
  void openFunction(ast::Function function, Scope& parent) {
    for (const Node& decorator : function.decorators())
      visit(decorator, parent);
    if (!function.isLambda())
      mention(function.name(), parent);
    Scope& scope = scopes[&function.node()] = {Scope::Sort::Function, &parent};
    for (ast::Parameter parameter : function.parameters()) {
      visit(parameter.defaultValue(), parent);
      if (!parameter.name().empty())
        scope.bind(parameter.name());
      if (parameter.annotation())
        scope.annotations[parameter.name()] = &parameter.annotation();
    }
    readBody(function.node(), function.body(), scope);
  }

  void openClass(ast::Class definition, Scope& parent) {
    for (const Node& used : llvm::concat<const Node>(definition.decorators(), definition.bases()))
      visit(used, parent);
    mention(definition.name(), parent);
    Scope& scope = scopes[&definition.node()] = {Scope::Sort::Class, &parent};
    readBody(definition.node(), definition.body(), scope);
    scope.cells.insert(scope.locals.begin(), scope.locals.end());
  }

  void readBody(const Node& definition, const Node& body, Scope& scope) {
    readDeclarations(body, scope, isComprehension(definition));
    Names assigned = namesAssignedIn(body);
    for (llvm::StringRef name : assigned)
      if (!scope.globals.contains(name) && !scope.nonlocals.contains(name))
        scope.bind(name);
    noteWalrusTargets(body, scope);
    visit(body, scope);

    Scope& parent = *scope.parent;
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
    if (auto walrus = ast::match<ast::Walrus>(node))
      walrusTargets[&scope].insert(walrus->name());
    if (!opensScope(node))
      for (const Node& child : node.children)
        noteWalrusTargets(child, scope);
  }

  static void readDeclarations(const Node& node, Scope& scope, bool isInComprehension) {
    if (node.is(Kind::Global) || node.is(Kind::Nonlocal))
      for (const Node& name : node.children)
        (node.is(Kind::Global) ? scope.globals : scope.nonlocals).insert(name.value);
    if (auto walrus = ast::match<ast::Walrus>(node); walrus && isInComprehension)
      scope.nonlocals.insert(walrus->name());
    if (!opensScope(node) || isComprehension(node))
      for (const Node& child : node.children)
        readDeclarations(child, scope, isInComprehension);
  }

  static void mention(llvm::StringRef name, Scope& scope) {
    if (!scope.binds(name))
      scope.freeNames.insert(name);
  }

  void visit(const Node& node, Scope& scope) {
    switch (node.kind) {
    case Kind::Name: return mention(node.value, scope);
    case Kind::Def:
    case Kind::Lambda: return openFunction(ast::Function(node), scope);
    case Kind::Class: return openClass(ast::Class(node), scope);
    case Kind::Keyword: return visit(ast::Keyword(node).value(), scope);
    case Kind::Attribute: return visit(ast::Attribute(node).object(), scope);
    case Kind::Import:
    case Kind::FromImport: return;
    case Kind::AnnotatedAssign: {
      ast::AnnotatedAssign assignment(node);
      if (assignment.target().is(Kind::Name))
        scope.annotations[assignment.target().value] = &assignment.annotation();
      visit(assignment.target(), scope);
      return visit(assignment.value(), scope);
    }
    case Kind::Yield:
    case Kind::YieldFrom: scope.isGenerator = true; [[fallthrough]];
    default:
      for (const Node& child : node.children)
        visit(child, scope);
    }
  }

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

Names namesAssignedBy(const Node& node) {
  Names names;
  addAssignedByItself(node, names, false);
  return names;
}

Names namesAssignedIn(const Node& node) {
  Names names;
  addAssigned(node, names, false);
  return names;
}

} // namespace nzc::frontend
