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

} // namespace

void desugar(Node& tree) {
  if (tree.is(Kind::Set)) {
    bool isFilled = tree.size() && tree[0].is(Kind::Starred) && tree[0][0].is(Kind::Comprehension);
    if (!tree.size() || (isFilled ? tree[0][0][0] : tree[0]).is(Kind::Pair) || tree[0].is(Kind::DoubleStarred))
      tree.kind = Kind::Dict;
  }
  for (Node& child : tree.children)
    desugar(child);
  if (tree.is(Kind::Comprehension))
    tree = generatorFor(std::move(tree));
  else if (tree.is(Kind::Lambda))
    tree.children[1] = make(Kind::Suite, tree.text, make(Kind::Return, tree[1].text, std::move(tree.children[1])));
}

} // namespace nzc::frontend
