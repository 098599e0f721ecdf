#include "frontend/syntax/parse.h"
#include "frontend/syntax/views.h"

namespace nzc::frontend {
namespace {

template <class... Children> Node make(Kind kind, llvm::StringRef text, Children&&... children) {
  Node node{kind, text};
  (node.children.push_back(std::forward<Children>(children)), ...);
  return node;
}

/// `e for x in xs if c` becomes a generator function of `xs`: `for x in xs: if c: yield e`.
Node generatorFor(Node comprehension) {
  llvm::StringRef text = comprehension.text;
  Node &element = comprehension.children.front(), &firstIterable = comprehension.children[1].children.back();
  if (element.is(Kind::Pair))
    element.kind = Kind::Tuple;
  Node parameter{Kind::Name, firstIterable.text, {}, ast::iterableParameter.str()};
  Node iterable = std::exchange(firstIterable, parameter);
  Node body = make(Kind::Expression, text, make(Kind::Yield, text, std::move(element)));
  for (Node& clause : llvm::reverse(llvm::drop_begin(comprehension.children))) {
    clause.kind = clause.is(Kind::ForClause) ? Kind::For : Kind::If;
    clause.children.push_back(make(Kind::Suite, text, std::move(body)));
    clause.children.emplace_back();
    body = std::move(clause);
  }
  Node parameters = make(Kind::Parameters, text, make(Kind::Parameter, text, Node(), parameter, Node(), Node()));
  Node function = make(Kind::Lambda, text, std::move(parameters), make(Kind::Suite, text, std::move(body)));
  function.value = ast::comprehensionMark;
  return make(Kind::Generator, text, std::move(function), std::move(iterable));
}

/// In `class Stack`, `__items` means `_Stack__items`.
void manglePrivateNames(Node& node, llvm::StringRef className) {
  llvm::StringRef name = node.value;
  if (node.is(Kind::Name) && name.startswith("__") && !name.endswith("__"))
    node.value = ("_" + className + name).str();
  // The name of an argument is left alone.
  for (Node& child : llvm::drop_begin(node.children, node.is(Kind::Keyword)))
    manglePrivateNames(child, className);
}

/// The grammar reads all braces as a set.
bool isDict(ast::Display braces) {
  if (braces.elements().empty())
    return true;
  const Node* first = &braces.elements().front();
  if (first->is(Kind::Starred) && ast::Wrapper(*first).value().is(Kind::Comprehension))
    first = &ast::Wrapper(*first).value().children.front();
  return first->is(Kind::Pair) || first->is(Kind::DoubleStarred);
}

} // namespace

void desugar(Node& tree) {
  if (tree.is(Kind::Set) && isDict(ast::Display(tree)))
    tree.kind = Kind::Dict;
  // The grammar puts a star, which the source does not have, before a comprehension in brackets of its own.
  bool isFilling =
      tree.is(Kind::Starred) && ast::Wrapper(tree).value().is(Kind::Comprehension) && !tree.text.startswith("*");
  for (Node& child : tree.children)
    desugar(child);
  if (isFilling) {
    Node &generator = tree.children.front(), &function = generator.children.front();
    function.children.back().value = ast::fillingMark;
  } else if (tree.is(Kind::Class)) {
    if (llvm::StringRef className = ast::Class(tree).name().ltrim('_'); !className.empty())
      manglePrivateNames(tree.children.back(), className);
  } else if (tree.is(Kind::Comprehension)) {
    tree = generatorFor(std::move(tree));
  } else if (tree.is(Kind::Lambda)) {
    Node& body = tree.children.back();
    llvm::StringRef text = body.text;
    body = make(Kind::Suite, tree.text, make(Kind::Return, text, std::move(body)));
  }
}

} // namespace nzc::frontend
