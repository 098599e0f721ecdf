// The rules of Python's syntax that are easier to state on the tree than in the grammar. They hold for code that never
// runs too, and the lowering relies on them.
#include "frontend/syntax/parse.h"
#include "frontend/syntax/views.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>

namespace nzc::frontend {
namespace {

/// Symbols, which no name may have, and forms of letters that Python takes for others, such as the full-width ones.
constexpr std::pair<llvm::UTF32, llvm::UTF32> unsafeInNames[] = {
    {0x80, 0xB4},     {0xB6, 0xBF},     {0xD7, 0xD7},     {0xF7, 0xF7},     {0x300, 0x36F},   {0x2000, 0x2BFF},
    {0x3000, 0x3004}, {0x3008, 0x3020}, {0x3099, 0x309C}, {0x3200, 0x33FF}, {0xF900, 0xFFFF}, {0x1D400, 0x1FFFF}};

bool isSafeName(llvm::StringRef name) {
  for (const llvm::UTF8* next = name.bytes_begin(); next != name.bytes_end();) {
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&next, name.bytes_end(), &code, llvm::strictConversion) != llvm::conversionOK ||
        llvm::any_of(unsafeInNames, [&](auto range) { return range.first <= code && code <= range.second; }))
      return false;
  }
  return true;
}

bool isSingleTarget(const Node& node) {
  return (node.is(Kind::Name) && node.value != "__debug__") || node.is(Kind::Attribute) || node.is(Kind::Subscript);
}

bool matchesAnything(const Node& pattern) {
  if (auto capture = ast::match<ast::Capture>(pattern))
    return !capture->pattern() || matchesAnything(capture->pattern());
  return pattern.is(Kind::OrPattern) && llvm::any_of(pattern.children, matchesAnything);
}

/// A literal or a dotted name.
bool isValuePattern(const Node& node) {
  if (auto sum = ast::match<ast::Binary>(node))
    return llvm::StringRef(sum->right().value).endswith_insensitive("j");
  if (auto negation = ast::match<ast::Unary>(node))
    return negation->symbol() == "-" && negation->operand().is(Kind::Number);
  return node.is(Kind::Number) || node.is(Kind::String) || node.is(Kind::Bytes) || node.is(Kind::Attribute) ||
         (node.is(Kind::Constant) && node.value != "...");
}

class RuleChecker {
public:
  explicit RuleChecker(Diagnostics& diagnostics) : diagnostics(diagnostics) {}

  void checkFile(const Node& file) {
    bool mayImportFuture = true;
    for (const Node& statement : file.children) {
      auto from = ast::match<ast::FromImport>(statement);
      bool isFuture = from && from->module() == "__future__";
      bool isDocstring = &statement == &file.children.front() && statement.is(Kind::Expression) &&
                         ast::Wrapper(statement).value().is(Kind::String);
      mayImportFuture &= isFuture || isDocstring;
      if (!isFuture || !mayImportFuture)
        check(statement);
    }
  }

private:
  using Captured = std::set<llvm::StringRef>;

  /// The module, class or function that the checker is in.
  struct Body {
    const Body* outer = nullptr;
    bool isFunction = false, isInLoop = false;
    size_t openBlocks = 0;
    llvm::StringSet<> mentioned = {}, globals = {}, nonlocals = {};
  };

  void fail(const Node& node, const llvm::Twine& message, const llvm::Twine& advice = "") {
    diagnostics.error(node.text, message, advice);
  }

  void checkAll(ast::Nodes nodes) {
    for (const Node& node : nodes)
      check(node);
  }

  /// Where a starred element may stand.
  void checkElements(ast::Nodes elements) {
    for (const Node& element : elements)
      check(element.is(Kind::Starred) || element.is(Kind::DoubleStarred) ? ast::Wrapper(element).value() : element);
  }

