// Function values, and how a call's arguments meet the parameters.
#include "frontend/constants.h"
#include "frontend/lower/lowering.h"

namespace nzc::frontend {
namespace {

/// Defaults that are literals are evaluated at each call; any other is kept in the closure.
bool isKeptDefault(const Node& value, const Definition& definition) {
  return value && !definition.module->isLibrary && !value.is(Kind::Constant) && !value.is(Kind::String) &&
         !foldInteger(value);
}

bool isBindingDecorator(const Node& decorator) {
  return decorator.is(Kind::Name, "staticmethod") || decorator.is(Kind::Name, "classmethod") ||
         decorator.is(Kind::Name, "property");
}

} // namespace

Value Lowering::defineFunction(const Node& node) {
  Context& owner = *frame().home;
  Definition& definition =
      owner.definitions.try_emplace(&node, Definition{&node, frame().module, &owner}).first->second;
  if (owner.scope->sort == Scope::Sort::Class)
    definition.methodOf = &owner.classes.begin()->second;
  definition.captures.clear();
  std::vector<Value> parts;
  for (llvm::StringRef name : definition.scope().freeNames) {
    Scope* home = definition.scope().ownerOf(name);
    if (!home || (home->sort == Scope::Sort::Module && inLibrary()) ||
        (home->cells.contains(name) && !isBoxed(*home, name)))
      continue;
    bool isUnsure = home == owner.scope && flow().isReachable &&
                    !flow().bindings[frame().firstVariable + home->localIndex.lookup(name)].isCertain();
    if (isUnsure && !(home->sort == Scope::Sort::Module && builtinName(name)))
      shareByReference(*home, name);
    definition.captures.push_back(name);
    parts.push_back(isBoxed(*home, name) ? boxOf(name, *home) : readName(name));
  }
  for (const Node& parameter : parametersOf(node).children)
    if (isKeptDefault(parameter[3], definition))
      parts.push_back(settle(evaluate(parameter[3])));
  Value function = compound(TypeKind::Function, &definition, parts);
  if (node.is(Kind::Def))
    for (const Node& decorator : llvm::reverse(node[0].children))
      if (!isBindingDecorator(decorator))
        function = call(evaluate(decorator), {{function}});
  return function;
}

Value Lowering::lowerCall(const Node& node) {
  Value callee = evaluate(node[0]);
  if (callee.is(TypeKind::Intrinsic))
    if (std::optional<Value> result = lowerSyntacticIntrinsic(callee.type->as<std::string>(), node))
      return *result;
  if (std::optional<Value> fused = fuseCall(node, callee))
    return *fused;
  bool isForDevice =
      callee.is(TypeKind::Function) && callee.type->as<const Definition*>()->hasDecorator("_takes_literals");
  Arguments arguments = lowerElements(node.from(1), isForDevice);
  if (callee.is(TypeKind::Missing))
    lookAt(node[0]);
  return call(callee, std::move(arguments));
}

Value Lowering::call(const Value& anyCallee, Arguments given) {
  if (!anyCallee.is(TypeKind::Missing) &&
      (llvm::any_of(given.positional, std::mem_fn(&Value::isUnknown)) ||
       llvm::any_of(given.keywords, [](const auto& keyword) { return keyword.second.isUnknown(); })))
    return unknown();
  return dispatch(anyCallee, [&](const Value& callee) {
    Arguments arguments = anyCallee.is(TypeKind::Union) ? given : std::move(given);
    switch (callee.type->kind) {
    case TypeKind::Function: return callFunction(callee, std::move(arguments));
    case TypeKind::Class: return construct(callee.type->as<const Class*>(), std::move(arguments));
    case TypeKind::Intrinsic: return callIntrinsic(callee.type->as<std::string>(), std::move(arguments));
    case TypeKind::Method:
      arguments.positional.insert(arguments.positional.begin(), callee.part(1));
      return call(callee.part(0), std::move(arguments));
    default:
      if (std::optional<Value> method = findMethod(callee, "__call__"))
        return call(*method, std::move(arguments));
      return typeError("`" + describe(callee.type) + "` cannot be called");
    }
  });
}

/// Gives the function itself and then one value for each parameter.
std::optional<std::vector<Value>> Lowering::bindArguments(const Value& function, Arguments arguments) {
  const Definition& definition = *function.type->as<const Definition*>();
  const std::vector<Node>& parameters = parametersOf(*definition.node).children;
  auto fail = [&](const llvm::Twine& problem) {
    typeError("`" + definition.name() + "` " + problem);
    return std::nullopt;
  };
  auto star = llvm::find_if(parameters, [](const Node& parameter) { return parameter[0].value == "*"; });
  bool takesRest = star != parameters.end() && (*star)[1];
  size_t places = std::count_if(parameters.begin(), star, [](const Node& parameter) { return !parameter[0]; });
  std::vector<Value>& positional = arguments.positional;
  if (arguments.spread) {
    size_t needed = std::count_if(parameters.begin(), star, [&](const Node& parameter) {
      return !parameter[0] && !parameter[3] &&
             !llvm::is_contained(llvm::make_first_range(arguments.keywords), parameter[1].value);
    });
    needed -= std::min(needed, positional.size());
    if (!takesRest)
      llvm::append_range(positional, unpack(*arguments.spread, needed));
    for (size_t index = 0; takesRest && index < needed; ++index)
      positional.push_back(callMethod(*arguments.spread, "pop", {integer(0)}));
  }
  if (positional.size() > places && !takesRest)
    return fail("is given too many arguments");

  std::vector<Value> bound{function};
  size_t next = 0, nextKept = definition.captures.size();
  for (const Node& parameter : parameters) {
    std::optional<Value> kept =
        isKeptDefault(parameter[3], definition) ? std::optional(function.part(nextKept++)) : std::nullopt;
    auto keyword =
        llvm::find_if(arguments.keywords, [&](const auto& given) { return given.first == parameter[1].value; });
    if (parameter[0].value == "**") {
      error("nz cannot compile `**" + parameter[1].value + "`", "name each parameter");
      return {};
    }
    if (!parameter[1])
      continue;
    if (parameter[0]) {
      Value rest = tuple(llvm::ArrayRef(positional).drop_front(std::min(places, positional.size())));
      bound.push_back(arguments.spread ? callHook("tuple", {*arguments.spread}) : rest);
    } else if (next < std::min(places, positional.size())) {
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
    bound.back() =
        conform(definition.module->isLibrary || definition.isComprehension() ? bound.back() : settle(bound.back()),
                &parameter[2]);
  }
  if (!arguments.keywords.empty())
    return fail("cannot take `" + arguments.keywords[0].first + "=` here");
  return bound;
}

Value Lowering::callFunction(const Value& function, Arguments arguments) {
  const Definition* definition = function.type->as<const Definition*>();
  std::optional<std::vector<Value>> bound = bindArguments(function, std::move(arguments));
  if (!bound || llvm::any_of(*bound, std::mem_fn(&Value::isUnknown)) || !flow().isReachable)
    return unknown();
  if (definition->scope().isGenerator)
    return compound(TypeKind::Generator, definition, *bound);
  Instance* instance = instanceFor(*bound);
  if (!instance)
    return unknown();
  noteCall(*instance);
  prepareFunction(*instance);
  noteCellsRead(*instance);
  std::vector<ir::Expr> words;
  for (const Value& argument : *bound)
    llvm::append_range(words, argument.words);
  TypeRef type = types.widen(instance->result, types.unknown);
  auto results = code().perform(ir::Op::Call, instance->function, std::move(words), type->words);
  return {type, {results.begin(), results.end()}};
}

} // namespace nzc::frontend
