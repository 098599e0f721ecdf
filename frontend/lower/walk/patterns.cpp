// `match`. A pattern jumps to a join if it fails. As in CPython, it assigns its names only once all of it has matched.
#include "frontend/lower/walk/class_body.h"
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

const char endVariant = 0, nextVariant = 0;

/// In `int(n)`, the one pattern is for the value itself.
bool matchesItself(const Class& named) {
  constexpr Hook classes[] = {Hook::Bool, Hook::Bytes, Hook::Dict, Hook::Float, Hook::FrozenSet,
                              Hook::Int,  Hook::List,  Hook::Set,  Hook::Str,   Hook::Tuple};
  return llvm::any_of(classes, [&](Hook hook) { return named.builtinClass() && named.builtinClass()->role.is(hook); });
}

bool hasStringForKey(const Node& entry) { return !entry.is(Kind::Pair) || ast::Pair(entry).key().is(Kind::String); }

} // namespace

void Lowering::lowerMatch(ast::Match statement) {
  Value subject = settle(evaluate(statement.subject()));
  flow().withJoin(&endVariant, [&](Join& end) {
    for (ast::Case each : statement.cases()) {
      LookingAt looking(at, each.node());
      tracer.beginClause(each.node());
      flow().withJoin(&nextVariant, [&](Join& next) {
        Captures captures{at.spot};
        matchPattern(each.pattern(), subject, captures, next);
        for (auto& [name, captured] : captures.byName)
          if (flow().isReachable())
            writeName(name, captured.row.get(code(), *captured.type));
        if (each.guard())
          jumpIf(each.guard(), false, next);
        lowerSuite(each.body());
        flow().jump(end);
      });
    }
  });
  allowUnassigned(statement.node());
}

void Lowering::matchPattern(const Node& pattern, const Value& anySubject, Captures& captures, Join& failed) {
  if (!pattern || !flow().isReachable())
    return;
  LookingAt looking(at, pattern);
  if (auto capture = ast::match<ast::Capture>(pattern)) {
    matchPattern(capture->pattern(), anySubject, captures, failed);
    return keepCaptured(*capture, anySubject, captures);
  }
  if (pattern.is(Kind::OrPattern))
    return flow().withJoin(&endVariant, [&](Join& matched) {
      for (const Node& alternative : pattern.children)
        flow().withJoin(&alternative, [&](Join& next) {
          matchPattern(alternative, anySubject, captures, next);
          flow().jump(matched);
        });
      flow().jump(failed);
    });
  // Its names must be bound all the same, so that the body gives no errors while the type is still being found.
  if (anySubject.isUnknown()) {
    flow().jumpIf(truth(anySubject), failed);
    return forEachNode(pattern, [&](const Node& part) {
      if (auto capture = ast::match<ast::Capture>(part))
        keepCaptured(*capture, anySubject, captures);
    });
  }
  dispatch(anySubject, [&](const Value& subject) {
    if (pattern.is(Kind::SequencePattern))
      matchSequence(pattern.children, subject, captures, failed);
    else if (pattern.is(Kind::MappingPattern))
      matchMapping(pattern.children, subject, captures, failed);
    else if (pattern.is(Kind::ClassPattern))
      matchClass(ast::ClassPattern(pattern), subject, captures, failed);
    else
      failUnless(pattern.is(Kind::Constant) ? identical(subject, evaluate(pattern))
                                            : compare("==", subject, evaluate(pattern)),
                 failed);
    return none();
  });
}

/// False if nothing can get past it.
bool Lowering::failUnless(const Value& test, Join& failed) {
  flow().jumpIf(compute(ir::Op::Eq, truth(test), 0), failed);
  return flow().isReachable();
}

void Lowering::keepCaptured(ast::Capture capture, const Value& value, Captures& captures) {
  if (capture.isWildcard() || !flow().isReachable())
    return;
  Captures::Captured& captured = captures.byName[capture.name()];
  if (!captured.type)
    captured.type = &captures.spot.type(&capture.node());
  Value kept = settle(value);
  captured.row.set(code(), coerce(kept, types.widen(*captured.type, kept.type)));
}

