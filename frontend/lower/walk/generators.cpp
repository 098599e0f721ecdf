// A generator that is used where it is made is inlined, with the loop's body in place of its `yield`, so
// `sum(map(f, xs))` is one plain loop. One that is stored gets a frame on the heap and is resumed.
#include "frontend/lower/walk/lowering.h"
#include "ir/resumable.h"

namespace nzc::frontend {
namespace {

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
                                Consumer onResult) {
  const Definition& definition = *closureAndArguments.front().type->definition();
  flow().withJoin(&definition, [&](Join& finished) {
    enterFunction(
        {.home = &home, .module = definition.module, .onReturn = &finished, .onYield = onYield, .onResult = onResult},
        closureAndArguments, [&] {
          auto run = [&] { lowerSuite(definition.syntax.body()); };
          isGeneratorInPython(definition) ? exceptions.guardGenerator(run) : run();
          if (onResult && flow().isReachable())
            onResult(none());
        });
  });
}

void Lowering::inlineGenerator(const Value& generator, Consumer body, Consumer onResult) {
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
  if (depth >= deepestInlining || extraBodies > mostExtraBodies)
    return onResult ? onResult(delegateTo(settle(generator), body, true)) : iterate(settle(generator), body);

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
  runGeneratorBody(at.spot.child(definition), generator.parts(), runBody, onResult);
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
    return delegateTo(value, yield, &node != discarded);
  if (node.is(Kind::YieldFrom))
    iterate(value, yield);
  else if (flow().isReachable())
    yield(inLibrary() ? value : settle(value));
  return none();
}

/// `yield from`. If the result is wanted, gives what the generator returns.
Value Lowering::delegateTo(const Value& anyIterable, Consumer yield, bool wantsResult) {
  return dispatch(anyIterable, [&](const Value& iterable) {
    if (iterable.is(TypeKind::Tuple) || extendsTuple(iterable.type))
      return iterate(iterable, yield), none();
    if (!iterable.is(TypeKind::Generator) && !iterable.is(TypeKind::Iterator))
      return delegateTo(callIter(iterable), yield, wantsResult);
    if (wantsResult && passesOnAnother(iterable.type))
      return error("nz does not pass a generator's result through `map` and its kind", "write a generator of your own");
    if (iterable.is(TypeKind::Iterator))
      return delegateToStored(iterable, yield, wantsResult);
    if (!wantsResult)
      return iterate(iterable, yield), none();
    TypeRef& type = at.spot.type(iterable.type->definition());
    Row row;
    inlineGenerator(iterable, yield, [&](const Value& result) {
      Value kept = settle(result);
      row.set(code(), coerce(kept, types.widen(type, kept.type)));
    });
    return row.get(code(), types.widen(type, types.unknown));
  });
}

/// When CPython frees a generator, it closes the one that that is yielding from. nz does not know when that would be,
/// so nothing else may resume the inner one meanwhile.
Value Lowering::delegateToStored(const Value& iterator, Consumer yield, bool wantsResult) {
  Instance& inner = *iterator.type->as<Instance*>();
  if (!inner.definition->module->isLibrary)
    types.learn(inner.isDelegatedTo);
  if (wantsResult && !inner.returned) {
    inner.returned.emplace();
    types.changed = true;
  }
  flow().loopForever([&](Join& finished) {
    // One that has already finished returns nothing.
    if (wantsResult)
      writeCell(*inner.returned, none());
    std::vector<Value> moreAndItem = resume(iterator).parts();
    flow().jumpIf(!moreAndItem.front().word(), finished);
    if (inner.isDelegatedTo)
      ir::toggleLock(code(), iterator.word());
    yield(moreAndItem.back());
    if (inner.isDelegatedTo)
      ir::toggleLock(code(), iterator.word());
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
  ir::Expr address = heap.allocate(instance->frameWords, true);
  code().store(address, ir::startState, ir::anyRegion);
  int64_t offset = 0;
  for (const Value& argument : arguments)
    for (const ir::Expr& word : argument.words)
      code().store(address + ++offset, word, ir::anyRegion);
  return {types.make(TypeKind::Iterator, instance), {address}};
}

Value Lowering::resume(const Value& iterator) {
  if (!iterator.is(TypeKind::Iterator))
    return typeError("`" + describe(iterator.type) + "` is not an iterator");
  Instance& instance = *iterator.type->as<Instance*>();
  exceptions.prepareCall(instance);
  prepareFunction(instance);
  noteCellsRead(instance);
  TypeRef type = types.make(TypeKind::Tuple, {}, {types.boolean, types.widen(instance.result, types.unknown)});
  // CPython's `zip`, and what is built on one, go on after their end. Ours cannot, and must not seem to.
  // The same goes for all of CPython's own iterators after an exception.
  bool isBuiltin = instance.definition->module->isLibrary, mayGoOn = isBuiltin && library.hasTrait(trait::dropsItems);
  if (mayGoOn || (isBuiltin && !instance.raised.empty()))
    code().trapIf(ir::isRetired(iterator.word()), "RuntimeError: nz cannot go on with a zip or map that has ended");
  if (mayGoOn)
    library.call(Hook::ForgetDrop, {});
  auto results = code().perform(ir::Op::Call, instance.function, iterator.words, type->words);
  exceptions.finishCall(instance, [&] { isBuiltin ? ir::retire(code(), iterator.word()) : void(); });
  if (mayGoOn) {
    ir::Expr hasDropped = truth(library.call(Hook::WasDropped, {}));
    code().when(equal(ir::Expr(results[0]), 0) & hasDropped, [&] { ir::retire(code(), iterator.word()); });
  }
  return {type, {results.begin(), results.end()}};
}

} // namespace nzc::frontend
