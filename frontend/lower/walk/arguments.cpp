// The arguments of a call: the order in which they are evaluated, and how they meet the parameters.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

/// The parameters that an argument without a name can fill.
struct Places {
  size_t required = 0, all = 0;
  bool takesRest = false;
};

/// A parameter that a keyword fills closes the places from there on.
Places placesOf(const Definition& definition, const Arguments& arguments) {
  Places places;
  for (ast::Parameter parameter : definition.syntax.parameters()) {
    if (parameter.mark() == "/")
      continue;
    if (!parameter.mark().empty()) {
      places.takesRest = parameter.mark() == "*" && !parameter.name().empty();
      break;
    }
    if (llvm::is_contained(llvm::make_first_range(arguments.keywords), parameter.name()))
      break;
    ++places.all;
    if (!parameter.defaultValue() && !arguments.mapping)
      places.required = places.all;
  }
  return places;
}

/// Whether a keyword can fill the parameters before the first `/` or `*`. Most of CPython's own functions take none,
/// so for the user those of the library must be marked.
bool namesFirstParameters(const Definition& definition, bool isCalledByUser) {
  bool hasSlash = llvm::any_of(definition.syntax.parameters(), [](ast::Parameter each) { return each.mark() == "/"; });
  return !hasSlash && (!isCalledByUser || !definition.module->isLibrary || definition.role.has(Mark::Named));
}

} // namespace

void Lowering::addPositional(Arguments& arguments, const Value& value, bool isStarred) {
  if (!arguments.spread && !isStarred)
    return arguments.positional.push_back(value);
  if (!arguments.spread && extendsTuple(value.type))
    return addPositional(arguments, builtinPartFor(value, "__iter__"), true);
  if (!arguments.spread && value.is(TypeKind::Tuple))
    return llvm::append_range(arguments.positional, value.parts());
  if (!arguments.spread && savesHeap()) {
    arguments.spread = gatherList({}, value);
    return;
  }
  if (!arguments.spread)
    arguments.spread = heap.newList({});
  callMethod(*arguments.spread, isStarred ? member::addAll : member::append, {value});
}

void Lowering::addKeyword(Arguments& arguments, const Node& node) {
  auto keyword = ast::match<ast::Keyword>(node);
  if (keyword && !arguments.mapping)
    return void(arguments.keywords.emplace_back(keyword->name(), evaluate(keyword->value())));
  if (!arguments.mapping)
    arguments.mapping = library.call(Hook::Dict);
  if (keyword)
    library.call(Hook::AddKeyword, {*arguments.mapping, heap.text(keyword->name()), evaluate(keyword->value())});
  else
    library.call(Hook::AddKeywords, {*arguments.mapping, evaluate(ast::Wrapper(node).value())});
}

/// A new dict of them, which leaves none.
Value Lowering::takeKeywords(Arguments& arguments) {
  std::optional<Value> mapping = std::exchange(arguments.mapping, {});
  if (mapping && arguments.keywords.empty())
    return *mapping;
  Value table = library.call(Hook::Dict);
  for (const auto& [name, value] : std::exchange(arguments.keywords, {}))
    library.call(Hook::AddKeyword, {table, heap.text(name), value});
  if (mapping)
    library.call(Hook::AddKeywords, {table, *mapping});
  return table;
}

/// As in CPython, the keywords come last wherever they stand, but a lone `*items` is looped over only after them.
Arguments Lowering::lowerArguments(ast::Nodes nodes, bool isForDevice) {
  auto isKeyword = [](const Node& node) { return node.is(Kind::Keyword) || node.is(Kind::DoubleStarred); };
  size_t keywords = llvm::count_if(nodes, isKeyword);
  Arguments arguments;
  std::optional<Value> loneStar;
  for (const Node& node : nodes) {
    if (node.is(Kind::Starred) && keywords && nodes.size() == keywords + 1)
      loneStar = evaluate(ast::Wrapper(node).value());
    else if (node.is(Kind::Starred))
      addPositional(arguments, inputFusion.evaluateForImmediateUse(ast::Wrapper(node).value()), true);
    else if (isForDevice && node.is(Kind::String))
      arguments.positional.push_back(
          record(library.getClass(Hook::Str),
                 {integer(~int64_t(module.internText(node.value))), integer(int64_t(node.value.size()))}));
    else if (!isKeyword(node))
      addPositional(arguments, evaluate(node), false);
  }
  for (const Node& node : llvm::make_filter_range(nodes, isKeyword))
    addKeyword(arguments, node);
  if (loneStar)
    addPositional(arguments, *loneStar, true);
  return arguments;
}

Arguments Lowering::lowerElements(ast::Nodes elements) {
  Arguments arguments = lowerArguments(elements);
  moveIntoSpread(arguments, 0);
  return arguments;
}

/// Leaves at most `kept` arguments before the spread ones, if there are any of those.
void Lowering::moveIntoSpread(Arguments& arguments, size_t kept) {
  if (!arguments.spread)
    return;
  for (; arguments.positional.size() > kept; arguments.positional.pop_back())
    callMethod(*arguments.spread, member::insert, {integer(0), arguments.positional.back()});
}

