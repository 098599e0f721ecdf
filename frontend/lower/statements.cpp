#include "frontend/lower/lowering.h"

#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {
namespace {

/// Tell the joins of one statement apart.
const char endVariant = 0, elseVariant = 0;

bool isMainGuard(const Node& test) {
  return test.is(Kind::Compare) && test.size() == 3 && test[0].is(Kind::Name, "__name__") && test[1].value == "==" &&
         test[2].is(Kind::String);
}

} // namespace

void Lowering::lowerSuite(const Node& suite) {
  if (suite.is(Kind::If))
    return flow().isReachable ? lowerStatement(suite) : void();
  for (const Node& statement : suite.children)
    if (flow().isReachable)
      lowerStatement(statement);
}

void Lowering::lowerStatement(const Node& node) {
  llvm::SaveAndRestore keepNode(here), keepUserNode(userNode);
  llvm::SaveAndRestore keepPlace(code().place), keepUserPlace(userPlace);
  llvm::SaveAndRestore<std::optional<Diagnostic>*> reportAtOnce(active->deferredError,
                                                                inLibrary() ? active->deferredError : nullptr);
  lookAt(node);
  if (!inLibrary())
    code().place = userPlace = {frame().module->fileIndex, program.diagnostics.lineOf(node.text)};
  switch (node.kind) {
  case Kind::Expression: {
    llvm::SaveAndRestore asStatement(discarded, &node[0]);
    return node[0].is(Kind::String) ? void() : void(evaluate(node[0]));
  }
  case Kind::Assign: return lowerAssign(node);
  case Kind::AugmentedAssign: return lowerAugmentedAssign(node);
  case Kind::AnnotatedAssign:
    if (node[2])
      assign(node[0], evaluate(node[2]));
    return frame().definition ? void() : checkAnnotation(node[1]);
  case Kind::Del: return deleteTarget(node[0]);
  case Kind::If: return void(forEachTypeTested(node[0], [&] { return lowerIf(node), none(); }));
  case Kind::While: return lowerWhile(node);
  case Kind::For: return lowerFor(node);
  case Kind::Def: return writeName(node[1].value, defineFunction(node));
  case Kind::Class: return writeName(node[1].value, defineClass(node));
  case Kind::Import:
  case Kind::FromImport: return lowerImport(node);
  case Kind::Raise: return lowerRaise(node[0]);
  case Kind::Return:
    if (!frame().definition)
      return void(error("`return` is outside a function", "write `exit()`"));
    return lowerReturn(node[0] ? evaluate(node[0]) : none());
  case Kind::Break:
  case Kind::Continue:
    if (!frame().onBreak)
      return void(error("`" + node.text + "` is outside a loop"));
    return jump(node.is(Kind::Break) ? *frame().onBreak : *frame().onContinue);
  case Kind::Assert:
    return withJoin(&endVariant, [&](Join& holds) {
      jumpIf(node[0], true, holds);
      trap("AssertionError");
    });
  case Kind::Unsupported:
    lookAt(node[0]);
    refuse(node[0].value);
    for (llvm::StringRef name : namesAssignedIn(node))
      writeName(name, unknown());
    return;
  default: return;
  }
}

void Lowering::lowerIf(const Node& node) {
  if (isMainGuard(node[0]) && !frame().home->scope->ownerOf("__name__"))
    return lowerSuite(node[node[0][2].value == frame().module->name ? 1 : 2]);
  withJoin(&endVariant, [&](Join& end) {
    withJoin(&elseVariant, [&](Join& otherwise) {
      jumpIf(node[0], false, otherwise);
      lowerSuite(node[1]);
      jump(end);
    });
    lowerSuite(node[2]);
  });
}

void Lowering::lowerLoopBody(const Node& body, Join& onBreak) {
  withJoin(&body, [&](Join& onContinue) {
    llvm::SaveAndRestore breaks(frame().onBreak, &onBreak), continues(frame().onContinue, &onContinue);
    lowerSuite(body);
  });
}

void Lowering::lowerWhile(const Node& node) {
  withJoin(&endVariant, [&](Join& onBreak) {
    loopForever([&](Join& exhausted) {
      jumpIf(node[0], false, exhausted);
      lowerLoopBody(node[1], onBreak);
    });
    lowerSuite(node[2]);
  });
}

void Lowering::lowerFor(const Node& node) {
  Value iterable = lowerIterable(node[1]);
  if (!inLibrary() && iterable.type->holds(TypeKind::Function)) {
    Names assigned = namesAssignedIn(node);
    forEachCopiedCapture(iterable.type, [&](Scope& owner, llvm::StringRef name) {
      if (assigned.contains(name))
        shareByReference(owner, name);
    });
  }
  withJoin(&endVariant, [&](Join& onBreak) {
    iterate(iterable, [&](const Value& item) {
      assign(node[0], item);
      lowerLoopBody(node[2], onBreak);
    });
    lowerSuite(node[3]);
  });
}

void Lowering::lowerReturn(const Value& value) {
  if (frame().onReturn) {
    if (frame().onResult)
      frame().onResult(value);
    return jump(*frame().onReturn);
  }
  noteCellsLeftUnbound();
  const Node& definition = *frame().definition->node;
  Value result = conform(inLibrary() ? value : settle(value), definition.is(Kind::Def) ? &definition[3] : nullptr);
  if (flow().isReachable)
    code().returnValues(coerce(result, types.widen(active->instance->result, result.type)).words);
  flow().isReachable = false;
}

void Lowering::lowerRaise(const Node& exception) {
  bool hasArgument = exception.is(Kind::Call) && exception.size() > 1;
  const Node& name = exception.is(Kind::Call) ? exception[0] : exception;
  if (name.is(Kind::Name, "SystemExit"))
    return void(lowerExit(hasArgument ? evaluate(exception[1]) : none()));
  std::string message = name.is(Kind::Name) ? name.value : "RuntimeError";
  if (hasArgument && exception[1].is(Kind::String))
    message += ": " + llvm::StringRef(exception[1].value).split('\n').first.str();
  trap(message);
}

} // namespace nzc::frontend
