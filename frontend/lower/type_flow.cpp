#include "frontend/lower/type_flow.h"

#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {

size_t TypeFlow::declare(llvm::MutableArrayRef<VariableFacts> facts) {
  size_t first = state.bindings.size();
  assert(first == storage.size());
  state.bindings.resize(first + facts.size());
  for (VariableFacts& own : facts)
    storage.push_back({&own, {}, own.needsFlag ? code.let(0) : ir::Variable()});
  return first;
}

void TypeFlow::forgetFrom(size_t first) {
  state.bindings.resize(first);
  storage.resize(first);
}

Value TypeFlow::read(size_t variable) {
  TypeRef type = bindingOf(variable).type;
  assert(type && "the variable is certainly unbound");
  if (type != types.conflict)
    return storage[variable].row.get(code, type);
  types.learn(storage[variable].facts->needsUnion);
  return {types.unknown};
}

ir::Expr TypeFlow::isBound(size_t variable) {
  types.learn(storage[variable].facts->needsFlag);
  return storage[variable].boundFlag;
}

void TypeFlow::write(size_t variable, const Value& value) {
  state.bindings[variable] = {value.type};
  storage[variable].row.set(code, value);
  if (storage[variable].facts->needsFlag)
    code.set(storage[variable].boundFlag, 1);
}

void TypeFlow::unbind(size_t variable) {
  state.bindings[variable] = {};
  if (storage[variable].facts->needsFlag)
    code.set(storage[variable].boundFlag, 0);
}

void TypeFlow::trap(llvm::StringRef message) {
  code.trap(message);
  stop();
}

TypeFlow::Join TypeFlow::newJoin(const void* variant) {
  return {spot.context->joins[{spot.node, variant}], state.bindings.size()};
}

TypeRef TypeFlow::meetTypes(size_t variable, TypeRef a, TypeRef b) {
  if (!a || !b)
    return a ? a : b;
  bool agree = same(a, b) || a->is(TypeKind::Unknown) || b->is(TypeKind::Unknown);
  return agree || storage[variable].facts->needsUnion ? types.join(a, b) : types.conflict;
}

void TypeFlow::convertVariable(size_t variable, TypeRef type) {
  Binding before = bindingOf(variable);
  Storage& own = storage[variable];
  if (before.type && !same(before.type, type) && before.type->kind > TypeKind::Conflict && type != types.conflict) {
    // The variables are set aside because converting a union branches, and must not start more conversions.
    std::vector<Binding> bindings = std::exchange(state.bindings, {});
    auto convertInPlace = [&] { own.row.set(code, convert(own.row.get(code, before.type), type)); };
    if (before.mayBeUnbound && own.facts->needsFlag)
      code.when(own.boundFlag, convertInPlace);
    else
      convertInPlace();
    state.bindings = std::move(bindings);
  }
  // A value that starts here, even a meaningless one, need not be kept from the start of the function.
  if (!before.type)
    own.row.set(code, convert({types.unknown}, type));
  state.bindings[variable] = {type, !before.isCertain()};
}

void TypeFlow::arrive(Join& join) {
  if (!isReachable())
    return;
  auto remember = [&](unsigned variable, TypeRef type) {
    TypeRef& known = join.changes[variable].type;
    types.changed |= !known || !same(known, type);
    return known = type;
  };
  for (auto& [variable, change] : join.changes)
    if (variable < join.variables && bindingOf(variable).type)
      convertVariable(variable, remember(variable, meetTypes(variable, change.type, bindingOf(variable).type)));
  if (!std::exchange(join.state.isReachable, true)) {
    join.state.bindings = llvm::ArrayRef(state.bindings).take_front(join.variables).vec();
    return;
  }
  for (unsigned variable = 0; variable < join.variables; ++variable) {
    Binding &met = join.state.bindings[variable], arriving = bindingOf(variable);
    met.mayBeUnbound = !met.isCertain() || !arriving.isCertain();
    if (met.type == arriving.type)
      continue;
    TypeRef type = meetTypes(variable, met.type, arriving.type);
    if (met.type && arriving.type && type != types.conflict && !same(met.type, arriving.type))
      remember(variable, type);
    met.type = type;
  }
}