  void check(const Node& node) {
    switch (node.kind) {
    case Kind::Name: return checkName(node);
    case Kind::Attribute: return check(ast::Attribute(node).object());
    case Kind::Keyword: return check(ast::Keyword(node).value());
    case Kind::Tuple:
    case Kind::List: return checkElements(node.children);
    case Kind::Set: return checkBraces(node);
    case Kind::Starred:
    case Kind::DoubleStarred: return fail(node, "a starred expression cannot stand here");
    case Kind::Call: return check(ast::Call(node).callee()), checkArguments(ast::Call(node).arguments());
    case Kind::Comprehension: return checkComprehension(node);
    case Kind::Def:
    case Kind::Lambda: return checkFunction(ast::Function(node));
    case Kind::Class: return checkClass(ast::Class(node));
    case Kind::Global:
    case Kind::Nonlocal: return checkDeclaration(node);
    case Kind::Import: return;
    case Kind::FromImport: return checkImport(ast::FromImport(node));
    case Kind::While: return checkLoop(node, ast::While(node).body());
    case Kind::For: return checkTarget(ast::For(node).target()), checkLoop(node, ast::For(node).body());
    case Kind::Try: return checkTry(ast::Try(node));
    case Kind::With: return checkWithin(node, ast::With(node).items().size(), node.children);
    case Kind::Match: return checkMatch(ast::Match(node));
    // What it holds is not parsed in full, and it is refused if it can run.
    case Kind::Unsupported: return;
    default: checkPlace(node), checkTargetsOf(node), checkAll(node.children);
    }
  }

  void checkName(const Node& name) {
    if (!isSafeName(name.value))
      fail(name, "this name has a symbol or a variant of a letter in it", "use plain letters");
    body->mentioned.insert(name.value);
  }

  void checkPlace(const Node& node) {
    if ((node.is(Kind::Break) || node.is(Kind::Continue)) && !body->isInLoop)
      fail(node, "`" + node.text + "` is outside a loop");
    if (node.is(Kind::Return) && !body->isFunction)
      fail(node, "`return` is outside a function", "write `exit()`");
    if ((node.is(Kind::Yield) || node.is(Kind::YieldFrom)) && !body->isFunction)
      fail(node, "`yield` is outside a function");
    if (auto field = ast::match<ast::Field>(node); field && field->value().text.contains('\\'))
      fail(field->value(), "Python 3.11 allows no backslash between the braces of an f-string",
           "put the text in a variable");
  }

  void checkTargetsOf(const Node& statement) {
    auto checkSingle = [&](const Node& target) {
      if (!isSingleTarget(target))
        fail(target, "only one variable, attribute or item can stand here");
    };
    if (auto assignment = ast::match<ast::Assign>(statement))
      llvm::for_each(assignment->targets(), [&](const Node& target) { checkTarget(target); });
    else if (auto augmented = ast::match<ast::AugmentedAssign>(statement))
      checkSingle(augmented->target());
    else if (auto annotated = ast::match<ast::AnnotatedAssign>(statement))
      checkSingle(annotated->target());
    else if (statement.is(Kind::Del))
      checkTarget(ast::Wrapper(statement).value(), false);
    else if (auto item = ast::match<ast::WithItem>(statement); item && item->target())
      checkTarget(item->target());
    else if (auto raise = ast::match<ast::Raise>(statement); raise && raise->cause() && !raise->exception())
      fail(statement, "`from` needs an exception before it");
  }

  void checkTarget(const Node& target, bool mayHaveStar = true) {
    if (!target.is(Kind::Tuple) && !target.is(Kind::List))
      return isSingleTarget(target) ? void() : fail(target, "this cannot be assigned to", "to compare, write `==`");
    bool isStarLeft = mayHaveStar;
    for (const Node& part : target.children)
      checkTarget(part.is(Kind::Starred) && std::exchange(isStarLeft, false) ? ast::Wrapper(part).value() : part,
                  mayHaveStar);
  }

  void checkLoop(const Node& loop, const Node& repeated) {
    for (const Node& part : loop.children) {
      llvm::SaveAndRestore inLoop(body->isInLoop, body->isInLoop || &part == &repeated);
      checkWithin(loop, &part == &repeated, part);
    }
  }

  /// CPython's compiler has room for only so many of these around one statement.
  void checkWithin(const Node& statement, size_t blocks, ast::Nodes parts) {
    constexpr size_t mostOpenBlocks = 20;
    if (body->openBlocks <= mostOpenBlocks && body->openBlocks + blocks > mostOpenBlocks)
      fail(statement, "Python allows only 20 loops, `try`s and `with`s within each other", "move some into a function");
    llvm::SaveAndRestore inside(body->openBlocks, body->openBlocks + blocks);
    checkAll(parts);
  }

