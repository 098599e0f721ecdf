// X3 directives that build a `Node` tree.
//
// Rules have no attributes, which keeps Spirit quick to compile. Instead `node(kind)[p]` makes one node of whatever
// nodes `p` made, and `extend(kind)[p]` also takes in the node before, which gives left recursion.
#pragma once

#include "frontend/syntax/tree.h"
#include "ir/source/diagnostics.h"

#include <boost/spirit/home/x3.hpp>
#include <llvm/ADT/DenseMap.h>

namespace nzc::frontend {

namespace x3 = boost::spirit::x3;
using Iterator = const char*;

/// Thrown, like X3's own expectation failures, and caught where the statement starts.
struct SyntaxError {
  Iterator where;
  std::string message;
};

struct TreeBuilder {
  static constexpr unsigned tallestTree = 1000;

  /// The grammar reads `parsed`, which matches `source` offset for offset.
  llvm::StringRef source, parsed;
  Diagnostics& diagnostics;
  std::vector<Node> nodes = {};
  unsigned openNodes = 0;
  /// For each piece of the source that is in parentheses, where the outermost of them opens.
  llvm::DenseMap<std::pair<Iterator, Iterator>, Iterator> openings{};

  llvm::StringRef inSource(Iterator first, Iterator last) const {
    return source.substr(first - parsed.data(), last - first);
  }

  void checkHeight(unsigned height, Iterator where) const {
    if (height > tallestTree)
      throw SyntaxError{where, "this is nested or chained more than " + std::to_string(tallestTree) + " deep"};
  }

  Iterator startWithParentheses(const Node& node) const {
    Iterator opening = openings.lookup({node.text.begin(), node.text.end()});
    return opening ? opening : node.text.begin();
  }

  /// As in CPython, a tuple has its own parentheses in its text, and no other node has.
  [[gnu::noinline]] void noteParentheses(Iterator first, Iterator last) {
    Node& inner = nodes.back();
    if (inner.is(Kind::Tuple) && !inner.children.empty() &&
        inner.text.begin() == startWithParentheses(inner.children.front()))
      inner.text = inSource(first, last);
    else
      openings[{inner.text.begin(), inner.text.end()}] = inSource(first, last).begin();
  }

  [[gnu::noinline]] void gather(Kind kind, size_t firstChild, Iterator first, Iterator last, bool isLeaf) {
    Node node{kind, inSource(first, last).rtrim()};
    node.children.assign(std::make_move_iterator(nodes.begin() + ptrdiff_t(firstChild)),
                         std::make_move_iterator(nodes.end()));
    nodes.resize(firstChild);
    for (const Node& child : node.children)
      node.height = std::max(node.height, child.height + 1);
    // An extension starts where the node that it took in does.
    if (Iterator start = node.children.empty() ? node.text.data() : startWithParentheses(node.children.front());
        start < node.text.data())
      node.text = {start, size_t(node.text.end() - start)};
    if (isLeaf)
      node.value = llvm::StringRef(first, last - first).str();
    checkHeight(node.height, first);
    nodes.push_back(std::move(node));
  }
};

struct BuilderTag;
template <class Context> auto& builderIn(const Context& context) { return x3::get<BuilderTag>(context).get(); }

enum class Shape : uint8_t { Fresh, Extension, Leaf, Parentheses };

template <class Subject> struct NodeParser : x3::unary_parser<Subject, NodeParser<Subject>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr NodeParser(const Subject& subject, Kind kind, Shape shape)
      : x3::unary_parser<Subject, NodeParser>(subject), kind(kind), shape(shape) {}

  template <class Context, class RuleContext, class Attribute>
  bool parse(Iterator& first, Iterator last, const Context& context, RuleContext& rule, Attribute&) const {
    TreeBuilder& builder = builderIn(context);
    Iterator start = first;
    x3::skip_over(start, last, context);
    Iterator end = start;
    size_t before = builder.nodes.size();
    builder.checkHeight(++builder.openNodes, start);
    bool matched = this->subject.parse(end, last, context, rule, x3::unused);
    --builder.openNodes;
    if (matched && shape == Shape::Parentheses)
      builder.noteParentheses(start, first = end);
    else if (matched)
      builder.gather(kind, before - (shape == Shape::Extension), start, first = end, shape == Shape::Leaf);
    else
      builder.nodes.resize(before);
    return matched;
  }

  Kind kind;
  Shape shape;
};

struct NodeDirective {
  template <class Subject> constexpr auto operator[](const Subject& subject) const {
    return NodeParser<typename x3::extension::as_parser<Subject>::value_type>(x3::as_parser(subject), kind, shape);
  }

  Kind kind;
  Shape shape;
};

constexpr NodeDirective node(Kind kind) { return {kind, Shape::Fresh}; }
constexpr NodeDirective extend(Kind kind) { return {kind, Shape::Extension}; }
/// A node whose value is the text that matched.
constexpr NodeDirective leaf(Kind kind) { return {kind, Shape::Leaf}; }
/// Makes no node, but tells that the one within stands in parentheses.
constexpr NodeDirective parenthesised{Kind::Absent, Shape::Parentheses};

/// Makes a parser of a function `(first, last, context) -> matched`.
template <class Scan> struct ScanParser : x3::parser<ScanParser<Scan>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit ScanParser(Scan scan) : scan(scan) {}

  template <class Context, class RuleContext, class Attribute>
  bool parse(Iterator& first, Iterator last, const Context& context, RuleContext&, Attribute&) const {
    x3::skip_over(first, last, context);
    return scan(first, last, context);
  }

  Scan scan;
};

/// Never matches: reports that `what` was expected here.
constexpr auto expected(const char* what) {
  return ScanParser([what](Iterator& first, Iterator, const auto&) -> bool {
    throw SyntaxError{first, std::string("expected ") + what};
  });
}

} // namespace nzc::frontend
