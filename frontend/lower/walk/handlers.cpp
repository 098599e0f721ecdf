// `try`, `with`, `raise` and `assert`. `Exceptions` carries an exception from one of these to another.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

/// Tell the joins of one statement apart, and the copies of its clean-up.
const char endVariant = 0, nextVariant = 0, returnVariant = 0, breakVariant = 0, continueVariant = 0, raiseVariant = 0;

/// The library raises these for nz's own limits, where CPython goes on.
constexpr llvm::StringLiteral limitsOfNz[] = {"ArithmeticError", "LookupError",  "MemoryError", "OSError",
                                              "OverflowError",   "RuntimeError", "UnicodeError"};

/// What `raise` prints if nothing can catch it: the name, and the message if that is a literal.
std::string errorLineOf(const Node& name, ast::Nodes arguments) {
  std::string line = name.value;
  if (!arguments.empty() && arguments.front().is(Kind::String))
    line += ": " + llvm::StringRef(arguments.front().value).split('\n').first.str();
  return line;
}

} // namespace

void Lowering::lowerRaise(ast::Raise statement) {
  const Node& exception = statement.exception();
  if (!exception)
    return frame().handled ? exceptions.raise(*frame().handled)
                           : flow().trap("RuntimeError: nz raises an exception again only within its `except`");
  auto call = ast::match<ast::Call>(exception);
  if (const Node& name = call ? call->callee() : exception;
      name.is(Kind::Name) && lowerPlainRaise(name, call ? call->arguments() : ast::Nodes()))
    return;
  Value raised = evaluate(exception);
  // Only a traceback shows the cause.
  if (statement.cause())
    dispatch(evaluate(statement.cause()), [&](const Value& cause) {
      const Class* kind = cause.is(TypeKind::Class) ? cause.type->namedClass() : cause.type->ownClass();
      bool isCause = cause.is(TypeKind::None) || (kind && kind->isException());
      return isCause ? none() : exceptions.mistake("`from` needs an exception or `None`");
    });
  tracer.reach(statement.node());
  exceptions.raise(raised);
}

/// `raise Name(arguments)`, where no exception has to be made of the arguments. Otherwise does nothing.
bool Lowering::lowerPlainRaise(const Node& name, ast::Nodes arguments) {
  bool isKnown = frame().scope().ownerOf(name.value) || builtinName(name.value);
  TypeRef type = isKnown ? peekType(name) : types.make(TypeKind::Missing, name.value);
  const Class* named = type->namedClass();
  if (!named && !type->is(TypeKind::Missing))
    return false;
  bool isAwaited = named && exceptions.awaits(*named);
  if (named && named->inherits(&library.getClass(Hook::SystemExit))) {
    if (isAwaited || named->isUsers() || arguments.size() > 1)
      return false;
    primitives.exit(arguments.empty() ? none() : evaluate(arguments.front()));
  } else if (!isAwaited || (inLibrary() && (!arguments.empty() || llvm::is_contained(limitsOfNz, named->name)))) {
    flow().trap(errorLineOf(name, arguments));
  } else if (inLibrary()) {
    exceptions.raiseBuiltin(*named);
  } else {
    return false;
  }
  return true;
}

void Lowering::lowerAssert(ast::Assert statement) {
  flow().withJoin(&endVariant, [&](Join& holds) {
    jumpIf(statement.condition(), true, holds);
    if (!flow().isReachable() || !exceptions.awaits(Hook::AssertionError))
      return flow().trap("AssertionError");
    exceptions.raise(statement.message() ? library.call(Hook::AssertionError, {evaluate(statement.message())})
                                         : library.get(Hook::AssertionError));
  });
}

