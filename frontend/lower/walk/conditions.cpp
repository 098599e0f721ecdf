// Tests: `and`, `or` and `not`, as jumps where that is enough and as values where it is not.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

/// The variable whose type this node tests, as `isinstance(x, int)` and `x is None` do.
const Node* subjectOfTypeTest(const Node& node) {
  const Node* subject = nullptr;
  if (auto call = ast::match<ast::Call>(node); call && Primitives::testsType(call->callee().value))
    subject = &call->arguments().front();
  if (auto chain = ast::match<ast::Compare>(node); chain && chain->symbol(0).startswith("is"))
    subject = &chain->operand(0);
  return subject && subject->is(Kind::Name) ? subject : nullptr;
}

} // namespace

void Lowering::jumpIf(const Node& test, bool sense, Join& target) {
  if (!flow().isReachable())
    return;
  if (test.is(Kind::Not))
    return jumpIf(ast::Wrapper(test).value(), !sense, target);
  auto logical = ast::match<ast::Logical>(test);
  if (!logical) {
    ir::Expr holds = condition(test);
    return flow().jumpIf(sense ? holds : compute(ir::Op::Eq, holds, 0), target);
  }
  if (logical->isOr() == sense) {
    jumpIf(logical->left(), sense, target);
    return jumpIf(logical->right(), sense, target);
  }
  flow().withJoin(&test, [&](Join& decided) {
    jumpIf(logical->left(), !sense, decided);
    jumpIf(logical->right(), sense, target);
  });
}

ir::Expr Lowering::condition(const Node& expression) {
  LookingAt looking(at, expression);
  auto logical = ast::match<ast::Logical>(expression);
  if (!logical) {
    ir::Expr holds = simpleCondition(expression);
    tracer.branchOn(expression);
    return holds;
  }
  auto decided = [&] { return boolean(logical->isOr()); };
  auto second = [&] { return boolean(condition(logical->right())); };
  ir::Expr first = condition(logical->left());
  return truth(logical->isOr() ? choose(first, decided, second) : choose(first, second, decided));
}

ir::Expr Lowering::simpleCondition(const Node& expression) {
  if (auto chain = ast::match<ast::Compare>(expression); chain && flow().isReachable())
    return truth(lowerComparisons(*chain, 0, evaluate(chain->operand(0)), true));
  if (expression.is(Kind::Name) && !inLibrary())
    if (std::optional<Value> flag = readFlag(frame().scope().ownerOf(expression.value), expression.value))
      return flag->word();
  return truth(evaluate(expression));
}

Value Lowering::lowerLogical(ast::Logical logical) {
  Tested left = lowerAndTest(logical.left());
  tracer.reach(logical.node());
  auto first = [&] { return left.value; };
  auto second = [&] { return evaluate(logical.right()); };
  return logical.isOr() ? choose(left.truth, first, second) : choose(left.truth, second, first);
}

/// In `a or b or c` each operand is tested once, as its `__bool__` could tell.
Lowering::Tested Lowering::lowerAndTest(const Node& expression) {
  auto logical = ast::match<ast::Logical>(expression);
  if (!logical) {
    Value value = evaluate(expression);
    return {value, truth(value)};
  }
  LookingAt looking(at, expression);
  Tested left = lowerAndTest(logical->left());
  tracer.reach(expression);
  auto first = [&] { return tuple({left.value, boolean(logical->isOr())}); };
  auto second = [&] {
    Tested right = lowerAndTest(logical->right());
    return tuple({right.value, boolean(right.truth)});
  };
  Value pair = logical->isOr() ? choose(left.truth, first, second) : choose(left.truth, second, first);
  return pair.isUnknown() ? Tested{pair, truth(pair)} : Tested{pair.parts().front(), pair.words.back()};
}

/// The library tests types to choose its code, so a test of a union is lowered once for each alternative.
Value Lowering::forEachTypeTested(const Node& test, Producer lower) {
  if (!inLibrary())
    return lower();
  const Node* tested = nullptr;
  forEachNode(test, [&](const Node& node) {
    const Node* subject = tested ? nullptr : subjectOfTypeTest(node);
    if (!subject || !frame().scope().binds(subject->value))
      return;
    if (TypeRef type = flow().bindingOf(frame().variable(subject->value)).type; type && type->is(TypeKind::Union))
      tested = subject;
  });
  if (!tested)
    return lower();
  return dispatch(readName(tested->value), [&](const Value& alternative) {
    llvm::SaveAndRestore inAlternative(at.spot.context,
                                       &at.spot.context->child(&test, &library.classOf(alternative.type)));
    writeName(tested->value, alternative);
    return forEachTypeTested(test, lower);
  });
}

} // namespace nzc::frontend