  void checkTry(ast::Try statement) {
    llvm::SmallVector<ast::Handler> handlers = statement.handlers();
    size_t forFinally = statement.finalizer() ? 1 : 0;
    checkWithin(statement.node(), forFinally + !handlers.empty(), statement.body());
    for (const ast::Handler& handler : handlers) {
      if (!handler.classes() && &handler != &handlers.back())
        fail(handler.node(), "an `except` without a class must come last");
      checkWithin(handler.node(), forFinally + 2, handler.node());
    }
    checkWithin(statement.node(), forFinally, statement.otherwise());
    checkWithin(statement.node(), forFinally, statement.finalizer());
  }

  void checkMatch(ast::Match statement) {
    check(statement.subject());
    llvm::SmallVector<ast::Case> cases = statement.cases();
    for (const ast::Case& each : cases) {
      if (matchesAnything(each.pattern()) && !each.guard() && &each != &cases.back())
        fail(each.pattern(), "this matches anything, so no case can follow it", "a constant needs a dotted name");
      Captured captured;
      checkPattern(each.pattern(), captured);
      check(each.guard());
      check(each.body());
    }
  }

  void checkPattern(const Node& pattern, Captured& captured) {
    switch (pattern.kind) {
    case Kind::Absent: return;
    case Kind::Capture:
      checkPattern(ast::Capture(pattern).pattern(), captured);
      if (!ast::Capture(pattern).isWildcard())
        addCaptured(pattern, ast::Capture(pattern).name(), captured);
      return checkName(pattern.children.back());
    case Kind::OrPattern: return checkAlternatives(pattern, captured);
    case Kind::Pair: checkPattern(ast::Pair(pattern).key(), captured); [[fallthrough]];
    case Kind::Keyword:
    case Kind::Starred:
    case Kind::DoubleStarred: return checkPattern(pattern.children.back(), captured);
    case Kind::ClassPattern:
      check(ast::ClassPattern(pattern).named());
      checkOrderOfArguments(ast::ClassPattern(pattern).arguments());
      return checkParts(ast::ClassPattern(pattern).arguments(), captured);
    case Kind::MappingPattern: checkKeys(pattern.children); [[fallthrough]];
    case Kind::SequencePattern: return checkParts(pattern.children, captured);
    default: return isValuePattern(pattern) ? check(pattern) : fail(pattern, "this is not a pattern");
    }
  }

  void checkKeys(ast::Nodes entries) {
    std::set<std::pair<Kind, llvm::StringRef>> literals;
    for (const Node& entry : entries)
      if (auto pair = ast::match<ast::Pair>(entry);
          pair && pair->key().children.empty() && !literals.emplace(pair->key().kind, pair->key().value).second)
        fail(pair->key(), "the pattern has this key twice");
  }

  void addCaptured(const Node& pattern, llvm::StringRef name, Captured& captured) {
    if (!captured.insert(name).second)
      fail(pattern, "the pattern assigns `" + name + "` twice");
  }

  void checkParts(ast::Nodes parts, Captured& captured) {
    bool hasStar = false;
    for (const Node& part : parts) {
      if ((part.is(Kind::Starred) && std::exchange(hasStar, true)) ||
          (part.is(Kind::DoubleStarred) && &part != &parts.back()))
        fail(part, "a starred name cannot stand here");
      checkPattern(part, captured);
    }
  }

  void checkAlternatives(const Node& pattern, Captured& captured) {
    std::optional<Captured> first;
    for (const Node& alternative : pattern.children) {
      Captured own;
      checkPattern(alternative, own);
      if (first && own != *first)
        fail(alternative, "each alternative must assign the same names");
      if (matchesAnything(alternative) && &alternative != &pattern.children.back())
        fail(alternative, "this matches anything, so no alternative can follow it");
      first = own;
    }
    for (llvm::StringRef name : *first)
      addCaptured(pattern, name, captured);
  }

  /// The grammar reads `{a: b}` and `{a}` with one rule.
  void checkBraces(const Node& display) {
    auto isEntry = [](const Node& element) { return element.is(Kind::Pair) || element.is(Kind::DoubleStarred); };
    if (llvm::any_of(display.children, isEntry) && !llvm::all_of(display.children, isEntry))
      fail(display, "this mixes the entries of a `dict` with the items of a `set`");
    checkElements(display.children);
  }

  void checkArguments(ast::Nodes arguments) {
    checkOrderOfArguments(arguments);
    checkElements(arguments);
  }

