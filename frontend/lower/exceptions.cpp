#include "frontend/lower/exceptions.h"

namespace nzc::frontend {
namespace {

bool isCaughtBy(const Classes& awaited, const Class& raised) {
  return llvm::any_of(awaited, [&](const Class* wanted) { return raised.inherits(wanted); });
}

/// CPython would run a module again after an error, and leaves a sort in a state of its own.
bool isUninterruptible(const Instance& instance) {
  return !instance.definition || instance.definition->role.has(Mark::Uninterruptible);
}

} // namespace

Classes Exceptions::awaited() const {
  Classes all = at.active->instance.awaited;
  for (const Guard* guard = at.active->guard; guard; guard = guard->outer)
    all.set_union(guard->awaited);
  return all;
}

bool Exceptions::awaits(const Class& raised) const { return isCaughtBy(awaited(), raised); }

bool Exceptions::awaits(Hook raised) { return !awaited().empty() && awaits(library.getClass(raised)); }

bool Exceptions::awaitsClosing() {
  for (const Guard* guard = at.active->guard; guard && guard->handler; guard = guard->outer)
    if (isCaughtBy(guard->awaited, library.getClass(Hook::GeneratorExit)))
      return true;
  return false;
}

Classes Exceptions::classesOf(const Value& exception) {
  Classes classes;
  for (TypeRef type : alternatives(exception.type))
    if (type->ownClass())
      classes.insert(type->ownClass());
  return classes;
}

Value Exceptions::among(const Value& exception, const Classes& classes) {
  if (!exception.is(TypeKind::Union))
    return exception;
  std::vector<size_t> tags;
  for (size_t tag = 0; tag < exception.type->parts.size(); ++tag)
    if (classes.contains(exception.type->parts[tag]->ownClass()))
      tags.push_back(tag);
  if (tags.empty() || tags.size() == exception.type->parts.size())
    return tags.empty() ? unknown() : exception;
  std::vector<ir::Expr> conditions;
  for (size_t tag : llvm::ArrayRef(tags).drop_back())
    conditions.push_back(compute(ir::Op::Eq, exception.tag(), int64_t(tag)));
  return flow().select(conditions, [&](size_t chosen) { return exception.part(tags[chosen]); });
}

Value Exceptions::asException(const Value& raised) {
  return dispatch(raised, [&](const Value& value) {
    const Class* named = value.type->namedClass();
    if (const Class* kind = named ? named : value.type->ownClass(); !kind || !kind->isException()) {
      raiseIf(Hook::TypeError, [] { return ir::Expr(1); });
      return flow().trap("TypeError: only an exception can be raised"), unknown();
    }
    return named ? walk.call(value, {}) : value;
  });
}

void Exceptions::raise(const Value& raised) {
  Value exception = asException(raised);
  Classes classes = classesOf(exception);
  if (!flow().isReachable())
    return;
  if (llvm::none_of(classes, [&](const Class* each) { return awaits(*each); }))
    return stopWith(exception);
  walk.writeCell(current, exception);
  passOn(std::move(classes), false);
}

void Exceptions::raiseBuiltin(const Class& raised, Producer arguments) {
  if (!awaits(raised))
    return flow().trap(raised.name);
  if (!arguments || !library.hasTrait(trait::readsMessages))
    return raise(record(raised, {none()}));
  raise(library.call(Hook::NewException, {classValue(raised), arguments()}));
}

void Exceptions::raiseIf(Hook raised, llvm::function_ref<ir::Expr()> condition, Producer message) {
  if (!flow().isReachable() || !awaits(raised))
    return;
  auto arguments = [&] { return tuple({message()}); };
  choose(
      condition(),
      [&] { return raiseBuiltin(library.getClass(raised), message ? Producer(arguments) : Producer()), unknown(); },
      [&] { return none(); });
}

Value Exceptions::mistake(const llvm::Twine& message, const llvm::Twine& advice, Hook raised) {
  if (!awaits(raised))
    return typeError(message, advice);
  raiseIf(raised, [] { return ir::Expr(1); });
  return unknown();
}

void Exceptions::passOn(Classes classes, bool isFlagSet) {
  Guard* guard = at.active->guard;
  if (guard && !guard->handler)
    stopAtEdgeOfGenerator(classes);
  while (guard && !guard->handler)
    guard = guard->outer;
  if (!flow().isReachable())
    return;
  if (llvm::none_of(classes, [&](const Class* each) { return awaits(*each); }))
    return stopWith(among(walk.loadCell(current), classes));
  if (!guard && isUninterruptible(at.active->instance) && program.options.errorStream == ErrorStream::Message)
    return stopWithMessage(among(walk.loadCell(current), classes));
  if (!guard && isUninterruptible(at.active->instance))
    return flow().trap("RuntimeError: nz cannot go on after an error here");
  if (isFlagSet != !guard)
    walk.writeCell(flag, boolean(!guard));
  if (!guard)
    return returnWith(classes);
  guard->arriving.set_union(classes);
  flow().jump(*guard->handler);
}

/// CPython makes a `RuntimeError` of it, and `map` and its kind take it for the end of their items.
void Exceptions::stopAtEdgeOfGenerator(Classes& classes) {
  auto isStop = [&](const Class* each) { return each->inherits(&library.getClass(Hook::StopIteration)); };
  if (llvm::none_of(classes, isStop))
    return;
  dispatch(among(walk.loadCell(current), classes), [&](const Value& exception) {
    if (isStop(exception.type->ownClass()))
      flow().trap("RuntimeError: generator raised StopIteration");
    return none();
  });
  classes.remove_if(isStop);
}

void Exceptions::returnWith(const Classes& classes) {
  Instance& instance = at.active->instance;
  types.changed |= instance.raised.set_union(classes);
  for (Frame* left = &frame(); left; left = left->caller)
    if (llvm::SaveAndRestore inFrame(at.active->frame, left); !inLibrary())
      walk.noteCellsLeftUnbound();
  code().returnValues(std::vector<ir::Expr>(instance.definition->scope().isGenerator ? 0 : code().function.results));
  flow().stop();
}

void Exceptions::stopWith(const Value& exception) {
  library.call(Hook::StopWith, {exception});
  code().perform(ir::Op::Exit, 1);
  flow().stop();
}

void Exceptions::guard(Classes awaited, Code body, Code otherwise, Consumer handler) {
  static const char endVariant = 0, raisedVariant = 0;
  Guard own{at.active->guard, nullptr, std::move(awaited)};
  flow().withJoin(&endVariant, [&](TypeFlow::Join& end) {
    flow().withJoin(&raisedVariant, [&](TypeFlow::Join& raised) {
      own.handler = &raised;
      {
        llvm::SaveAndRestore guarded(at.active->guard, &own);
        body();
      }
      if (flow().isReachable())
        otherwise();
      flow().jump(end);
    });
    if (flow().isReachable())
      handler(among(walk.loadCell(current), own.arriving));
  });
}

void Exceptions::guardForMessage(Code body) {
  Classes errors;
  errors.insert(&library.getClass(Hook::Exception));
  guard(
      std::move(errors), body, [] {}, [&](const Value& exception) { stopWithMessage(exception); });
}

void Exceptions::stopWithMessage(const Value& exception) {
  library.call(Hook::WriteMessage, {exception});
  stopWith(exception);
}

void Exceptions::guardGenerator(Code body) {
  Guard own{at.active->guard};
  llvm::SaveAndRestore guarded(at.active->guard, &own);
  body();
}

void Exceptions::prepareCall(Instance& callee) {
  // Memory is taken at points where the types of the variables are in flux, and no handler could be entered.
  Role role = callee.definition ? callee.definition->role : Role();
  if (!role.has(Mark::Allocator) && !role.is(Hook::Allocate) && !role.is(Hook::StopWith) &&
      !role.is(Hook::WriteMessage))
    types.changed |= callee.awaited.set_union(awaited());
}

void Exceptions::finishCall(const Instance& callee, Code onRaise) {
  if (callee.raised.empty() || !flow().isReachable())
    return;
  types.widen(flag.type, types.boolean);
  auto goOn = [&] {
    if (onRaise)
      onRaise();
    return passOn(callee.raised, true), unknown();
  };
  choose(walk.loadCell(flag).word(), goOn, [&] { return none(); });
}

} // namespace nzc::frontend
