// The arguments of a call: the order in which they are evaluated, and how they meet the parameters.
#include "frontend/lower/lowering.h"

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
  for (const Node& parameter : parametersOf(*definition.node).children) {
    if (parameter[0].value == "/")
      continue;
    if (parameter[0]) {
      places.takesRest = parameter[0].value == "*" && parameter[1];
      break;
    }
    if (llvm::is_contained(llvm::make_first_range(arguments.keywords), parameter[1].value))
      break;
    ++places.all;
    places.required = parameter[3] ? places.required : places.all;
  }
  return places;
}

/// The first parameter that a keyword can fill. Most of CPython's own functions take none, so for the user those of
/// the library start after a `/` or `*`, unless the function is marked.
size_t firstNamed(const Definition& definition, bool isCalledByUser) {
  llvm::ArrayRef<Node> parameters = parametersOf(*definition.node).children;
  size_t mark = llvm::find_if(parameters, [](const Node& parameter) { return parameter[0]; }) - parameters.begin();
  bool hasSlash = mark < parameters.size() && parameters[mark][0].value == "/";
  return hasSlash || (isCalledByUser && definition.module->isLibrary && !definition.hasDecorator("_named")) ? mark : 0;
}

} // namespace

void Lowering::addPositional(Arguments& arguments, const Value& value, bool isStarred) {
  if (!arguments.spread && !isStarred)
    return arguments.positional.push_back(value);
  if (!arguments.spread && value.is(TypeKind::Tuple))
    return llvm::append_range(arguments.positional, value.parts());
  if (!arguments.spread)
    arguments.spread = newList({});
  callMethod(*arguments.spread, isStarred ? "_add_all" : "append", {value});
}

/// As in CPython, the keywords come last wherever they stand, but a lone `*items` is looped over only after them.
Arguments Lowering::lowerArguments(llvm::ArrayRef<Node> nodes, bool isForDevice) {
  size_t keywords = llvm::count_if(nodes, [](const Node& node) { return node.is(Kind::Keyword); });
  Arguments arguments;
  std::optional<Value> loneStar;
  for (const Node& node : nodes) {
    if (node.is(Kind::DoubleStarred))
      arguments.positional.push_back(error("nz cannot compile `**` in a call", "name each argument"));
    else if (node.is(Kind::Starred) && keywords && nodes.size() == keywords + 1)
      loneStar = evaluate(node[0]);
    else if (node.is(Kind::Starred))
      addPositional(arguments, evaluateForImmediateUse(node[0]), true);
    else if (isForDevice && node.is(Kind::String))
      arguments.positional.push_back(
          record(hookClass("str"), {integer(~int64_t(module.internText(node.value))), integer(node.value.size())}));
    else if (!node.is(Kind::Keyword))
      addPositional(arguments, evaluate(node), false);
  }
  for (const Node& node : nodes)
    if (node.is(Kind::Keyword))
      arguments.keywords.emplace_back(node[0].value, evaluate(node[1]));
  if (loneStar)
    addPositional(arguments, *loneStar, true);
  return arguments;
}

Arguments Lowering::lowerElements(llvm::ArrayRef<Node> nodes) {
  Arguments elements = lowerArguments(nodes);
  moveIntoSpread(elements, 0);
  return elements;
}

/// Leaves at most `kept` arguments before the spread ones, if there are any of those.
void Lowering::moveIntoSpread(Arguments& arguments, size_t kept) {
  if (!arguments.spread)
    return;
  for (; arguments.positional.size() > kept; arguments.positional.pop_back())
    callMethod(*arguments.spread, "insert", {integer(0), arguments.positional.back()});
}