/// Runs `cleanUp` however `body` is left, but for an exception, which is `onException`'s to raise again. Each way out
/// has its own copy of the code.
void Lowering::withCleanUp(Classes awaited, Code body, Code cleanUp, Consumer onException) {
  Frame& own = frame();
  TypeRef& resultType = at.spot.type(&returnVariant);
  Row result;
  auto runBody = [&](Join& returned, Join& broken, Join& continued) {
    auto keepResult = [&](const Value& value) {
      Value kept = integers.conform(settle(value), own.definition->syntax.resultAnnotation());
      result.set(code(), coerce(kept, types.widen(resultType, kept.type)));
      flow().jump(returned);
    };
    llvm::SaveAndRestore returns(own.onEarlyReturn, Consumer(keepResult));
    llvm::SaveAndRestore breaks(own.onBreak, &broken), continues(own.onContinue, &continued);
    body();
  };
  auto handle = [&](const Value& exception) {
    llvm::SaveAndRestore inCopy(at.spot.context, &at.spot.child(&raiseVariant));
    onException(exception);
  };
  flow().withJoin(&endVariant, [&](Join& end) {
    auto withWayOut = [&](const char& variant, Code goOn, TypeFlow::Body inner) {
      flow().withJoin(&variant, [&](Join& taken) {
        inner(taken);
        flow().jump(end);
      });
      llvm::SaveAndRestore inCopy(at.spot.context, &at.spot.child(&variant));
      for (Code step : {cleanUp, goOn})
        if (flow().isReachable())
          step();
    };
    auto goOnReturning = [&] { lowerReturn(result.get(code(), resultType)); };
    auto goOnBreaking = [&] { flow().jump(*own.onBreak); };
    auto goOnContinuing = [&] { flow().jump(*own.onContinue); };
    withWayOut(returnVariant, goOnReturning, [&](Join& returned) {
      withWayOut(breakVariant, goOnBreaking, [&](Join& broken) {
        withWayOut(continueVariant, goOnContinuing, [&](Join& continued) {
          exceptions.guard(
              std::move(awaited), [&] { runBody(returned, broken, continued); }, cleanUp, handle);
        });
      });
    });
  });
}

Classes Lowering::anyException() {
  Classes all;
  all.insert(&library.getClass(Hook::BaseException));
  return all;
}

/// The body of a `try` must know what its handlers wait for, though their classes are evaluated only after it.
void Lowering::addAwaited(const Node& classes, Classes& awaited) {
  if (classes.is(Kind::Tuple)) {
    for (const Node& element : classes.children)
      addAwaited(element, awaited);
    return;
  }
  if (!classes.is(Kind::Name) && !classes.is(Kind::Attribute))
    return void(awaited.set_union(anyException()));
  LookingAt looking(at, classes);
  llvm::SmallVector<TypeRef> pending{peekType(classes)};
  while (!pending.empty()) {
    TypeRef type = pending.pop_back_val();
    if (type->namedClass() && type->namedClass()->isException())
      awaited.insert(type->namedClass());
    else if (type->is(TypeKind::Tuple) || type->is(TypeKind::Union))
      llvm::append_range(pending, type->parts);
    else if (!type->is(TypeKind::Unknown) && !type->is(TypeKind::Missing))
      error("`except` needs a class of exceptions, or a tuple of them whose length is known");
  }
}

void Lowering::lowerTry(ast::Try statement) {
  auto runHandled = [&] {
    LookingAt looking(at, statement.node());
    if (statement.handlers().empty())
      return lowerSuite(statement.body());
    Classes awaited;
    for (ast::Handler handler : statement.handlers())
      addAwaited(handler.classes(), awaited);
    exceptions.guard(
        std::move(awaited), [&] { lowerSuite(statement.body()); }, [&] { lowerSuite(statement.otherwise()); },
        [&](const Value& exception) { lowerHandlers(statement, exception); });
  };
  if (const Node& finalizer = statement.finalizer()) {
    LookingAt looking(at, finalizer);
    withCleanUp(
        anyException(), runHandled, [&] { lowerSuite(finalizer); },
        [&](const Value& exception) {
          llvm::SaveAndRestore handling(frame().handled, &exception);
          lowerSuite(finalizer);
          exceptions.raise(exception);
        });
  } else {
    runHandled();
  }
  allowUnassigned(statement.node());
}

