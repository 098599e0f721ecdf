// Branches and loops, and what they do to the types of variables.
//
// A variable may have another type on each path. Where paths meet it becomes a `Conflict`, which costs nothing; only
// once something reads it there does it get a type that holds them all, and code to convert it on each path.
#include "frontend/lower/lowering.h"

#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {

Lowering::Join Lowering::newJoin(const void* variant) {
  return {active->context->joins[{here, variant}], flow().bindings.size()};
}

TypeRef Lowering::meetTypes(unsigned variable, TypeRef a, TypeRef b) {
  if (!a || !b)
    return a ? a : b;
  bool agree = same(a, b) || a->is(TypeKind::Unknown) || b->is(TypeKind::Unknown);
  return agree || active->storage[variable].facts->needsUnion ? types.join(a, b) : types.conflict;
}

void Lowering::convertVariable(unsigned variable, TypeRef type) {
  Binding before = flow().bindings[variable];
  if (before.type && !same(before.type, type) && before.type->kind > TypeKind::Conflict && type != types.conflict) {
    // The variables are set aside because converting a union branches, and must not start more conversions.
    std::vector<Binding> bindings = std::exchange(flow().bindings, {});
    auto convert = [&] {
      Value converted = coerce(getWords(before.type, active->storage[variable].words), type);
      setWords(active->storage[variable].words, converted);
    };
    if (before.mayBeUnbound && active->storage[variable].facts->needsFlag)
      code().when(active->storage[variable].boundFlag, convert);
    else
      convert();
    flow().bindings = std::move(bindings);
  }
  // A value that starts here, even a meaningless one, need not be kept from the start of the function.
  if (!before.type)
    setWords(active->storage[variable].words, coerce(unknown(), type));
  flow().bindings[variable] = {type, !before.isCertain()};
}

void Lowering::arrive(Join& join) {
  if (!flow().isReachable)
    return;
  auto remember = [&](unsigned variable, TypeRef type) {
    TypeRef& known = join.changes[variable].type;
    types.changed |= !known || !same(known, type);
    return known = type;
  };
  for (auto& [variable, change] : join.changes)
    if (variable < join.variables && flow().bindings[variable].type)
      convertVariable(variable, remember(variable, meetTypes(variable, change.type, flow().bindings[variable].type)));
  if (!std::exchange(join.flow.isReachable, true))
    return join.flow.bindings.assign(flow().bindings.begin(), flow().bindings.begin() + join.variables);
  for (unsigned variable = 0; variable < join.variables; ++variable) {
    Binding &met = join.flow.bindings[variable], arriving = flow().bindings[variable];
    met.mayBeUnbound = !met.isCertain() || !arriving.isCertain();
    if (met.type == arriving.type)
      continue;
    TypeRef type = meetTypes(variable, met.type, arriving.type);
    if (met.type && arriving.type && type != types.conflict && !same(met.type, arriving.type))
      remember(variable, type);
    met.type = type;
  }
}

void Lowering::jump(Join& join) {
  arrive(join);
  code().leave(join.label);
  flow().isReachable = false;
}

void Lowering::withJoin(const void* variant, llvm::function_ref<void(Join&)> body) {
  Join join = newJoin(variant);
  code().block([&](ir::Label label) {
    join.label = label;
    body(join);
    arrive(join);
  });
  flow() = std::move(join.flow);
  flow().bindings.resize(join.variables);
}

void Lowering::loopForever(llvm::function_ref<void(Join&)> body) {
  static const char headVariant = 0, exitVariant = 0;
  Join head = newJoin(&headVariant), exit = newJoin(&exitVariant);
  auto convertAll = [&] {
    for (auto& [variable, change] : head.changes) {
      if (variable >= head.variables)
        break;
      TypeRef type = meetTypes(variable, change.type, flow().bindings[variable].type);
      types.changed |= !same(std::exchange(change.type, type), type);
      convertVariable(variable, type);
      flow().bindings[variable].mayBeUnbound |= change.mayBeUnbound;
    }
  };
  convertAll();
  std::vector<Binding> atHead = flow().bindings;
  llvm::SaveAndRestore inLoop(active->loopDepth, active->loopDepth + 1);
  code().loop([&](ir::Label label) {
    exit.label = label;
    body(exit);
    if (!flow().isReachable)
      return;
    for (unsigned variable = 0; variable < head.variables; ++variable) {
      Binding before = atHead[variable], after = flow().bindings[variable];
      if (after.type && (!before.type || !same(before.type, after.type)))
        types.changed |= head.changes.try_emplace(variable, Binding{before.type ? before.type : after.type}).second;
      if (before.isCertain() && !after.isCertain())
        learn(head.changes.try_emplace(variable, before).first->second.mayBeUnbound);
    }
    convertAll();
  });
  flow() = std::move(exit.flow);
  flow().bindings.resize(exit.variables);
}

