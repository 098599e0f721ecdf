// A variable is followed along one suite, from where it is given a new list, for as long as the list is only looked
// into.
#include "frontend/last_uses.h"

#include "frontend/scope.h"

namespace nzc::frontend {
namespace {

constexpr llvm::StringLiteral builtins[] = {"len", "list", "max", "min", "set", "sorted", "sum"};
/// None of these keeps the list, or moves where its items start.
constexpr llvm::StringLiteral methods[] = {"append", "count", "extend", "index", "insert", "reverse", "sort"};

size_t mentions(ast::Nodes nodes, llvm::StringRef name) {
  size_t count = 0;
  for (const Node& tree : nodes)
    forEachNode(tree, [&](const Node& node) { count += node.is(Kind::Name, name); });
  return count;
}

class LastUses {
public:
  explicit LastUses(const Node& file) : file(file) {
    Scopes scopes = findScopes(file);
    for (const Scope& scope : llvm::make_second_range(scopes))
      for (llvm::StringRef name : builtins)
        if (scope.binds(name))
          hidden.insert(name);
    visit(file);
  }

  std::set<const Node*> found;

private:
  bool isBuiltin(const Node& callee) const {
    return callee.is(Kind::Name) && llvm::is_contained(builtins, callee.value) && !hidden.contains(callee.value);
  }

  bool makesList(const Node& value) const {
    auto call = ast::match<ast::Call>(value);
    return value.is(Kind::List) ||
           (call && isBuiltin(call->callee()) && (call->callee().value == "list" || call->callee().value == "sorted"));
  }

  /// Whether nothing refers to the list afterwards that did not before.
  bool onlyLooksInto(const Node& node, llvm::StringRef name) const {
    auto allOf = [&](ast::Nodes parts, const Node* allowed = nullptr) {
      return llvm::all_of(parts, [&](const Node& part) {
        return (&part == allowed && part.is(Kind::Name)) || onlyLooksInto(part, name);
      });
    };
    if (ast::Function::accepts(node) || node.is(Kind::Class) || node.is(Kind::Generator) || node.is(Kind::Del))
      return !mentions(node, name);
    if (auto subscript = ast::match<ast::Subscript>(node))
      return allOf(node.children, &subscript->object());
    if (auto loop = ast::match<ast::For>(node))
      return allOf(node.children, &loop->iterable());
    if (auto call = ast::match<ast::Call>(node)) {
      if (auto method = ast::match<ast::Attribute>(call->callee());
          method && llvm::is_contained(methods, method->name()))
        return allOf(method->object(), &method->object()) && allOf(call->arguments());
      if (isBuiltin(call->callee()))
        return allOf(call->arguments(), call->onlyArgument());
    }
    return !node.is(Kind::Name, name) && allOf(node.children);
  }

  /// The name within an expression, unless it is in a function, which may run many times.
  static const Node* findUse(const Node& node, llvm::StringRef name) {
    if (node.is(Kind::Name, name))
      return &node;
    for (const Node& child : node.children)
      if (const Node* use = child.is(Kind::Lambda) ? nullptr : findUse(child, name))
        return use;
    return nullptr;
  }

  /// `statements` follow the assignment of a new list.
  void follow(ast::Nodes statements, llvm::StringRef name) {
    size_t left = mentions(statements, name);
    if (mentions(file, name) != left + 1)
      return;
    for (const Node& statement : statements) {
      left -= mentions(statement, name);
      if (auto assignment = ast::match<ast::Assign>(statement);
          assignment && mentions(assignment->value(), name) == 1) {
        const Node* variable = ast::variableAssignedBy(statement);
        bool replaces = variable && variable->value == name;
        if (replaces || (!left && !mentions(assignment->targets(), name))) {
          found.insert(findUse(assignment->value(), name));
          return;
        }
      }
      if (!onlyLooksInto(statement, name))
        return;
    }
  }

  /// Loops are left out, as there a function that is defined later may have been defined already.
  void visit(const Node& node) {
    if (node.is(Kind::For) || node.is(Kind::While) || node.is(Kind::Class))
      return;
    for (const Node& child : node.children) {
      visit(child);
      if (const Node* variable = ast::variableAssignedBy(child); variable && makesList(ast::Assign(child).value()))
        follow({&child + 1, node.children.data() + node.children.size()}, variable->value);
    }
  }

  const Node& file;
  llvm::StringSet<> hidden; ///< The built-ins whose names the file has a use of its own for.
};

} // namespace

std::set<const Node*> findLastUsesOfLists(const Node& file) { return LastUses(file).found; }

} // namespace nzc::frontend
