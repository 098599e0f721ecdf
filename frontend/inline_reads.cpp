// Both rewrites take a tree after `desugar`, and keep its meaning whatever the names turn out to stand for. So a guess
// from the spelling of what reads input can only waste an opportunity.
#include "frontend/inline_reads.h"

#include "frontend/constants.h"
#include "frontend/scope.h"
#include "frontend/types.h"

namespace nzc::frontend {
namespace {

/// One function or variable is often defined by another, but hardly ever by more than this many.
constexpr unsigned longestChain = 3;

bool anyNode(const Node& tree, llvm::function_ref<bool(const Node&)> test) {
  return test(tree) || llvm::any_of(tree.children, [&](const Node& child) { return anyNode(child, test); });
}

bool yields(const Node& node) {
  return node.is(Kind::Yield) || node.is(Kind::YieldFrom) ||
         (!node.is(Kind::Lambda) && llvm::any_of(node.children, yields));
}

bool narrowsResult(ast::Function function) {
  return function.resultAnnotation() && IntFormat::named(function.resultAnnotation()->value);
}

/// The names that probably read input, with those that the file gives them.
class Readers {
public:
  explicit Readers(const Node& file) {
    forEachNode(file, [&](const Node& statement) {
      const Node* variable = ast::variableAssignedBy(statement);
      if (auto method = variable ? ast::match<ast::Attribute>(ast::Assign(statement).value()) : std::nullopt;
          method && names.contains(method->name()))
        names.insert(variable->value);
    });
  }

  bool areIn(const Node& expression) const {
    return anyNode(expression, [&](const Node& node) { return node.is(Kind::Name) && names.contains(node.value); });
  }

private:
  llvm::StringSet<> names{"input", "read", "readline"};
};

class FunctionInliner {
public:
  explicit FunctionInliner(Node& file) : readers(file), scopes(findScopes(file)) { visitBody(file, scopes.at(&file)); }

  /// False if there was nothing to do.
  bool apply() {
    for (auto& [call, result] : replacements)
      *call = std::move(result);
    return !replacements.empty();
  }

private:
  struct Reader {
    const Node* result;
    Scope* scope;
  };

  void visitBody(Node& body, Scope& scope) {
    for (Node& statement : body.children) {
      visit(statement, scope);
      noteIfReader(statement, body, scope);
    }
  }

  /// Code that comes later in the file can only run once this statement has.
  void noteIfReader(const Node& statement, const Node& body, Scope& owner) {
    const Node* variable = ast::variableAssignedBy(statement);
    auto function = ast::match<ast::Function>(variable ? ast::Assign(statement).value() : statement);
    if (!function || !function->parameters().empty() || !function->decorators().empty() || narrowsResult(*function) ||
        function->body().children.size() != 1 || !function->body().children.front().is(Kind::Return))
      return;
    llvm::StringRef name = variable ? llvm::StringRef(variable->value) : function->name();
    const Node& result = ast::Wrapper(function->body().children.front()).value();
    Scope& scope = scopes.at(&function->node());
    bool isOnlyValue =
        owner.binds(name) && !owner.cellsWrittenInside.contains(name) &&
        llvm::count_if(body.children, [&](const Node& other) { return namesAssignedIn(other).contains(name); }) == 1;
    if (isOnlyValue && readers.areIn(result) && !scope.isGenerator && scope.locals.empty() &&
        !scope.freeNames.contains(name))
      known[{&owner, name}] = {&result, &scope};
  }

  void visit(Node& node, Scope& scope) {
    if (node.is(Kind::Class))
      return;
    if (ast::Function::accepts(node))
      return visitBody(node.children.back(), scopes.at(&node));
    if (auto call = ast::match<ast::Call>(node); call && call->arguments().empty() && call->callee().is(Kind::Name)) {
      auto found = known.find({scope.ownerOf(call->callee().value), call->callee().value});
      if (found != known.end() && llvm::all_of(found->second.scope->freeNames, [&](llvm::StringRef name) {
            return found->second.scope->ownerOf(name) == scope.ownerOf(name);
          }))
        replacements.emplace_back(&node, *found->second.result);
    }
    for (Node& child : node.children)
      visit(child, scope);
  }