/// Makes the call once for each number of arguments that the function can take, and lets the run choose.
Value Lowering::callWithSpread(const Value& function, Arguments arguments) {
  Places places = placesOf(*function.type->as<const Definition*>(), arguments);
  if (places.takesRest)
    moveIntoSpread(arguments, places.all);
  Value items = *std::exchange(arguments.spread, {});
  size_t given = arguments.positional.size();
  std::vector<size_t> counts;
  for (size_t count = std::max(places.required, given); count <= std::max(places.all, given); ++count)
    if (!program.impossibleCounts.contains({here, userNode, count}))
      counts.push_back(count);
  auto takesRest = [&](size_t count) { return places.takesRest && count == places.all; };
  ir::Expr size = asInteger(length(items)).value_or(0);
  std::vector<ir::Expr> conditions;
  for (size_t count : counts)
    conditions.push_back(!takesRest(count) ? compute(ir::Op::Eq, size, count - given)
                         : count == given  ? 1
                                           : compute(ir::Op::Lt, count - given - 1, size));
  return select(conditions, [&](size_t arm) {
    if (arm == counts.size())
      return trap("TypeError"), unknown();
    Arguments chosen = arguments;
    for (size_t index = 0; given + index < counts[arm]; ++index)
      chosen.positional.push_back(takesRest(counts[arm]) ? callMethod(items, "pop", {integer(0)})
                                                         : callMethod(items, "__getitem__", {integer(index)}));
    if (takesRest(counts[arm]))
      chosen.spread = items;
    size_t errorsBefore = errors.size();
    Value result = callBound(bindArguments(function, std::move(chosen)));
    if (errors.size() > errorsBefore && counts.size() > 1)
      doubtfulCount = {here, userNode, counts[arm]};
    return result;
  });
}

/// What the parameter holds when it is given this value.
Value Lowering::takeArgument(const Value& value, const Node& parameter, const Definition& definition) {
  const Node& annotation = parameter[2];
  if (definition.isComprehension())
    return beginIteration(value);
  if (!definition.module->isLibrary)
    return conform(settle(value), &annotation);
  if (!annotation.is(Kind::Name, "_Iterable"))
    return conform(value, &annotation);
  if (!parameter[0])
    return beginIteration(value);
  if (!value.is(TypeKind::Tuple))
    return callHook("_begin_each", {value});
  std::vector<Value> iterables = value.parts();
  for (Value& iterable : iterables)
    iterable = beginIteration(iterable);
  return tuple(iterables);
}

/// Gives the function itself and then one value for each parameter. A `spread` is all for `*rest`.
std::optional<std::vector<Value>> Lowering::bindArguments(const Value& function, Arguments arguments) {
  const Definition& definition = *function.type->as<const Definition*>();
  llvm::ArrayRef<Node> parameters = parametersOf(*definition.node).children;
  auto fail = [&](const llvm::Twine& problem) {
    typeError("`" + definition.name() + "` " + problem);
    return std::nullopt;
  };
  Places places = placesOf(definition, {});
  llvm::ArrayRef<Value> positional = arguments.positional;
  if (positional.size() > places.all && !places.takesRest)
    return fail("is given too many arguments");

  std::vector<Value> bound{function};
  size_t next = 0, nextKept = definition.captures.size(), named = firstNamed(definition, !inLibrary());
  for (const Node& parameter : parameters) {
    std::optional<Value> kept =
        definition.keepsDefault(parameter) ? std::optional(function.part(nextKept++)) : std::nullopt;
    auto keyword = llvm::find_if(arguments.keywords, [&](const auto& given) {
      return given.first == parameter[1].value && &parameter >= parameters.begin() + named;
    });
    if (parameter[0].value == "**") {
      error("nz cannot compile `**" + parameter[1].value + "`", "name each parameter");
      return {};
    }
    if (!parameter[1])
      continue;
    if (parameter[0]) {
      bound.push_back(arguments.spread ? callHook("tuple", {*arguments.spread}) : tuple(positional.drop_front(next)));
    } else if (next < std::min(places.all, positional.size())) {
      bound.push_back(positional[next++]);
    } else if (keyword != arguments.keywords.end()) {
      bound.push_back(keyword->second);
      arguments.keywords.erase(keyword);
    } else if (parameter[3]) {
      bound.push_back(kept                           ? *kept
                      : definition.module->isLibrary ? evaluateIn(*definition.module, parameter[3])
                                                     : evaluate(parameter[3]));
    } else {
      return fail("needs a value for `" + parameter[1].value + "`");
    }
    bound.back() = takeArgument(bound.back(), parameter, definition);
  }
  if (!arguments.keywords.empty())
    return fail("cannot take `" + arguments.keywords[0].first + "=` here");
  return bound;
}

} // namespace nzc::frontend