/// Lowers the arm of the first condition that holds, or the arm after the last, and joins their values.
Value Lowering::select(llvm::ArrayRef<ir::Expr> conditions, llvm::function_ref<Value(size_t)> arm) {
  struct Lowered {
    size_t index;
    ir::Body body = {};
    Value value = {};
    Flow flow = {};
  };
  std::vector<Lowered> arms;
  for (size_t index = 0; index <= conditions.size(); ++index) {
    if (index == conditions.size() || !conditions[index].is(0))
      arms.push_back({index});
    if (index < conditions.size() && conditions[index].is(1))
      break;
  }
  if (arms.size() == 1)
    return arm(arms[0].index);

  static const char variant = 0;
  Join join = newJoin(&variant);
  const Flow start = flow();
  const Node* node = here;
  TypeRef type = types.unknown;
  for (Lowered& lowered : arms) {
    flow() = start;
    here = node;
    lowered.body = code().capture([&] { lowered.value = arm(lowered.index); });
    lowered.flow = std::move(flow());
    if (lowered.flow.isReachable)
      type = types.join(type, lowered.value.type);
  }
  here = node;
  std::vector<ir::Variable> words;
  ir::Body chain;
  for (Lowered& lowered : llvm::reverse(arms)) {
    flow() = std::move(lowered.flow);
    if (flow().isReachable)
      ir::append(lowered.body, code().capture([&] {
        setWords(words, coerce(lowered.value, type));
        arrive(join);
      }));
    if (&lowered == &arms.back())
      chain = std::move(lowered.body);
    else
      chain =
          code().capture([&] { code().branch(conditions[lowered.index], std::move(lowered.body), std::move(chain)); });
  }
  code().emit(std::move(chain));
  flow() = std::move(join.flow);
  flow().bindings.resize(join.variables);
  return {type, {words.begin(), words.end()}};
}

Value Lowering::choose(ir::Expr condition, Producer then, Producer otherwise) {
  return select(condition, [&](size_t index) { return index ? otherwise() : then(); });
}

void Lowering::jumpIf(ir::Expr condition, Join& target) {
  if (condition.isConstant())
    return condition.is(0) ? void() : jump(target);
  Flow goingOn = flow();
  code().when(std::move(condition), [&] { jump(target); });
  flow() = std::move(goingOn);
}

void Lowering::jumpIf(const Node& condition, bool sense, Join& target) {
  if (!flow().isReachable)
    return;
  if (condition.is(Kind::Not))
    return jumpIf(condition[0], !sense, target);
  if (!condition.is(Kind::And) && !condition.is(Kind::Or)) {
    ir::Expr holds = this->condition(condition);
    return jumpIf(sense ? holds : compute(ir::Op::Eq, holds, 0), target);
  }
  if (condition.is(Kind::Or) == sense) {
    jumpIf(condition[0], sense, target);
    return jumpIf(condition[1], sense, target);
  }
  withJoin(&condition, [&](Join& decided) {
    jumpIf(condition[0], !sense, decided);
    jumpIf(condition[1], sense, target);
  });
}

ir::Expr Lowering::condition(const Node& node) {
  llvm::SaveAndRestore keepNode(here), keepUserNode(userNode);
  lookAt(node);
  if (!node.is(Kind::And) && !node.is(Kind::Or))
    return truth(evaluate(node));
  auto decided = [&] { return boolean(node.is(Kind::Or)); };
  auto second = [&] { return boolean(condition(node[1])); };
  ir::Expr first = condition(node[0]);
  return truth(node.is(Kind::And) ? choose(first, second, decided) : choose(first, decided, second));
}

void Lowering::trap(llvm::StringRef message) {
  code().trap(message);
  flow().isReachable = false;
}

/// Code that uses a value of no type is left out, since no run can get there. Without shortcuts, a run makes sure.
void Lowering::checkUnreachable() {
  if (!program.options.takesShortcuts)
    code().trap("SystemError: nzc took this line to be unreachable");
}

} // namespace nzc::frontend