  void checkOrderOfArguments(ast::Nodes arguments) {
    llvm::StringSet<> names;
    bool hasMapping = false;
    for (const Node& argument : arguments) {
      auto keyword = ast::match<ast::Keyword>(argument);
      if (keyword && !names.insert(keyword->name()).second)
        fail(argument, "`" + keyword->name() + "=` is given twice");
      hasMapping |= argument.is(Kind::DoubleStarred);
      if (!keyword && !argument.is(Kind::DoubleStarred) &&
          (hasMapping || (!names.empty() && !argument.is(Kind::Starred))))
        fail(argument, "an argument without a name cannot follow one that has a name");
    }
  }

  void checkComprehension(const Node& comprehension) {
    llvm::StringSet<> variables;
    auto forbid = [&](const Node& part, llvm::function_ref<bool(const Node&)> isForbidden) {
      forEachNode(part, [&](const Node& inner) {
        if (isForbidden(inner))
          fail(inner, "this cannot stand in a comprehension");
      });
    };
    for (const Node& part : comprehension.children)
      if (auto clause = ast::match<ast::ForClause>(part)) {
        checkTarget(clause->target());
        forEachNode(clause->target(), [&](const Node& inner) { variables.insert(inner.value); });
        forbid(clause->iterable(), ast::Walrus::accepts);
      }
    forbid(comprehension.children.front(), [&](const Node& inner) {
      return inner.is(Kind::Yield) || inner.is(Kind::YieldFrom) ||
             (inner.is(Kind::Walrus) && variables.contains(ast::Walrus(inner).name()));
    });
    Body own{body, body->isFunction};
    llvm::SaveAndRestore inside(body, &own);
    checkAll(comprehension.children);
  }

  void checkParameters(ast::Function function) {
    // The marks come in this order, each at most once.
    constexpr std::array<llvm::StringRef, 4> marks{"", "/", "*", "**"};
    const auto *lastMark = marks.begin(), *star = llvm::find(marks, "*");
    bool hasDefault = false, wantsName = false;
    for (ast::Parameter parameter : function.parameters()) {
      llvm::StringRef name = parameter.name();
      const auto* mark = llvm::find(marks, parameter.mark());
      if (!name.empty() && !body->mentioned.insert(name).second)
        fail(parameter.node(), "two parameters are named `" + name + "`");
      if (mark->empty() && !parameter.defaultValue() && hasDefault && lastMark < star)
        fail(parameter.node(), "a parameter without a default cannot follow one that has a default");
      bool isBadSlash = *mark == "/" && (!name.empty() || body->mentioned.empty());
      if (*lastMark == "**" || isBadSlash || (!mark->empty() && (mark <= lastMark || parameter.defaultValue())))
        fail(parameter.node(), "this parameter cannot stand here");
      lastMark = std::max(lastMark, mark);
      hasDefault |= bool(parameter.defaultValue());
      wantsName = name.empty() && *mark != "/";
    }
    if (wantsName)
      fail(function.parameters().back().node(), "a name must follow this");
  }

  void checkFunction(ast::Function function) {
    checkAll(function.decorators());
    body->mentioned.insert(function.name());
    for (ast::Parameter parameter : function.parameters())
      check(parameter.defaultValue());
    Body own{body, true};
    llvm::SaveAndRestore inside(body, &own);
    checkParameters(function);
    check(function.body());
  }

  void checkClass(ast::Class definition) {
    checkAll(definition.decorators());
    checkArguments(definition.bases());
    body->mentioned.insert(definition.name());
    Body own{body};
    llvm::SaveAndRestore inside(body, &own);
    check(definition.body());
  }

  void checkDeclaration(const Node& declaration) {
    bool isGlobal = declaration.is(Kind::Global);
    if (!isGlobal && (!body->outer || !body->outer->outer))
      fail(declaration, "`nonlocal` needs a function around this one");
    for (const Node& name : declaration.children) {
      if (body->mentioned.contains(name.value) || (isGlobal ? body->nonlocals : body->globals).contains(name.value))
        fail(name, "`" + name.value + "` is used before this declaration");
      (isGlobal ? body->globals : body->nonlocals).insert(name.value);
    }
  }

  void checkImport(ast::FromImport from) {
    if (from.module() == "__future__")
      fail(from.node(), "an import from `__future__` must come first in its file");
    if (from.isStar() && body->outer)
      fail(from.node(), "`import *` must be at the top level of its file");
  }

  Diagnostics& diagnostics;
  Body top;
  Body* body = &top;
};

} // namespace

void checkSyntaxRules(const Node& tree, Diagnostics& diagnostics) { RuleChecker(diagnostics).checkFile(tree); }

} // namespace nzc::frontend