void Lowering::matchSequence(ast::Nodes items, const Value& subject, Captures& captures, Join& failed) {
  auto count = int64_t(items.size());
  int64_t star = llvm::find_if(items, [](const Node& item) { return item.is(Kind::Starred); }) - items.begin();
  if (!failUnless(isInstance(subject, library.get(Hook::Sequences)), failed) ||
      !failUnless(compare(star < count ? ">=" : "==", length(subject), integer(count - (star < count))), failed))
    return;
  for (int64_t index = 0; index < count && flow().isReachable(); ++index) {
    if (index != star) {
      matchPattern(items[index], getItem(subject, {{integer(index < star ? index : index - count)}}), captures, failed);
    } else if (ast::Capture rest(ast::Wrapper(items[index]).value()); !rest.isWildcard()) {
      keepCaptured(rest, library.call(Hook::ItemsBetween, {subject, integer(star), integer(count - star - 1)}),
                   captures);
    }
  }
}

void Lowering::matchMapping(ast::Nodes entries, const Value& subject, Captures& captures, Join& failed) {
  if (!failUnless(isInstance(subject, library.get(Hook::Dict)), failed))
    return;
  std::vector<Value> keys;
  for (const Node& entry : entries) {
    if (auto pair = ast::match<ast::Pair>(entry)) {
      Value key = evaluate(pair->key());
      // The rules of the syntax have compared the strings.
      if (!llvm::all_of(entries, hasStringForKey))
        for (const Value& earlier : keys)
          code().trapIf(truth(sameItem(earlier, key)), "ValueError: the pattern has a key twice");
      keys.push_back(key);
      if (!failUnless(contains(subject, keys.back()), failed))
        return;
      matchPattern(pair->value(), getItem(subject, {{keys.back()}}), captures, failed);
    } else {
      keepCaptured(ast::Capture(ast::Wrapper(entry).value()), library.call(Hook::OtherEntries, {subject, tuple(keys)}),
                   captures);
    }
  }
}

void Lowering::matchClass(ast::ClassPattern pattern, const Value& subject, Captures& captures, Join& failed) {
  Value wanted = evaluate(pattern.named());
  const Class* named = wanted.type->namedClass();
  if (!named && !wanted.isUnknown() && !wanted.is(TypeKind::Missing))
    error("a pattern needs one class here");
  if (!failUnless(isInstance(subject, wanted), failed))
    return;
  std::vector<llvm::StringRef> byPosition = named ? findMatchArguments(*named) : std::vector<llvm::StringRef>();
  // CPython reads all the attributes before it matches any.
  std::vector<std::pair<const Node*, Value>> parts;
  size_t given = 0;
  auto attribute = [&](llvm::StringRef name) {
    return lookUp(subject, name,
                  {[](const Value& found) { return found; }, [&] { return flow().jump(failed), unknown(); }});
  };
  for (const Node& argument : pattern.arguments()) {
    if (!flow().isReachable())
      return;
    auto keyword = ast::match<ast::Keyword>(argument);
    if (keyword && llvm::is_contained(llvm::ArrayRef(byPosition).take_front(given), keyword->name()))
      return void(error("the pattern has `" + keyword->name() + "` twice"));
    given += !keyword;
    if (keyword)
      parts.emplace_back(&keyword->value(), attribute(keyword->name()));
    else if (parts.size() < byPosition.size())
      parts.emplace_back(&argument, attribute(byPosition[parts.size()]));
    else if (named && parts.empty() && !named->overrides("__match_args__") && matchesItself(*named))
      parts.emplace_back(&argument, subject);
    else
      parts.emplace_back(&argument, !named ? unknown()
                                           : error("`" + named->name + "` takes no more patterns by position",
                                                   "name the attributes, or list them in `__match_args__`"));
  }
  for (const auto& [part, value] : parts)
    matchPattern(*part, value, captures, failed);
}

} // namespace nzc::frontend
