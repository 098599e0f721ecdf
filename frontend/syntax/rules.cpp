// The rules of Python's syntax that are easier to state on the tree than in the grammar.
#include "frontend/syntax/parse.h"

#include <llvm/ADT/StringSet.h>

namespace nzc::frontend {
namespace {

void checkParameters(const Node& parameters, Diagnostics& diagnostics) {
  llvm::StringSet<> names;
  bool hasDefault = false, hasStar = false;
  for (const Node& parameter : parameters.children) {
    const Node &mark = parameter[0], &name = parameter[1], &initial = parameter[3];
    if (name && !names.insert(name.value).second)
      diagnostics.error(name.text, "two parameters are named `" + name.value + "`");
    if (!mark && !initial && hasDefault && !hasStar)
      diagnostics.error(name.text, "a parameter without a default cannot follow one that has a default");
    if (mark && (initial || (hasStar && mark.value != "**")))
      diagnostics.error(mark.text, "`" + mark.value + "` cannot stand here");
    hasDefault |= bool(initial);
    hasStar |= mark && mark.value != "/";
  }
}

void checkArguments(llvm::ArrayRef<Node> arguments, Diagnostics& diagnostics) {
  llvm::StringSet<> names;
  for (const Node& argument : arguments) {
    if (argument.is(Kind::Keyword)) {
      if (!names.insert(argument[0].value).second)
        diagnostics.error(argument.text, "`" + argument[0].value + "=` is given twice");
    } else if (!names.empty() && !argument.is(Kind::Starred) && !argument.is(Kind::DoubleStarred)) {
      diagnostics.error(argument.text, "an argument without a name cannot follow one that has a name");
    }
  }
}

bool opensScope(const Node& node) {
  return node.is(Kind::Def) || node.is(Kind::Class) || node.is(Kind::Lambda) || node.is(Kind::Comprehension);
}

/// `seen` has the names that the function has used so far.
void checkDeclarations(const Node& node, llvm::StringSet<>& seen, Diagnostics& diagnostics) {
  if (node.is(Kind::Name)) {
    seen.insert(node.value);
  } else if (node.is(Kind::Global) || node.is(Kind::Nonlocal)) {
    for (const Node& name : node.children)
      if (seen.contains(name.value))
        diagnostics.error(name.text, "`" + name.value + "` is used before this declaration");
  } else if (node.is(Kind::Attribute) || node.is(Kind::Keyword)) {
    checkDeclarations(node[node.is(Kind::Keyword)], seen, diagnostics);
  } else if (!opensScope(node) && !node.is(Kind::Import) && !node.is(Kind::FromImport)) {
    for (const Node& child : node.children)
      checkDeclarations(child, seen, diagnostics);
  }
}

void checkFunction(const Node& function, Diagnostics& diagnostics) {
  llvm::StringSet<> seen;
  for (const Node& parameter : function[2].children)
    seen.insert(parameter[1].value);
  checkDeclarations(function.children.back(), seen, diagnostics);
}

/// Tells `{a: b}` from `{a}`, which the grammar reads with one rule.
void checkBraces(const Node& display, Diagnostics& diagnostics) {
  auto isEntry = [](const Node& element) { return element.is(Kind::Pair) || element.is(Kind::DoubleStarred); };
  if (llvm::any_of(display.children, isEntry) && !llvm::all_of(display.children, isEntry))
    diagnostics.error(display.text, "this mixes the entries of a `dict` with the items of a `set`");
}

} // namespace

void checkSyntaxRules(const Node& tree, Diagnostics& diagnostics) {
  forEachNode(tree, [&](const Node& node) {
    if (node.is(Kind::Parameters))
      checkParameters(node, diagnostics);
    else if (node.is(Kind::Call))
      checkArguments(node.from(1), diagnostics);
    else if (node.is(Kind::Def))
      checkFunction(node, diagnostics);
    else if (node.is(Kind::Set))
      checkBraces(node, diagnostics);
  });
}

} // namespace nzc::frontend