  Readers readers;
  Scopes scopes;
  std::map<std::pair<const Scope*, llvm::StringRef>, Reader> known;
  std::vector<std::pair<Node*, Node>> replacements;
};

class VariableInliner {
public:
  explicit VariableInliner(Node& file) : readers(file) {
    forEachNode(file, [&](const Node& node) {
      if (node.is(Kind::Name))
        ++mentions[node.value];
      if (node.is(Kind::Global) || node.is(Kind::Nonlocal) || node.is(Kind::Walrus))
        for (const Node& name : node.children)
          changeable.insert(name.value);
    });
    findPairs(file);
  }

  /// Inlines one variable, all of whose mentions are in pairs. False if there is none.
  bool apply() {
    for (auto& [name, all] : pairs)
      if (mentions[name] == 2 * all.size()) {
        for (auto [assignment, use] : all) {
          *use = std::move(assignment->children.back());
          *assignment = {Kind::Pass, assignment->text};
        }
        return true;
      }
    return false;
  }

private:
  /// An assignment of what is read, and the use of its variable with which the next statement begins.
  struct Pair {
    Node *assignment, *use;
  };

  void findPairs(Node& node) {
    if (node.is(Kind::Class))
      return;
    Node* previous = nullptr;
    for (Node& child : node.children) {
      findPairs(child);
      if (!node.is(Kind::Suite) || child.is(Kind::Pass))
        continue;
      const Node* variable = previous ? ast::variableAssignedBy(*previous) : nullptr;
      bool mayFuse =
          anyNode(child, [](const Node& part) { return part.is(Kind::Name, "int") || part.is(Kind::Name, "split"); });
      if (Node* use =
              variable && mayFuse && canMove(previous->children.back()) ? firstUse(child, variable->value) : nullptr)
        pairs[variable->value].push_back({previous, use});
      previous = &child;
    }
  }

  /// While a generator waits, any variable may change.
  bool canMove(const Node& value) const { return readers.areIn(value) && !yields(value); }

  /// Whether it gives the same, and does the same, before and after something else has run.
  bool canWait(const Node& node) const {
    if (node.is(Kind::List))
      return llvm::all_of(node.children, isLiteral);
    if (node.is(Kind::Lambda))
      return llvm::none_of(ast::Function(node).parameters(),
                           [](ast::Parameter each) { return bool(each.defaultValue()); });
    return isLiteral(node) || (node.is(Kind::Name) && !changeable.contains(node.value));
  }

  /// Null unless the variable is the first thing to be evaluated, but for what can wait.
  Node* firstUse(Node& node, llvm::StringRef name) const {
    switch (node.kind) {
    case Kind::Name: return node.value == name ? &node : nullptr;
    case Kind::Assign:
    case Kind::Generator: return firstUse(node.children.back(), name);
    case Kind::For: return firstUse(node.children[1], name);
    case Kind::Expression:
    case Kind::Return:
    case Kind::Starred:
    case Kind::Attribute:
    case Kind::Subscript: return firstUse(node.children.front(), name);
    case Kind::Call:
    case Kind::List:
    case Kind::Binary:
      for (Node& child : node.children)
        if (Node* use = firstUse(child, name); use || !canWait(child))
          return use;
      return nullptr;
    default: return nullptr;
    }
  }

  Readers readers;
  llvm::StringMap<size_t> mentions;
  llvm::StringSet<> changeable;
  std::map<std::string, std::vector<Pair>> pairs;
};

} // namespace

void inlineReadingFunctions(Node& file) {
  for (unsigned round = 0; round < longestChain && FunctionInliner(file).apply();)
    ++round;
}

void inlineReadVariables(Node& file) {
  // Each round walks the whole file.
  constexpr unsigned mostVariables = 20;
  for (unsigned round = 0; round < mostVariables && VariableInliner(file).apply();)
    ++round;
}

} // namespace nzc::frontend
