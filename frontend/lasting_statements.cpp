// Names are judged by their spelling. To be wrong costs a program memory, and never changes what it prints.
#include "frontend/lasting_statements.h"

#include "frontend/syntax/views.h"

namespace nzc::frontend {
namespace {

/// Functions and methods whose result is about as large as all that they and their arguments allocate.
constexpr llvm::StringLiteral makers[] = {"decode", "defaultdict", "deque", "dict",     "input",  "int",
                                          "list",   "ord",         "range", "readline", "rstrip", "set",
                                          "sorted", "split",       "str",   "strip",    "tuple"};
constexpr llvm::StringLiteral tupleMakers[] = {"combinations", "combinations_with_replacement", "permutations",
                                               "product"};
constexpr llvm::StringLiteral removers[] = {"clear",  "heappop", "heappushpop", "heapreplace",
                                            "maxlen", "pop",     "popleft",     "remove"};

bool makesNothing(const Node& node) {
  bool makes = node.is(Kind::Call) || node.is(Kind::Slice) || node.is(Kind::Generator) || node.is(Kind::FormatString) ||
               (ast::Display::accepts(node) && !node.is(Kind::Tuple));
  return !makes && llvm::all_of(node.children, makesNothing);
}

bool keepsWhatItMakes(const Node& node);

bool keepsWhatItMakes(ast::Call call) {
  auto keeps = [](const Node& argument) { return keepsWhatItMakes(argument); };
  auto isMaker = [](const Node& name) { return name.is(Kind::Name) && llvm::is_contained(makers, name.value); };
  if (!llvm::all_of(call.arguments(), keeps))
    return false;
  if (auto method = ast::match<ast::Attribute>(call.callee()))
    return llvm::is_contained(makers, method->name()) && keeps(method->object());
  if (call.callee().is(Kind::Name, "map") && !call.arguments().empty())
    return isMaker(call.arguments().front()) || call.arguments().front().is(Kind::Lambda);
  return isMaker(call.callee());
}

bool keepsWhatItMakes(const Node& node) {
  switch (node.kind) {
  case Kind::Call: return keepsWhatItMakes(ast::Call(node));
  case Kind::Generator: return keepsWhatItMakes(ast::Generator(node).iterable());
  case Kind::Lambda: return keepsWhatItMakes(ast::Wrapper(ast::Function(node).body().children.front()).value());
  case Kind::Subscript:
    return node.children.back().is(Kind::Slice) ? keepsWhatItMakes(ast::Subscript(node).object()) : makesNothing(node);
  case Kind::Binary:
  case Kind::Dict:
  case Kind::List:
  case Kind::Pair:
  case Kind::Starred:
  case Kind::Tuple: return llvm::all_of(node.children, [](const Node& part) { return keepsWhatItMakes(part); });
  default: return makesNothing(node);
  }
}

/// The item, if the statement is `some_list.append(item)`.
const Node* itemAppendedBy(const Node& statement) {
  auto call = ast::matchAppend(statement);
  return call && makesNothing(ast::Attribute(call->callee()).object()) ? call->onlyArgument() : nullptr;
}

/// Whether the item is the variable, or a display with it as an element.
bool holds(const Node& item, const Node& variable) {
  auto isVariable = [&](const Node& node) { return node.is(Kind::Name, variable.value); };
  return variable.is(Kind::Name) &&
         (isVariable(item) || (ast::Display::accepts(item) && llvm::any_of(item.children, isVariable)));
}

void addAppends(const Node& suite, std::set<const Node*>& lasting) {
  for (const Node& statement : suite.children) {
    const Node* item = itemAppendedBy(statement);
    if (!item || !keepsWhatItMakes(*item))
      continue;
    lasting.insert(&statement);
    for (const Node& earlier : ast::Nodes(suite.children.data(), &statement)) {
      auto assignment = ast::match<ast::Assign>(earlier);
      auto isAppended = [&](const Node& target) {
        return target.is(Kind::Tuple)
                   ? llvm::any_of(target.children, [&](const Node& part) { return holds(*item, part); })
                   : holds(*item, target);
      };
      if (assignment && isAppended(assignment->targets().front()) && keepsWhatItMakes(assignment->value()))
        lasting.insert(&earlier);
    }
  }
}

void addElement(ast::Generator comprehension, std::set<const Node*>& lasting) {
  const Node* statement = &ast::Function(comprehension.function()).body().children.front();
  while (!statement->is(Kind::Expression))
    statement = &(statement->is(Kind::For) ? ast::For(*statement).body() : ast::If(*statement).body()).children.front();
  if (keepsWhatItMakes(ast::Wrapper(ast::Wrapper(*statement).value()).value()))
    lasting.insert(statement);
}

/// Such as `list(permutations(a))`.
bool listsTuples(const Node& value) {
  auto call = ast::match<ast::Call>(value);
  const Node* argument = call && call->callee().is(Kind::Name, "list") ? call->onlyArgument() : nullptr;
  auto inner = argument ? ast::match<ast::Call>(*argument) : std::nullopt;
  if (!inner || !llvm::all_of(inner->arguments(), [](const Node& part) { return keepsWhatItMakes(part); }))
    return false;
  auto attribute = ast::match<ast::Attribute>(inner->callee());
  return llvm::is_contained(tupleMakers, attribute ? attribute->name() : llvm::StringRef(inner->callee().value));
}

/// Only outside loops, where the next round would drop the list.
void addListsOfTuples(const Node& node, std::set<const Node*>& lasting) {
  if (auto assignment = ast::match<ast::Assign>(node); assignment && listsTuples(assignment->value()))
    lasting.insert(&node);
  if (!node.is(Kind::For) && !node.is(Kind::While))
    for (const Node& child : node.children)
      addListsOfTuples(child, lasting);
}

} // namespace

std::set<const Node*> findLastingStatements(const Node& file) {
  bool listsMayShrink = false;
  forEachNode(file, [&](const Node& node) {
    listsMayShrink |= node.is(Kind::Del) || (node.is(Kind::Name) && llvm::is_contained(removers, node.value)) ||
                      (node.is(Kind::Def) && ast::Function(node).name() == "append");
  });
  std::set<const Node*> lasting;
  forEachNode(file, [&](const Node& node) {
    if (node.is(Kind::Suite) && !listsMayShrink)
      addAppends(node, lasting);
    if (node.is(Kind::List) && node.children.size() == 1 && node.children.front().is(Kind::Starred))
      if (auto comprehension = ast::match<ast::Generator>(ast::Wrapper(node.children.front()).value()))
        addElement(*comprehension, lasting);
  });
  addListsOfTuples(file, lasting);
  return lasting;
}

} // namespace nzc::frontend
