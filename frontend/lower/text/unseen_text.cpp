// A target has no standard error, so text that goes there is not made. Whatever might fail or run the user's code is
// still evaluated.
#include "frontend/lower/text/printer.h"

namespace nzc::frontend {

bool Printer::isUnseenStream(const Node& file) {
  return takesShortcuts() && !library.hasTrait(trait::hasErrorStream) && walk.peekType(file)->isOf(Hook::ErrorStream);
}

bool Printer::printsUnseen(ast::Nodes arguments) {
  return llvm::any_of(arguments, [&](const Node& argument) {
    auto keyword = ast::match<ast::Keyword>(argument);
    return keyword && keyword->name() == "file" && isUnseenStream(keyword->value());
  });
}

/// `str(value)` or `repr(value)`
bool Printer::isSpelling(const Node& node) {
  auto call = ast::match<ast::Call>(node);
  if (!call || !call->onlyArgument() ||
      llvm::is_contained(std::array{Kind::Starred, Kind::DoubleStarred, Kind::Keyword}, call->onlyArgument()->kind))
    return false;
  Role callee = roleOf(walk.peekType(call->callee()));
  return callee.is(Hook::Str) || callee.is(Hook::Repr);
}

/// Whether its form shows that it is a string.
bool Printer::isText(const Node& node) {
  if (auto binary = ast::match<ast::Binary>(node))
    return binary->symbol() == "+" && isText(binary->left()) && isText(binary->right());
  return node.is(Kind::String) || node.is(Kind::FormatString) || isSpelling(node);
}

void Printer::skipText(const Node& node) {
  if (auto binary = ast::match<ast::Binary>(node)) {
    skipText(binary->left());
    skipText(binary->right());
  } else if (auto call = ast::match<ast::Call>(node)) {
    if (Value value = walk.evaluate(*call->onlyArgument()); reachesUserCode(value.type))
      walk.call(walk.evaluate(call->callee()), {{value}});
  } else if (node.is(Kind::FormatString)) {
    formatter.skipFormatString(node);
  }
}

Printer::Item Printer::lowerUnseenItem(const Node& node) {
  if (isText(node))
    return skipText(node), Item();
  if (auto binary = ast::match<ast::Binary>(node); binary && binary->symbol() == "/") {
    Value dividend = walk.evaluate(binary->left()), divisor = walk.evaluate(binary->right());
    if (!dividend.type->isInteger() || !divisor.type->isInteger())
      return {{{.value = walk.binary("/", dividend, divisor)}}};
    library.call(Hook::CheckDivisor, {divisor});
    return {};
  }
  auto isInert = [&](const Node& element) {
    return element.is(Kind::Name) && !reachesUserCode(walk.peekType(element));
  };
  if (node.is(Kind::List) && llvm::all_of(node.children, isInert))
    return walk.lowerElements(node.children), Item();
  return lowerItem(node);
}

bool Printer::lowerIfUnseenWrite(const Node& expression) {
  auto method = ast::methodCalledBy(expression);
  if (!method || method->name() != "write" || inLibrary())
    return false;
  const Node* text = ast::Call(expression).onlyArgument();
  if (!text || !isUnseenStream(method->object()) || !isText(*text))
    return false;
  walk.evaluate(method->object());
  skipText(*text);
  return true;
}

/// An object's `__str__` still runs.
void Printer::spellWithoutWriting(const Line& line) {
  for (const Item& item : line.items) {
    if (item.spread && reachesUserCode(item.spread->type))
      library.call(Hook::SpellEach, {*item.spread});
    else if (item.spread)
      walk.beginIteration(*item.spread);
    for (const Fragment& fragment : item.fragments)
      if (fragment.value && reachesUserCode(fragment.value->type))
        library.call(Hook::Str, {*fragment.value});
  }
}

} // namespace nzc::frontend
