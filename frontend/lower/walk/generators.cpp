// A generator that is used where it is made is inlined, with the loop's body in place of its `yield`, so
// `sum(map(f, xs))` is one plain loop. One that is stored gets a frame on the heap and is resumed.
#include "frontend/lower/walk/lowering.h"
#include "ir/resumable.h"

namespace nzc::frontend {
namespace {

/// Of a generator, stored or not.
const Definition& definitionOf(TypeRef type) {
  return *(type->is(TypeKind::Iterator) ? type->as<Instance*>()->definition : type->definition());
}

/// Whether the user's iterator has a method that `yield from` would call.
bool takesMessages(TypeRef iterator) {
  return llvm::any_of(std::array{"send", "throw", "close", "__getattr__"},
                      [&](const char* name) { return iterator->ownClass()->overrides(name); });
}

/// Whether the generator or iterator is one of the library's that takes its items from another, as `map` does.
bool passesOnAnother(TypeRef type) {
  const Instance* stored = type->is(TypeKind::Iterator) ? type->as<Instance*>() : nullptr;
  llvm::ArrayRef<TypeRef> closureAndArguments = stored ? stored->parameters : type->parts;
  return closureAndArguments.front()->definition()->module->isLibrary &&
         llvm::any_of(closureAndArguments.drop_front(), [](TypeRef argument) {
           return argument->holds(TypeKind::Generator) || argument->holds(TypeKind::Iterator);
         });
}

/// Whether Python has a generator or another iterator of its own where nz runs this one.
bool isGeneratorInPython(const Definition& definition) {
  bool onlyResumes = definition.methodOf && definition.methodOf->role.is(Hook::Iterator);
  return !onlyResumes && definition.syntax.body().value != ast::fillingMark;
}

} // namespace

/// `onResult`, if there is one, takes what the generator returns.
void Lowering::runGeneratorBody(Context& home, llvm::ArrayRef<Value> closureAndArguments, Consumer onYield,
                                Consumer onResult, Cell* inbox) {
  const Definition& definition = *closureAndArguments.front().type->definition();
  flow().withJoin(&definition, [&](Join& finished) {
    enterFunction({.home = &home,
                   .module = definition.module,
                   .onReturn = &finished,
                   .onYield = onYield,
                   .onResult = onResult,
                   .inbox = inbox},
                  closureAndArguments, [&] {
                    auto run = [&] {
                      // Only `throw` leaves a message for a generator that has not started.
                      receive(inbox, Hook::Receive);
                      lowerSuite(definition.syntax.body());
                    };
                    isGeneratorInPython(definition) ? exceptions.guardGenerator(run) : run();
                    if (onResult && flow().isReachable())
                      onResult(none());
                  });
  });
}

/// Gives `reader` of the message that is waiting, or `None`.
Value Lowering::receive(Cell* inbox, Hook reader) {
  if (!inbox || !flow().isReachable())
    return none();
  auto read = [&] {
    unbindCell(*inbox);
    return library.call(reader, {loadCell(*inbox)});
  };
  return choose(isBound(*inbox), read, [&] { return none(); });
}

/// For a cell that a stored generator has only if something needs it.
Cell& Lowering::require(std::optional<Cell>& cell) {
  types.changed |= !cell;
  return cell ? *cell : cell.emplace();
}

void Lowering::inlineGenerator(const Value& generator, Consumer body, Consumer onResult, Cell* inbox) {
  // Past this depth a generator is taken to be recursive.
  constexpr unsigned deepestInlining = 6;
  // Nested loops over generators with several `yield`s multiply their code. A stored generator needs one body.
  constexpr int mostExtraBodies = 32;
  const Node *loopNode = at.spot.node, *loopUserNode = at.userNode;
  const Definition* definition = generator.type->definition();
  unsigned depth = 0;
  for (Frame* outer = &frame(); outer; outer = outer->caller)
    if (outer->definition == definition)
      depth += definition->module->isLibrary ? 1 : deepestInlining;
  int& extraBodies = at.active->extraBodies[{loopUserNode, loopNode, definition}];
  if (depth >= deepestInlining || extraBodies > mostExtraBodies) {
    if (!onResult && !inbox)
      return iterate(settle(generator), body);
    Value result = delegateTo(settle(generator), body, bool(onResult), inbox);
    return onResult ? onResult(result) : void();
  }

  --extraBodies;
  Frame* consumer = &frame();
  Guard* loopGuard = at.active->guard;
  ir::Place loopPlace = code().place;
  auto runBody = [&](const Value& item) {
    // Each `yield` has its own copy of the body, which is lowered as where the loop stands.
    llvm::SaveAndRestore inCopy(at.spot, Spot{&at.spot.child(nullptr), loopNode});
    llvm::SaveAndRestore inFrame(at.active->frame, consumer);
    llvm::SaveAndRestore guarded(at.active->guard, loopGuard);
    llvm::SaveAndRestore atLoop(at.userNode, loopUserNode);
    llvm::SaveAndRestore atPlace(code().place, loopPlace);
    ++extraBodies;
    body(item);
  };
  runGeneratorBody(at.spot.child(definition), generator.parts(), runBody, onResult, inbox);
}

Value Lowering::lowerYield(const Node& node) {
  Consumer yield = frame().onYield;
  assert(yield && "the rules of the syntax keep `yield` inside functions");
  const Node& operand = ast::Wrapper(node).value();
  if (!frame().definition->syntax.isComprehension() && !inLibrary() && exceptions.awaitsClosing())
    error("nz cannot compile a `yield` under `finally`, `with`, or an `except` that takes every exception",
          "CPython runs those when it frees the generator; write `except Exception`, or move the `yield`");
  Value value = operand ? evaluate(operand) : none();
  if (node.is(Kind::YieldFrom) && !inLibrary())
    return delegateTo(value, yield, &node != discarded, frame().inbox);
  if (node.is(Kind::YieldFrom))
    iterate(value, yield);
  else if (flow().isReachable())
    yield(inLibrary() ? value : settle(value));
  return receive(frame().inbox, Hook::Receive);
}

/// `yield from`. If the result is wanted, gives what the generator returns. A generator of the user's reads the inbox.
Value Lowering::delegateTo(const Value& anyIterable, Consumer yield, bool wantsResult, Cell* inbox) {
  auto yieldUnheard = [&](const Value& item) {
    yield(item);
    receive(inbox, Hook::ReceiveNothing);
  };
  return dispatch(anyIterable, [&](const Value& iterable) {
    if (iterable.is(TypeKind::Tuple) || extendsTuple(iterable.type))
      return iterate(iterable, yieldUnheard), none();
    if (!iterable.is(TypeKind::Generator) && !iterable.is(TypeKind::Iterator))
      return delegateTo(callIter(iterable), yield, wantsResult, inbox);
    if (wantsResult && passesOnAnother(iterable.type))
      return error("nz does not pass a generator's result through `map` and its kind", "write a generator of your own");
    if (inbox && definitionOf(iterable.type).role.is(Hook::ItemsOfIterator) &&
        takesMessages(iterable.type->parts.back()))
      return error("nz passes `send`, `throw` and `close` on only to a generator",
                   "call the object's methods yourself");
    if (inbox && definitionOf(iterable.type).module->isLibrary)
      return delegateTo(iterable, yieldUnheard, wantsResult, nullptr);
    if (iterable.is(TypeKind::Iterator))
      return delegateToStored(iterable, yield, wantsResult, inbox);
    if (!wantsResult)
      return inlineGenerator(iterable, yield, {}, inbox), none();
    TypeRef& type = at.spot.type(iterable.type->definition());
    Row row;
    inlineGenerator(
        iterable, yield,
        [&](const Value& result) {
          Value kept = settle(result);
          row.set(code(), coerce(kept, types.widen(type, kept.type)));
        },
        inbox);
    return row.get(code(), types.widen(type, types.unknown));
  });
}

/// When CPython frees a generator, it closes the one that that is yielding from. nz does not know when that would be,
/// so nothing else may resume the inner one meanwhile.
Value Lowering::delegateToStored(const Value& iterator, Consumer yield, bool wantsResult, Cell* inbox) {
  Instance& inner = *iterator.type->as<Instance*>();
  if (!inner.definition->module->isLibrary)
    types.learn(inner.isDelegatedTo);
  auto passMessageOn = [&] {
    Value message = loadCell(*inbox);
    unbindCell(*inbox);
    unbindCell(require(inner.inbox));
    return writeCell(*inner.inbox, message), none();
  };
  flow().loopForever([&](Join& finished) {
    // One that has already finished returns nothing.
    if (wantsResult)
      writeCell(require(inner.returned), none());
    if (inbox)
      choose(isBound(*inbox), passMessageOn, [&] { return none(); });
    std::vector<Value> moreAndItem = resume(iterator).parts();
    flow().jumpIf(!moreAndItem.front().word(), finished);
    if (inner.isDelegatedTo)
      ir::toggleLock(code(), iterator.word(), heap.layoutOfFrames(inner));
    yield(moreAndItem.back());
    if (inner.isDelegatedTo)
      ir::toggleLock(code(), iterator.word(), heap.layoutOfFrames(inner));
  });
  return wantsResult ? loadCell(*inner.returned) : none();
}

Value Lowering::startIterator(const Value& generator) {
  std::vector<Value> arguments = generator.parts();
  Instance* instance = instanceFor(arguments);
  if (!instance)
    return unknown();
  noteCall(*instance);
  prepareFunction(*instance);
  std::vector<ir::Expr> words{ir::startState};
  for (const Value& argument : arguments)
    llvm::append_range(words, argument.words);
  return {types.make(TypeKind::Iterator, instance), {heap.newFrame(*instance, words)}};
}

Value Lowering::resume(const Value& iterator) {
  if (!iterator.is(TypeKind::Iterator))
    return typeError("`" + describe(iterator.type) + "` is not an iterator");
  Instance& instance = *iterator.type->as<Instance*>();
  exceptions.prepareCall(instance);
  prepareFunction(instance);
  noteCellsRead(instance);
  TypeRef type = types.make(TypeKind::Tuple, {}, {types.boolean, types.widen(instance.result, types.unknown)});
  ir::FrameLayout layout = heap.layoutOfFrames(instance);
  // CPython's `zip`, and what is built on one, go on after their end. Ours cannot, and must not seem to.
  // The same goes for all of CPython's own iterators after an exception.
  bool isBuiltin = instance.definition->module->isLibrary, mayGoOn = isBuiltin && library.hasTrait(trait::dropsItems);
  if (mayGoOn || (isBuiltin && !instance.raised.empty()))
    code().trapIf(ir::isRetired(iterator.word(), layout),
                  "RuntimeError: nz cannot go on with a zip or map that has ended");
  if (mayGoOn)
    library.call(Hook::ForgetDrop, {});
  auto results = code().perform(ir::Op::Call, instance.function, iterator.words, type->words);
  exceptions.finishCall(instance, [&] { isBuiltin ? ir::retire(code(), iterator.word(), layout) : void(); });
  if (mayGoOn) {
    ir::Expr hasDropped = truth(library.call(Hook::WasDropped, {}));
    code().when(equal(ir::Expr(results[0]), 0) & hasDropped, [&] { ir::retire(code(), iterator.word(), layout); });
  }
  return {type, {results.begin(), results.end()}};
}

/// What an iterator of the library returns is `NotImplemented` if CPython's may pass on the result of another.
Value Lowering::resumeWith(const Value& iterator, const Value& message) {
  Instance& instance = *iterator.type->as<Instance*>();
  bool isBuiltin = instance.definition->module->isLibrary, hasMessage = !message.is(TypeKind::None);
  if (hasMessage && isBuiltin)
    return typeError("only a generator of your own takes `send`, `throw` and `close`");
  if (!isBuiltin)
    writeCell(require(instance.returned), none());
  if (hasMessage) {
    unbindCell(require(instance.inbox));
    writeCell(*instance.inbox, settle(message));
  }
  std::vector<Value> outcome = resume(iterator).parts();
  outcome.push_back(!isBuiltin                       ? loadCell(*instance.returned)
                    : passesOnAnother(iterator.type) ? Value{types.notImplemented}
                                                     : none());
  outcome.push_back(boolean(hasMessage ? isBound(*instance.inbox) : 0));
  if (hasMessage)
    unbindCell(*instance.inbox);
  return tuple(outcome);
}

} // namespace nzc::frontend
