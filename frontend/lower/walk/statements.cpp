#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

/// Tell the joins of one statement apart.
const char endVariant = 0, elseVariant = 0;

/// The name in `__name__ == "name"`.
const Node* guardedModuleName(const Node& test) {
  auto chain = ast::match<ast::Compare>(test);
  bool isGuard = chain && chain->links() == 1 && chain->operand(0).is(Kind::Name, "__name__") &&
                 chain->symbol(0) == "==" && chain->operand(1).is(Kind::String);
  return isGuard ? &chain->operand(1) : nullptr;
}

} // namespace

/// Takes an `elif` too, and an `else` that is absent.
void Lowering::lowerSuite(const Node& suite) {
  for (const Node& statement : suite.is(Kind::If) ? ast::Nodes(suite) : ast::Nodes(suite.children))
    if (flow().isReachable())
      lowerStatement(statement);
}

void Lowering::lowerStatement(const Node& node) {
  LookingAt looking(at, node);
  if (hasWorkedTooLong())
    return flow().stop();
  llvm::SaveAndRestore keepPlace(code().place), keepUserPlace(at.userPlace);
  // The user's statements are not part of the operation that a union's alternative was chosen for.
  auto reportingAtOnce = problems.deferInto(inLibrary() ? problems.destination() : nullptr);
  if (!inLibrary())
    code().place = at.userPlace = program.diagnostics.placeOf(node.text, frame().module->fileIndex);
  if (frame().module->lastingStatements.contains(&node))
    lastingPlaces.insert(code().place);
  tracer.beginStatement(node);
  switch (node.kind) {
  case Kind::Expression: {
    const Node& expression = ast::Wrapper(node).value();
    llvm::SaveAndRestore asStatement(discarded, &expression);
    return expression.is(Kind::String) || printer.lowerIfUnseenWrite(expression) ? void() : void(evaluate(expression));
  }
  case Kind::Assign: return lowerAssign(ast::Assign(node));
  case Kind::AugmentedAssign: return lowerAugmentedAssign(ast::AugmentedAssign(node));
  case Kind::AnnotatedAssign: {
    ast::AnnotatedAssign assignment(node);
    if (assignment.value())
      assign(assignment.target(), evaluate(assignment.value()));
    return frame().definition ? void() : checkAnnotation(assignment.annotation());
  }
  case Kind::Del: return deleteTarget(ast::Wrapper(node).value());
  case Kind::If:
    return void(forEachTypeTested(ast::If(node).condition(), [&] { return lowerIf(ast::If(node)), none(); }));
  case Kind::While: return withGrowingText(node, [&] { lowerWhile(ast::While(node)); });
  case Kind::For: return lowerFor(ast::For(node));
  case Kind::Def:
  case Kind::Class: {
    bool isClass = node.is(Kind::Class);
    Value defined = isClass ? defineClass(ast::Class(node)) : defineFunction(ast::Function(node));
    tracer.finishDefinition(node);
    return writeName(isClass ? ast::Class(node).name() : ast::Function(node).name(), defined);
  }
  case Kind::Import:
    for (ast::Alias alias : ast::Import(node).aliases())
      lowerImport(alias);
    return;
  case Kind::FromImport: return lowerFromImport(ast::FromImport(node));
  case Kind::Raise: return lowerRaise(ast::Raise(node));
  case Kind::Try: return lowerTry(ast::Try(node));
  case Kind::With: return lowerWith(ast::With(node).items(), ast::With(node).body());
  case Kind::Match: return lowerMatch(ast::Match(node));
  case Kind::Return: {
    const Node& result = ast::Wrapper(node).value();
    Value returned = result ? evaluate(result) : none();
    tracer.reach(node);
    return lowerReturn(returned);
  }
  case Kind::Break:
  case Kind::Continue:
    assert(frame().onBreak && "the rules of the syntax keep these inside loops");
    return flow().jump(node.is(Kind::Break) ? *frame().onBreak : *frame().onContinue);
  case Kind::Assert: return lowerAssert(ast::Assert(node));
  case Kind::Unsupported: {
    LookingAt atKeyword(at, ast::Unsupported(node).keyword());
    refuse(at.spot.node->value);
    // Their uses need no errors of their own.
    for (llvm::StringRef name : namesAssignedIn(node))
      writeName(name, unknown());
    return;
  }
  default: assert(node.is(Kind::Pass) || node.is(Kind::Global) || node.is(Kind::Nonlocal));
  }
}

void Lowering::lowerIf(ast::If branch) {
  if (const Node* name = guardedModuleName(branch.condition()); name && !frame().scope().ownerOf("__name__"))
    return lowerSuite(name->value == frame().module->name ? branch.body() : branch.otherwise());
  bool testsFlag = false;
  flow().withJoin(&endVariant, [&](Join& end) {
    flow().withJoin(&elseVariant, [&](Join& otherwise) {
      size_t readBefore = flagsRead;
      jumpIf(branch.condition(), false, otherwise);
      testsFlag = flagsRead != readBefore;
      lowerSuite(branch.body());
      flow().jump(end);
    });
    lowerSuite(branch.otherwise());
  });
  if (testsFlag)
    allowUnassigned(branch.node());
}

void Lowering::lowerLoopBody(const Node& body, Join& onBreak) {
  flow().withJoin(&body, [&](Join& onContinue) {
    llvm::SaveAndRestore breaks(frame().onBreak, &onBreak), continues(frame().onContinue, &onContinue);
    lowerSuite(body);
  });
}

void Lowering::lowerWhile(ast::While loop) {
  flow().withJoin(&endVariant, [&](Join& onBreak) {
    flow().loopForever([&](Join& exhausted) {
      jumpIf(loop.condition(), false, exhausted);
      lowerLoopBody(loop.body(), onBreak);
      tracer.repeat(loop.node());
    });
    lowerSuite(loop.otherwise());
  });
}

void Lowering::lowerFor(ast::For loop) {
  Value iterable = lowerIterable(loop.iterable());
  tracer.reach(loop.node());
  // A closure in the iterable runs between the rounds, and must see what they assign.
  if (!inLibrary() && iterable.type->holds(TypeKind::Function)) {
    Names assigned = namesAssignedIn(loop.node());
    forEachCopiedCapture(iterable.type, [&](Scope& owner, llvm::StringRef name) {
      if (assigned.contains(name))
        shareByReference(owner, name);
    });
  }
  reserveForAppends(loop, iterable);
  withGrowingText(loop.node(), [&] {
    flow().withJoin(&endVariant, [&](Join& onBreak) {
      iterate(iterable, [&](const Value& item) {
        assign(loop.target(), item);
        lowerLoopBody(loop.body(), onBreak);
        tracer.repeat(loop.node());
      });
      lowerSuite(loop.otherwise());
    });
  });
}

void Lowering::lowerReturn(const Value& value) {
  assert(frame().definition && "the rules of the syntax keep `return` inside functions");
  if (frame().onEarlyReturn)
    return frame().onEarlyReturn(value);
  if (frame().onReturn) {
    if (frame().onResult)
      frame().onResult(value);
    return flow().jump(*frame().onReturn);
  }
  noteCellsLeftUnbound();
  Value result = integers.conform(inLibrary() ? value : settle(value), frame().definition->syntax.resultAnnotation());
  if (flow().isReachable())
    code().returnValues(coerce(result, types.widen(at.active->instance.result, result.type)).words);
  flow().stop();
}

} // namespace nzc::frontend