void TypeFlow::continueFrom(Join& join) {
  state = std::move(join.state);
  state.bindings.resize(join.variables);
}

void TypeFlow::jump(Join& target) {
  arrive(target);
  code.leave(target.label);
  stop();
}

void TypeFlow::jumpIf(ir::Expr condition, Join& target) {
  if (condition.isConstant())
    return condition.is(0) ? void() : jump(target);
  State goingOn = state;
  code.when(std::move(condition), [&] { jump(target); });
  state = std::move(goingOn);
}

void TypeFlow::withJoin(const void* variant, Body body) {
  Join join = newJoin(variant);
  code.block([&](ir::Label label) {
    join.label = label;
    body(join);
    arrive(join);
  });
  continueFrom(join);
}

void TypeFlow::loopForever(Body body) {
  static const char headVariant = 0, exitVariant = 0;
  Join head = newJoin(&headVariant), exit = newJoin(&exitVariant);
  auto convertAll = [&] {
    for (auto& [variable, change] : head.changes) {
      if (variable >= head.variables)
        break;
      TypeRef type = meetTypes(variable, change.type, bindingOf(variable).type);
      types.changed |= !same(std::exchange(change.type, type), type);
      convertVariable(variable, type);
      state.bindings[variable].mayBeUnbound |= change.mayBeUnbound;
    }
  };
  convertAll();
  std::vector<Binding> atHead = state.bindings;
  llvm::SaveAndRestore inLoop(loopDepth, loopDepth + 1);
  code.loop([&](ir::Label label) {
    exit.label = label;
    body(exit);
    if (!isReachable())
      return;
    for (unsigned variable = 0; variable < head.variables; ++variable) {
      Binding before = atHead[variable], after = bindingOf(variable);
      if (after.type && (!before.type || !same(before.type, after.type)))
        types.changed |= head.changes.try_emplace(variable, Binding{before.type ? before.type : after.type}).second;
      if (before.isCertain() && !after.isCertain())
        types.learn(head.changes.try_emplace(variable, before).first->second.mayBeUnbound);
    }
    convertAll();
  });
  continueFrom(exit);
}

Value TypeFlow::select(llvm::ArrayRef<ir::Expr> conditions, llvm::function_ref<Value(size_t)> arm) {
  struct Lowered {
    size_t index;
    ir::Body body = {};
    Value value = {};
    State state = {};
  };
  std::vector<Lowered> arms;
  for (size_t index = 0; index <= conditions.size(); ++index) {
    if (index == conditions.size() || !conditions[index].is(0))
      arms.push_back({index});
    if (index < conditions.size() && conditions[index].is(1))
      break;
  }
  if (arms.size() == 1)
    return arm(arms.front().index);

  static const char variant = 0;
  Join join = newJoin(&variant);
  const State start = state;
  TypeRef type = types.unknown;
  for (Lowered& lowered : arms) {
    state = start;
    llvm::SaveAndRestore keepNode(spot.node);
    lowered.body = code.capture([&] { lowered.value = arm(lowered.index); });
    lowered.state = std::move(state);
    if (lowered.state.isReachable)
      type = types.join(type, lowered.value.type);
  }
  // Only now is the type known that each arm must convert its value to.
  Row result;
  ir::Body chain;
  for (Lowered& lowered : llvm::reverse(arms)) {
    state = std::move(lowered.state);
    if (isReachable())
      ir::append(lowered.body, code.capture([&] {
        result.set(code, convert(lowered.value, type));
        arrive(join);
      }));
    if (&lowered == &arms.back())
      chain = std::move(lowered.body);
    else
      chain = code.capture([&] { code.branch(conditions[lowered.index], std::move(lowered.body), std::move(chain)); });
  }
  code.emit(std::move(chain));
  continueFrom(join);
  return result.asValue(type);
}

} // namespace nzc::frontend