/// Makes the call once for each number of arguments that the function can take, and lets the run choose.
Value Lowering::callWithSpread(const Value& function, Arguments arguments) {
  Places places = placesOf(*function.type->definition(), arguments);
  if (places.takesRest)
    moveIntoSpread(arguments, places.all);
  Value items = *std::exchange(arguments.spread, {});
  size_t given = arguments.positional.size();
  std::vector<size_t> counts;
  for (size_t count = std::max(places.required, given); count <= std::max(places.all, given); ++count)
    if (!program.impossibleCounts.contains({at.spot.node, at.userNode, count}))
      counts.push_back(count);
  auto takesRest = [&](size_t count) { return places.takesRest && count == places.all; };
  ir::Expr size = asInteger(length(items)).value_or(0);
  std::vector<ir::Expr> conditions;
  for (size_t count : counts) {
    auto taken = int64_t(count - given);
    conditions.push_back(!takesRest(count) ? compute(ir::Op::Eq, size, taken)
                         : !taken          ? 1
                                           : compute(ir::Op::Lt, taken - 1, size));
  }
  return flow().select(conditions, [&](size_t arm) {
    if (arm == counts.size())
      return flow().trap("TypeError"), unknown();
    Arguments chosen = arguments;
    for (int64_t index = 0; chosen.positional.size() < counts[arm]; ++index)
      chosen.positional.push_back(takesRest(counts[arm]) ? callMethod(items, member::pop, {integer(0)})
                                                         : getItem(items, {{integer(index)}}));
    if (takesRest(counts[arm]))
      chosen.spread = items;
    size_t errorsBefore = problems.all().size();
    Value result = callBound(bindArguments(function, std::move(chosen)));
    if (problems.all().size() > errorsBefore && counts.size() > 1)
      doubtfulCount = {at.spot.node, at.userNode, counts[arm]};
    return result;
  });
}

/// What the parameter holds when it is given this value.
Value Lowering::takeArgument(const Value& value, ast::Parameter parameter, const Definition& definition) {
  // A comprehension uses its iterable once, so that need not be settled.
  if (definition.syntax.isComprehension())
    return beginIteration(value);
  if (!definition.module->isLibrary)
    return integers.conform(settle(value), &parameter.annotation());
  if (!parameter.annotation().is(Kind::Name, iterableAnnotation))
    return integers.conform(value, &parameter.annotation());
  if (parameter.mark().empty())
    return beginIteration(value);
  if (!value.is(TypeKind::Tuple))
    return library.call(Hook::BeginEach, {value});
  std::vector<Value> iterables = value.parts();
  for (Value& iterable : iterables)
    iterable = beginIteration(iterable);
  return tuple(iterables);
}

/// Gives the function itself and then one value for each parameter. A `spread` is all for `*rest`.
std::optional<std::vector<Value>> Lowering::bindArguments(const Value& function, Arguments arguments) {
  const Definition& definition = *function.type->definition();
  auto fail = [&](const llvm::Twine& problem) {
    // The library's functions may lack parameters that CPython's have.
    std::string message = ("`" + definition.name() + "` " + problem).str();
    definition.module->isLibrary ? typeError(message) : exceptions.mistake(message);
    return std::nullopt;
  };
  Places places = placesOf(definition, {});
  llvm::ArrayRef<Value> positional = arguments.positional;
  if (positional.size() > places.all && !places.takesRest)
    return fail("is given too many arguments");

  std::vector<Value> bound{function};
  size_t next = 0, nextKept = definition.captures.size();
  bool mayBeNamed = !arguments.hasKeywords() || namesFirstParameters(definition, !inLibrary());
  auto isInMapping = [&](ast::Parameter parameter) -> ir::Expr {
    return arguments.mapping && mayBeNamed ? truth(contains(*arguments.mapping, heap.text(parameter.name()))) : 0;
  };
  for (ast::Parameter parameter : definition.syntax.parameters()) {
    mayBeNamed |= !parameter.mark().empty();
    if (parameter.name().empty())
      continue;
    std::optional<Value> kept =
        definition.keepsDefault(parameter) ? std::optional(function.part(nextKept++)) : std::nullopt;
    auto keyword = llvm::find_if(arguments.keywords,
                                 [&](const auto& given) { return mayBeNamed && given.first == parameter.name(); });
    bool isByPosition = next < std::min(places.all, positional.size()), isByName = keyword != arguments.keywords.end();
    Value value;
    if (parameter.mark() == "**") {
      value = definition.module->isLibrary && arguments.keywords.empty() && !arguments.mapping
                  ? none()
                  : takeKeywords(arguments);
    } else if (parameter.mark() == "*") {
      value = arguments.spread ? library.call(Hook::Tuple, {*arguments.spread}) : tuple(positional.drop_front(next));
    } else if (isByPosition && isByName) {
      return fail("cannot take `" + parameter.name() + "=` here");
    } else if (isByPosition || isByName) {
      value = isByPosition ? positional[next++] : keyword->second;
      if (isByName)
        arguments.keywords.erase(keyword);
      if (arguments.mapping)
        code().trapIf(isInMapping(parameter), "TypeError");
    } else if (parameter.defaultValue() || arguments.mapping) {
      value = choose(
          isInMapping(parameter),
          [&] { return callMethod(*arguments.mapping, member::pop, {heap.text(parameter.name())}); },
          [&] { return kept ? *kept : literalDefaultOf(parameter, definition); });
    } else {
      return fail("needs a value for `" + parameter.name() + "`");
    }
    bound.push_back(takeArgument(value, parameter, definition));
  }
  if (!arguments.keywords.empty())
    return fail("cannot take `" + arguments.keywords.front().first + "=` here");
  if (arguments.mapping)
    code().trapIf(truth(*arguments.mapping), "TypeError");
  return bound;
}

/// Stops the program if there is none.
Value Lowering::literalDefaultOf(ast::Parameter parameter, const Definition& definition) {
  const Node& literal = parameter.defaultValue();
  if (!literal)
    return flow().trap("TypeError"), unknown();
  return definition.module->isLibrary ? evaluateIn(*definition.module, literal)
                                      : tracer.silently([&] { return evaluate(literal); });
}

} // namespace nzc::frontend
