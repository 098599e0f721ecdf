// Function values, and calls.
#include "frontend/lower/lowering.h"

namespace nzc::frontend {

Value Lowering::defineFunction(const Node& node) {
  Context& owner = *frame().home;
  Definition& definition =
      owner.definitions.try_emplace(&node, Definition{&node, frame().module, &owner}).first->second;
  if (owner.scope->sort == Scope::Sort::Class)
    definition.methodOf = &owner.classes.begin()->second;
  if (runsAgain(definition.repetition))
    learn(definition.repetition.repeats);
  std::vector<Value> decorators;
  if (node.is(Kind::Def))
    for (const Node& decorator : node[0].children)
      decorators.push_back(evaluate(decorator));
  definition.captures.clear();
  std::vector<Value> parts;
  for (llvm::StringRef name : definition.scope().freeNames) {
    Scope* home = definition.scope().ownerOf(name);
    if (!home || (home->sort == Scope::Sort::Module && inLibrary()) ||
        (home->cells.contains(name) && !isBoxed(*home, name)))
      continue;
    bool isUnsure = home == owner.scope && flow().isReachable &&
                    !flow().bindings[frame().firstVariable + home->localIndex.lookup(name)].isCertain();
    if ((isUnsure && !(home->sort == Scope::Sort::Module && builtinName(name))) || !takesShortcuts())
      shareByReference(*home, name);
    definition.captures.push_back(name);
    parts.push_back(isBoxed(*home, name) ? boxOf(name, *home) : readName(name));
  }
  for (const Node& parameter : parametersOf(node).children) {
    if (definition.keepsDefault(parameter))
      parts.push_back(settle(evaluate(parameter[3])));
    checkAnnotation(parameter[2]);
  }
  if (node.is(Kind::Def))
    checkAnnotation(node[3]);
  Value function = compound(TypeKind::Function, &definition, parts);
  for (const Value& decorator : llvm::reverse(decorators))
    function = call(decorator, {{function}});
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
  Arguments arguments = lowerArguments(node.from(1), isForDevice);
  if (callee.is(TypeKind::Missing))
    lookAt(node[0]);
  return call(callee, std::move(arguments));
}

Value Lowering::call(const Value& anyCallee, Arguments given) {
  if (!anyCallee.is(TypeKind::Missing) &&
      (llvm::any_of(given.positional, std::mem_fn(&Value::isUnknown)) ||
       llvm::any_of(given.keywords, [](const auto& keyword) { return keyword.second.isUnknown(); })))
    return checkUnreachable(), unknown();
  return dispatch(anyCallee, [&](const Value& callee) {
    Arguments arguments = anyCallee.is(TypeKind::Union) ? given : std::move(given);
    switch (callee.type->kind) {
    case TypeKind::Function: return callFunction(callee, std::move(arguments));
    case TypeKind::Class: return construct(callee, std::move(arguments));
    case TypeKind::Intrinsic: return callIntrinsic(callee.type->as<std::string>(), std::move(arguments));
    case TypeKind::Method: return callMethodValue(callee.part(0), callee.part(1), std::move(arguments));
    default:
      if (std::optional<Value> method = findMethod(callee, "__call__"))
        return call(*method, std::move(arguments));
      return typeError("`" + describe(callee.type) + "` cannot be called");
    }
  });
}

Value Lowering::callMethodValue(const Value& function, const Value& receiver, Arguments arguments) {
  const Class* owner = receiver.is(TypeKind::Class) ? receiver.type->as<const Class*>() : nullptr;
  if (!owner || owner->members || function.type->as<const Definition*>()->hasDecorator("classmethod")) {
    arguments.positional.insert(arguments.positional.begin(), receiver);
    return call(function, std::move(arguments));
  }
  // This is such as `str.upper`, whose first argument is the receiver.
  if (arguments.positional.empty() && arguments.spread)
    arguments.positional.push_back(callMethod(*arguments.spread, "pop", {integer(0)}));
  if (arguments.positional.empty())
    return typeError("this method needs a `" + owner->name + "` to work on");
  return dispatch(arguments.positional[0], [&](const Value& first) {
    Arguments checked = arguments;
    checked.positional[0] = first;
    return classOf(first.type)->inherits(owner)
               ? call(function, std::move(checked))
               : typeError("a method of `" + owner->name + "` cannot work on `" + describe(first.type) + "`");
  });
}

Value Lowering::callFunction(const Value& function, Arguments arguments) {
  return arguments.spread ? callWithSpread(function, std::move(arguments))
                          : callBound(bindArguments(function, std::move(arguments)));
}

Value Lowering::callBound(std::optional<std::vector<Value>> bound) {
  if (!bound || llvm::any_of(*bound, std::mem_fn(&Value::isUnknown)) || !flow().isReachable)
    return unknown();
  const Definition* definition = bound->front().type->as<const Definition*>();
  if (definition->scope().isGenerator) {
    Value generator = compound(TypeKind::Generator, definition, *bound);
    return takesShortcuts() || definition->module->isLibrary ? generator : settle(generator);
  }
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
