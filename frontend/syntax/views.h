// Typed views of syntax nodes: `ast::For(node).iterable()`. A view is one pointer, and names the node's children.
// A child that may be left out is an `Absent` node, which is false.
#pragma once

#include "frontend/syntax/tree.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cassert>
#include <optional>

namespace nzc::frontend::ast {

using Nodes = llvm::ArrayRef<Node>;

template <Kind... kinds> class View {
public:
  explicit View(const Node& node) : viewed(&node) { assert(accepts(node) && "the view is of another kind of node"); }

  static bool accepts(const Node& node) { return (node.is(kinds) || ...); }
  const Node& node() const { return *viewed; }

protected:
  const Node& child(size_t index) const { return viewed->children[index]; }
  llvm::StringRef spelling(size_t index) const { return child(index).value; }
  Nodes children() const { return viewed->children; }

private:
  const Node* viewed;
};

/// The view, if the node is of its kind.
template <class Wanted> std::optional<Wanted> match(const Node& node) {
  return Wanted::accepts(node) ? std::optional(Wanted(node)) : std::nullopt;
}

template <class Wanted> llvm::SmallVector<Wanted> viewEach(Nodes nodes) {
  return llvm::SmallVector<Wanted>(nodes.begin(), nodes.end());
}

/// Each of these holds one expression, and nothing else.
struct Wrapper : View<Kind::Not, Kind::Starred, Kind::DoubleStarred, Kind::Yield, Kind::YieldFrom, Kind::Expression,
                      Kind::Return, Kind::Del> {
  using View::View;
  const Node& value() const { return child(0); }
};

// Expressions

/// `{value!r:spec}` in an f-string.
struct Field : View<Kind::Field> {
  using View::View;
  const Node& value() const { return child(0); }
  llvm::StringRef conversion() const { return node().value; }
  const Node& spec() const { return child(1); }
};

struct Display : View<Kind::Tuple, Kind::List, Kind::Set, Kind::Dict> {
  using View::View;
  Nodes elements() const { return children(); }
  bool isSequence() const { return node().is(Kind::Tuple) || node().is(Kind::List); }
  bool hasStar() const {
    return llvm::any_of(elements(), [](const Node& element) { return element.is(Kind::Starred); });
  }
};

struct Pair : View<Kind::Pair> {
  using View::View;
  const Node& key() const { return child(0); }
  const Node& value() const { return child(1); }
};

/// `for target in iterable` in a comprehension, before `desugar`.
struct ForClause : View<Kind::ForClause> {
  using View::View;
  const Node& target() const { return child(0); }
  const Node& iterable() const { return child(1); }
};

/// A comprehension after `desugar`: a generator function, and what it is called with.
struct Generator : View<Kind::Generator> {
  using View::View;
  const Node& function() const { return child(0); }
  const Node& iterable() const { return child(1); }
};

struct Binary : View<Kind::Binary> {
  using View::View;
  const Node& left() const { return child(0); }
  llvm::StringRef symbol() const { return spelling(1); }
  const Node& right() const { return child(2); }
};

struct Unary : View<Kind::Unary> {
  using View::View;
  llvm::StringRef symbol() const { return spelling(0); }
  const Node& operand() const { return child(1); }
};

struct Logical : View<Kind::And, Kind::Or> {
  using View::View;
  bool isOr() const { return node().is(Kind::Or); }
  const Node& left() const { return child(0); }
  const Node& right() const { return child(1); }
};

/// `a < b <= c` has two links, and link `n` joins operands `n` and `n + 1`.
struct Compare : View<Kind::Compare> {
  using View::View;
  size_t links() const { return children().size() / 2; }
  const Node& operand(size_t index) const { return child(2 * index); }
  llvm::StringRef symbol(size_t link) const { return spelling(2 * link + 1); }
};

struct Conditional : View<Kind::Conditional> {
  using View::View;
  const Node& then() const { return child(0); }
  const Node& condition() const { return child(1); }
  const Node& otherwise() const { return child(2); }
};

struct Call : View<Kind::Call> {
  using View::View;
  const Node& callee() const { return child(0); }
  Nodes arguments() const { return children().drop_front(); }
  /// Null unless there is exactly one.
  const Node* onlyArgument() const { return arguments().size() == 1 ? &arguments().front() : nullptr; }
};

/// `name=value` in a call.
struct Keyword : View<Kind::Keyword> {
  using View::View;
  llvm::StringRef name() const { return spelling(0); }
  const Node& value() const { return child(1); }
};

struct Attribute : View<Kind::Attribute> {
  using View::View;
  const Node& object() const { return child(0); }
  llvm::StringRef name() const { return spelling(1); }
};

struct Subscript : View<Kind::Subscript> {
  using View::View;
  const Node& object() const { return child(0); }
  const Node& index() const { return child(1); }
};

struct Slice : View<Kind::Slice> {
  using View::View;
  /// The start, the stop and the step.
  Nodes bounds() const { return children(); }
  const Node& step() const { return child(2); }
};

struct Walrus : View<Kind::Walrus> {
  using View::View;
  llvm::StringRef name() const { return spelling(0); }
  const Node& value() const { return child(1); }
};

/// A form that nz lacks, such as `async`.
struct Unsupported : View<Kind::Unsupported> {
  using View::View;
  const Node& keyword() const { return child(0); }
};

// Statements

struct Assign : View<Kind::Assign> {
  using View::View;
  Nodes targets() const { return children().drop_back(); }
  const Node& value() const { return children().back(); }
};

struct AugmentedAssign : View<Kind::AugmentedAssign> {
  using View::View;
  const Node& target() const { return child(0); }
  /// Without the `=`.
  llvm::StringRef symbol() const { return spelling(1).drop_back(); }
  const Node& value() const { return child(2); }
};

struct AnnotatedAssign : View<Kind::AnnotatedAssign> {
  using View::View;
  const Node& target() const { return child(0); }
  const Node& annotation() const { return child(1); }
  const Node& value() const { return child(2); }
};

struct If : View<Kind::If> {
  using View::View;
  const Node& condition() const { return child(0); }
  const Node& body() const { return child(1); }
  /// A suite, or for `elif` another `If`.
  const Node& otherwise() const { return child(2); }
};

struct While : View<Kind::While> {
  using View::View;
  const Node& condition() const { return child(0); }
  const Node& body() const { return child(1); }
  const Node& otherwise() const { return child(2); }
};

struct For : View<Kind::For> {
  using View::View;
  const Node& target() const { return child(0); }
  const Node& iterable() const { return child(1); }
  const Node& body() const { return child(2); }
  const Node& otherwise() const { return child(3); }
};

struct Assert : View<Kind::Assert> {
  using View::View;
  const Node& condition() const { return child(0); }
  const Node& message() const { return child(1); }
};

struct Raise : View<Kind::Raise> {
  using View::View;
  const Node& exception() const { return child(0); }
  const Node& cause() const { return child(1); }
};

/// `except classes as name:`
struct Handler : View<Kind::Handler> {
  using View::View;
  const Node& classes() const { return child(0); }
  const Node& name() const { return child(1); }
  const Node& body() const { return child(2); }
};

struct Try : View<Kind::Try> {
  using View::View;
  const Node& body() const { return child(0); }
  llvm::SmallVector<Handler> handlers() const { return viewEach<Handler>(children().drop_front().drop_back(2)); }
  const Node& otherwise() const { return children().drop_back().back(); }
  const Node& finalizer() const { return children().back(); }
};

struct WithItem : View<Kind::WithItem> {
  using View::View;
  const Node& manager() const { return child(0); }
  const Node& target() const { return child(1); }
};

struct With : View<Kind::With> {
  using View::View;
  llvm::SmallVector<WithItem> items() const { return viewEach<WithItem>(child(0).children); }
  const Node& body() const { return child(1); }
};

/// `pattern as name`, a name alone, or `_`.
struct Capture : View<Kind::Capture> {
  using View::View;
  const Node& pattern() const { return child(0); }
  llvm::StringRef name() const { return spelling(1); }
  bool isWildcard() const { return name() == "_"; }
};

struct ClassPattern : View<Kind::ClassPattern> {
  using View::View;
  const Node& named() const { return child(0); }
  Nodes arguments() const { return children().drop_front(); }
};

struct Case : View<Kind::Case> {
  using View::View;
  const Node& pattern() const { return child(0); }
  const Node& guard() const { return child(1); }
  const Node& body() const { return child(2); }
};

struct Match : View<Kind::Match> {
  using View::View;
  const Node& subject() const { return child(0); }
  llvm::SmallVector<Case> cases() const { return viewEach<Case>(children().drop_front()); }
};

struct Alias : View<Kind::Alias> {
  using View::View;
  /// What is imported: dotted, or `*`.
  llvm::StringRef name() const { return spelling(0); }
  /// The variable that it assigns.
  llvm::StringRef boundName() const { return isRenamed() ? spelling(1) : name().split('.').first; }
  bool isRenamed() const { return bool(child(1)); }
  bool isStar() const { return name() == "*"; }
};

struct Import : View<Kind::Import> {
  using View::View;
  llvm::SmallVector<Alias> aliases() const { return viewEach<Alias>(children()); }
};

struct FromImport : View<Kind::FromImport> {
  using View::View;
  llvm::StringRef module() const { return spelling(0); }
  llvm::SmallVector<Alias> aliases() const { return viewEach<Alias>(children().drop_front()); }
  bool isStar() const { return Alias(child(1)).isStar(); }
};

// Definitions

/// One entry of a parameter list, which may be a bare `/` or `*`.
struct Parameter : View<Kind::Parameter> {
  using View::View;
  /// `*`, `**`, `/` or nothing.
  llvm::StringRef mark() const { return spelling(0); }
  llvm::StringRef name() const { return spelling(1); }
  const Node& annotation() const { return child(2); }
  const Node& defaultValue() const { return child(3); }
};

/// The `value` of the `Lambda` that `desugar` makes of a comprehension.
inline constexpr llvm::StringLiteral comprehensionMark = "comprehension";
/// That one's parameter.
inline constexpr llvm::StringLiteral iterableParameter = ".iterable";
/// The `value` of that one's body, if the comprehension fills a list, a set or a dict, and so is no generator in
/// Python.
inline constexpr llvm::StringLiteral fillingMark = "filling";

struct Function : View<Kind::Def, Kind::Lambda> {
  using View::View;
  bool isLambda() const { return node().is(Kind::Lambda); }
  bool isComprehension() const { return node().is(Kind::Lambda, comprehensionMark); }
  Nodes decorators() const { return isLambda() ? Nodes() : Nodes(child(0).children); }
  llvm::StringRef name() const { return isLambda() ? "" : spelling(1); }
  llvm::SmallVector<Parameter> parameters() const { return viewEach<Parameter>(child(isLambda() ? 0 : 2).children); }
  const Node* resultAnnotation() const { return isLambda() || !child(3) ? nullptr : &child(3); }
  const Node& body() const { return children().back(); }
};

struct Class : View<Kind::Class> {
  using View::View;
  Nodes decorators() const { return child(0).children; }
  llvm::StringRef name() const { return spelling(1); }
  Nodes bases() const { return child(2).children; }
  const Node& body() const { return child(3); }
};

/// The method, if the node is `object.name(...)`.
inline std::optional<Attribute> methodCalledBy(const Node& node) {
  std::optional<Call> call = match<Call>(node);
  return call ? match<Attribute>(call->callee()) : std::nullopt;
}

/// The call, if the statement is `object.append(...)`.
inline std::optional<Call> matchAppend(const Node& statement) {
  std::optional<Attribute> method =
      statement.is(Kind::Expression) ? methodCalledBy(Wrapper(statement).value()) : std::nullopt;
  return method && method->name() == "append" ? match<Call>(Wrapper(statement).value()) : std::nullopt;
}

/// The variable, if the statement is `variable = value`.
inline const Node* variableAssignedBy(const Node& statement) {
  std::optional<Assign> assignment = match<Assign>(statement);
  bool isPlain = assignment && assignment->targets().size() == 1 && assignment->targets().front().is(Kind::Name);
  return isPlain ? &assignment->targets().front() : nullptr;
}

} // namespace nzc::frontend::ast
