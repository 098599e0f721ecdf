// Function values, and calls.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {

/// The values that a closure carries for its free variables. Those in globals need none.
std::vector<Value> Lowering::capture(Definition& definition) {
  definition.captures.clear();
  std::vector<Value> captured;
  for (llvm::StringRef name : definition.scope().freeNames) {
    Scope* home = definition.scope().ownerOf(name);
    if (!home || (home->sort == Scope::Sort::Module && inLibrary()) ||
        (home->cells.contains(name) && !home->boxes(name)))
      continue;
    // A copy cannot be taken of what may not be assigned yet.
    bool isUnsure =
        home == &frame().scope() && flow().isReachable() && !flow().bindingOf(frame().variable(name)).isCertain();
    if ((isUnsure && !(home->sort == Scope::Sort::Module && builtinName(name))) || !takesShortcuts())
      shareByReference(*home, name);
    definition.captures.push_back(name);
    captured.push_back(home->boxes(name) ? boxOf(name, *home) : readName(name));
  }
  return captured;
}

Value Lowering::defineFunction(ast::Function syntax) {
  Context& owner = *frame().home;
  Definition& definition =
      owner.definitions.try_emplace(&syntax.node(), Definition{syntax, frame().module, &owner}).first->second;
  if (owner.scope->sort == Scope::Sort::Class)
    definition.methodOf = &owner.classes.begin()->second;
  if (runsAgain(definition.repetition))
    types.learn(definition.repetition.repeats);
  std::vector<Value> decorators;
  for (const Node& decorator : syntax.decorators())
    decorators.push_back(evaluate(decorator));
  std::vector<Value> parts = capture(definition);
  for (ast::Parameter parameter : syntax.parameters()) {
    if (definition.keepsDefault(parameter))
      parts.push_back(settle(evaluate(parameter.defaultValue())));
    checkAnnotation(parameter.annotation());
  }
  if (syntax.resultAnnotation())
    checkAnnotation(*syntax.resultAnnotation());
  Value function = compound(TypeKind::Function, &definition, parts);
  if (!syntax.isLambda())
    tracer.reachName(syntax.node());
  for (auto [decorator, node] : llvm::zip(llvm::reverse(decorators), llvm::reverse(syntax.decorators()))) {
    tracer.reach(node);
    function = call(decorator, {{function}});
  }
  return function;
}

Value Lowering::lowerCall(ast::Call syntax) {
  if (std::optional<Value> words = inputFusion.fuseSplit(syntax.node()))
    return *words;
  Value callee = evaluate(syntax.callee());
  if (callee.is(TypeKind::Missing)) {
    LookingAt atCallee(at, syntax.callee());
    return refuse(callee.type->as<std::string>());
  }
  std::optional<Value> result;
  if (callee.is(TypeKind::Primitive))
    result = primitives.lowerIfSyntactic(callee.type->as<std::string>(), syntax.arguments());
  if (result || (result = inputFusion.fuseCall(syntax, callee)) || (result = foldConversion(syntax, callee)) ||
      (result = lowerAttributeFunction(syntax, callee)) || (result = lowerSortOfNewList(syntax, callee)) ||
      (result = lowerNextOfGenerator(syntax, callee)) || (result = lowerCallWithoutList(syntax, callee)))
    return *result;
  Arguments arguments = lowerArguments(syntax.arguments(), roleOf(callee.type).has(Mark::TakesLiterals));
  tracer.reach(syntax.node());
  return call(callee, std::move(arguments));
}

Value Lowering::call(const Value& anyCallee, Arguments given) {
  if (!anyCallee.is(TypeKind::Missing) &&
      (llvm::any_of(given.positional, std::mem_fn(&Value::isUnknown)) ||
       llvm::any_of(llvm::make_second_range(given.keywords), std::mem_fn(&Value::isUnknown))))
    return checkUnreachable(), unknown();
  return dispatch(anyCallee, [&](const Value& callee) {
    Arguments arguments = anyCallee.is(TypeKind::Union) ? given : std::move(given);
    switch (callee.type->kind) {
    case TypeKind::Function:
      return arguments.spread ? callWithSpread(callee, std::move(arguments))
                              : callBound(bindArguments(callee, std::move(arguments)));
    case TypeKind::Class: return construct(callee, std::move(arguments));
    case TypeKind::Primitive: return primitives.call(callee.type->as<std::string>(), arguments);
    case TypeKind::Method: return callMethodValue(callee, std::move(arguments));
    default:
      if (std::optional<Value> method = findMethod(callee, "__call__"))
        return call(*method, std::move(arguments));
      std::string problem = "`" + describe(callee.type) + "` cannot be called";
      return surelyLacks(callee, "__call__") ? exceptions.mistake(problem) : typeError(problem);
    }
  });
}

Value Lowering::callMethodValue(const Value& method, Arguments arguments) {
  const Class* owner = method.type->receiver()->namedClass();
  if (!owner || owner->isUsers() || roleOf(method.type->function()).has(Mark::ClassMethod)) {
    arguments.positional.insert(arguments.positional.begin(), method.receiver());
    return call(method.function(), std::move(arguments));
  }
  // This is such as `str.upper`, whose first argument is the receiver.
  if (arguments.positional.empty() && arguments.spread)
    arguments.positional.push_back(callMethod(*arguments.spread, member::pop, {integer(0)}));
  if (arguments.positional.empty())
    return typeError("this method needs a `" + owner->name + "` to work on");
  return dispatch(arguments.positional.front(), [&](const Value& first) {
    if (!library.classOf(first.type).inherits(owner))
      return exceptions.mistake("a method of `" + owner->name + "` cannot work on `" + describe(first.type) + "`");
    Arguments checked = arguments;
    if (library.classOf(first.type).isUsers()) {
      checked.positional.erase(checked.positional.begin());
      return call(bindMember(method.function(), first), std::move(checked));
    }
    if (method.type->function()->definition()->syntax.name() == "__init__")
      return typeError("nz calls the `__init__` of a built-in class only on an object of your subclass");
    checked.positional.front() = first;
    return call(method.function(), std::move(checked));
  });
}

Value Lowering::callBound(std::optional<std::vector<Value>> bound) {
  if (!bound || llvm::any_of(*bound, std::mem_fn(&Value::isUnknown)) || !flow().isReachable())
    return unknown();
  const Definition* definition = bound->front().type->definition();
  if (definition->role.has(Mark::Constant))
    return evaluateIn(*definition->module, ast::Wrapper(definition->syntax.body().children.back()).value());
  if (definition->role.is(Hook::Renamed))
    for (TypeRef wrapper : alternatives(bound->back().type))
      types.changed |= renamedFunctions.insert(wrapper->definition()).second;
  if (definition->scope().isGenerator) {
    Value generator = compound(TypeKind::Generator, definition, *bound);
    return takesShortcuts() || definition->module->isLibrary ? generator : settle(generator);
  }
  Instance* instance = instanceFor(*bound);
  if (!instance)
    return unknown();
  noteCall(*instance);
  exceptions.prepareCall(*instance);
  prepareFunction(*instance);
  noteCellsRead(*instance);
  std::vector<ir::Expr> words;
  for (const Value& argument : *bound)
    llvm::append_range(words, argument.words);
  TypeRef type = types.widen(instance->result, types.unknown);
  auto results = code().perform(ir::Op::Call, instance->function, std::move(words), type->words);
  exceptions.finishCall(*instance);
  return {type, {results.begin(), results.end()}};
}

} // namespace nzc::frontend
