#include "frontend/syntax/parse.h"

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
  Node& element = comprehension.children[0];
  if (element.is(Kind::Pair))
    element.kind = Kind::Tuple;
  Node parameter{Kind::Name, comprehension[1][1].text, {}, ".iterable"};
  Node iterable = std::exchange(comprehension.children[1].children[1], parameter);
  Node body = make(Kind::Expression, text, make(Kind::Yield, text, std::move(element)));
  for (Node& clause : llvm::reverse(llvm::drop_begin(comprehension.children))) {
    clause.kind = clause.is(Kind::ForClause) ? Kind::For : Kind::If;
    clause.children.push_back(make(Kind::Suite, text, std::move(body)));
    clause.children.emplace_back();
    body = std::move(clause);
  }
  Node parameters = make(Kind::Parameters, text, make(Kind::Parameter, text, Node(), parameter, Node(), Node()));
  Node function = make(Kind::Lambda, text, std::move(parameters), make(Kind::Suite, text, std::move(body)));
  function.value = "comprehension";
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

} // namespace

void desugar(Node& tree) {
  if (tree.is(Kind::Set)) {
    bool isFilled = tree.size() && tree[0].is(Kind::Starred) && tree[0][0].is(Kind::Comprehension);
    if (!tree.size() || (isFilled ? tree[0][0][0] : tree[0]).is(Kind::Pair) || tree[0].is(Kind::DoubleStarred))
      tree.kind = Kind::Dict;
  }
  for (Node& child : tree.children)
    desugar(child);
  if (llvm::StringRef className = tree.is(Kind::Class) ? llvm::StringRef(tree[1].value).ltrim('_') : "";
      !className.empty())
    manglePrivateNames(tree.children.back(), className);
  if (tree.is(Kind::Comprehension))
    tree = generatorFor(std::move(tree));
  else if (tree.is(Kind::Lambda))
    tree.children[1] = make(Kind::Suite, tree.text, make(Kind::Return, tree[1].text, std::move(tree.children[1])));
}

} // namespace nzc::frontend