void Lowering::lowerHandlers(ast::Try statement, const Value& exception) {
  Classes left = Exceptions::classesOf(exception);
  flow().withJoin(&endVariant, [&](Join& end) {
    for (ast::Handler handler : statement.handlers()) {
      if (!flow().isReachable())
        return;
      LookingAt looking(at, handler.node());
      tracer.beginClause(handler.node());
      flow().withJoin(&nextVariant, [&](Join& next) {
        Value caught = exceptions.among(exception, std::exchange(left, {}));
        if (handler.classes()) {
          Value classes = evaluate(handler.classes());
          caught = dispatch(caught, [&](const Value& one) {
            return choose(
                truth(isInstance(one, classes)), [&] { return one; },
                [&] { return left.insert(one.type->ownClass()), flow().jump(next), unknown(); });
          });
        }
        if (flow().isReachable())
          lowerHandler(handler, caught);
        flow().jump(end);
      });
    }
    if (flow().isReachable())
      exceptions.raise(exceptions.among(exception, left));
  });
}

void Lowering::lowerHandler(ast::Handler handler, const Value& caught) {
  llvm::SaveAndRestore handling(frame().handled, &caught);
  if (!handler.name())
    return lowerSuite(handler.body());
  llvm::StringRef name = handler.name().value;
  writeName(name, caught);
  withCleanUp(
      {}, [&] { lowerSuite(handler.body()); }, [&] { unbindName(name); },
      [&](const Value& exception) {
        unbindName(name);
        exceptions.raise(exception);
      });
}

void Lowering::lowerWith(llvm::ArrayRef<ast::WithItem> items, const Node& body) {
  if (items.empty())
    return lowerSuite(body);
  ast::WithItem item = items.front();
  LookingAt looking(at, item.node());
  Value manager = settle(evaluate(item.manager()));
  // None of the library's managers prints or swallows anything, so for those an error may as well stop the program.
  bool isUsers = false;
  Value entered = dispatch(manager, [&](const Value& one) {
    isUsers |= library.classOf(one.type).isUsers();
    if (!hasMember(one, "__enter__") || !hasMember(one, "__exit__")) {
      std::string problem = "`with` needs `__enter__` and `__exit__`, which `" + describe(one.type) + "` lacks";
      return surelyLacks(one, "__enter__") || surelyLacks(one, "__exit__") ? exceptions.mistake(problem)
                                                                           : typeError(problem);
    }
    return callMethod(one, "__enter__", {});
  });
  if (!flow().isReachable())
    return;
  withCleanUp(
      isUsers ? anyException() : Classes(),
      [&] {
        if (item.target())
          assign(item.target(), entered);
        lowerWith(items.drop_front(), body);
      },
      [&] {
        tracer.beginClause(item.node());
        callMethod(manager, "__exit__", {none(), none(), none()});
      },
      [&](const Value& exception) {
        ir::Expr raisingLine = tracer.saveLine();
        tracer.beginClause(item.node());
        Value traceback = record(library.getClass(Hook::Traceback), {none()});
        choose(
            truth(callMethod(manager, "__exit__", {typeOf(exception), exception, traceback})), [&] { return none(); },
            [&] {
              tracer.returnTo(raisingLine);
              return exceptions.raise(exception), unknown();
            });
      });
}

/// For an error that is otherwise found while compiling. False if no handler awaits it.
bool Lowering::raiseIfAwaited(Hook raised, const llvm::Twine& message) {
  if (!exceptions.awaits(raised))
    return false;
  auto text = [&] { return heap.text(message.str()); };
  // The code of a peek is dropped, so it must leave the flow open.
  exceptions.raiseIf(
      raised, [&] { return ir::Expr(!isPeeking); }, message.isTriviallyEmpty() ? Producer() : Producer(text));
  return true;
}

} // namespace nzc::frontend
