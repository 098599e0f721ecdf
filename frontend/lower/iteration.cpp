// Loops over values. A generator that is used where it is made is inlined, with the loop's body in place of its
// `yield`, so `sum(map(f, xs))` is one plain loop. One that is stored gets a frame on the heap and is resumed.
#include "frontend/constants.h"
#include "frontend/lower/lowering.h"
#include "ir/resumable.h"

#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {

Value Lowering::lowerIterable(const Node& node) {
  if (node.is(Kind::Set) && llvm::all_of(node.children, isLiteral)) {
    llvm::SaveAndRestore atDisplay(here, &node);
    Value constant = lowerTable(node, "frozenset");
    callMethod(constant, "_reorder_as_constant");
    return constant;
  }
  bool isPlainList = node.is(Kind::List) && node.size() &&
                     llvm::none_of(node.children, [](const Node& element) { return element.is(Kind::Starred); });
  return isPlainList && takesShortcuts() ? tuple(lowerElements(node.children).positional) : evaluate(node);
}

/// Gives a generator or an iterator.
Value Lowering::callIter(const Value& iterable) {
  if (!hasMember(iterable, "__iter__"))
    return typeError("`" + describe(iterable.type) + "` is not iterable");
  Value result = callMethod(iterable, "__iter__");
  if (!classOf(iterable.type)->members)
    return result;
  return dispatch(result, [&](const Value& iterator) {
    if (iterator.is(TypeKind::Generator) || iterator.is(TypeKind::Iterator))
      return iterator;
    return hasMember(iterator, "__next__")
               ? error("nz cannot compile a class with `__next__`", "write `__iter__` with `yield`")
               : typeError("`__iter__` must return an iterator", "return `iter(...)`");
  });
}

/// Does now what CPython's `iter` does at once, for a loop that may start later. Where `__iter__` is a generator that
/// is nothing, and the value stays as it is.
Value Lowering::beginIteration(const Value& anyIterable) {
  auto waits = [&](TypeRef type) {
    const Class& owner = *classOf(type);
    std::optional<Value> method = owner.members ? std::nullopt : findLibraryMember(owner, "__iter__");
    return type->is(TypeKind::Tuple) || (method && method->type->as<const Definition*>()->scope().isGenerator);
  };
  if (llvm::all_of(alternatives(anyIterable.type), waits))
    return anyIterable;
  return dispatch(anyIterable,
                  [&](const Value& iterable) { return waits(iterable.type) ? iterable : callIter(iterable); });
}

void Lowering::iterate(const Value& iterable, Consumer body) {
  if (iterable.isUnknown())
    return loopForever([&](Join& done) {
      jumpIf(truth(iterable), done);
      body(iterable);
    });
  dispatch(iterable, [&](const Value& source) {
    if (source.is(TypeKind::Tuple))
      iterateTuple(source, body);
    else if (source.is(TypeKind::Generator))
      inlineGenerator(source, body);
    else
      iterate(callIter(source), body);
    return none();
  });
}

void Lowering::iterateTuple(const Value& tuple, Consumer body) {
  constexpr size_t longestUnrolled = 6;
  std::vector<Value> elements = tuple.parts();
  bool isUniform =
      llvm::all_of(elements, [&](const Value& element) { return sameShape(element.type, elements[0].type); });
  if (isUniform && elements.size() > (inLibrary() ? longestUnrolled : 1) && !tuple.type->holds(TypeKind::Generator)) {
    ir::Variable index = code().let(0);
    return loopForever([&](Join& done) {
      jumpIf(!less(index, elements.size()), done);
      Value item = tupleItem(tuple, integer(code().let(index)));
      code().set(index, index + 1);
      body(item);
    });
  }
  Context* round = active->context;
  for (const Value& element : elements) {
    round = &round->child(here, &types.none);
    llvm::SaveAndRestore inRound(active->context, round);
    if (flow().isReachable)
      body(element);
  }
}

void Lowering::inlineGenerator(const Value& generator, Consumer body, Consumer onResult) {
  // Past this depth a generator is taken to be recursive.
  constexpr unsigned deepestInlining = 6;
  const Definition* definition = generator.type->as<const Definition*>();
  unsigned depth = 0;
  for (Frame* outer = active->frame; outer; outer = outer->caller)
    depth += outer->definition != definition ? 0 : definition->module->isLibrary ? 1 : deepestInlining;
  if (depth >= deepestInlining)
    return onResult ? onResult(delegateTo(settle(generator), body)) : iterate(settle(generator), body);

  Frame* consumer = active->frame;
  const Node *loopNode = here, *loopUserNode = userNode;
  ir::Place loopPlace = code().place;
  auto runBody = [&](const Value& item) {
    llvm::SaveAndRestore inContext(active->context, &active->context->child(here, nullptr));
    llvm::SaveAndRestore inFrame(active->frame, consumer);
    llvm::SaveAndRestore atLoop(here, loopNode), atUserLoop(userNode, loopUserNode);
    llvm::SaveAndRestore atPlace(code().place, loopPlace);
    body(item);
  };
  Context& home = active->context->child(here, definition);
  withJoin(definition, [&](Join& finished) {
    enterFunction(
        home, generator.parts(),
        {.home = &home, .module = definition->module, .onReturn = &finished, .onYield = runBody, .onResult = onResult},
        [&] {
          lowerSuite(bodyOf(*definition->node));
          if (onResult && flow().isReachable)
            onResult(none());
        });
  });
}

Value Lowering::lowerYield(const Node& node) {
  Consumer yield = frame().onYield;
  if (!yield)
    return error("`yield` is outside a function");
  Value value = node[0] ? evaluate(node[0]) : none();
  if (node.is(Kind::YieldFrom) && &node != discarded)
    return delegateTo(value, yield);
  if (node.is(Kind::YieldFrom))
    iterate(value, yield);
  else if (flow().isReachable)
    yield(inLibrary() ? value : settle(value));
  return none();
}

/// `yield from`, with the value that the generator returns.
Value Lowering::delegateTo(const Value& anyIterable, Consumer yield) {
  return dispatch(anyIterable, [&](const Value& iterable) {
    if (iterable.is(TypeKind::Tuple))
      return iterate(iterable, yield), none();
    if (iterable.is(TypeKind::Generator)) {
      TypeRef& type = active->context->types[{here, iterable.type->as<const Definition*>()}];
      std::vector<ir::Variable> words;
      inlineGenerator(iterable, yield, [&](const Value& result) {
        Value kept = settle(result);
        setWords(words, coerce(kept, types.widen(type, kept.type)));
      });
      return getWords(types.widen(type, types.unknown), words);
    }
    if (!iterable.is(TypeKind::Iterator))
      return delegateTo(callIter(iterable), yield);
    std::optional<Cell>& returned = iterable.type->as<Instance*>()->returned;
    types.changed |= !returned;
    Cell& result = returned ? *returned : returned.emplace();
    loopForever([&](Join& finished) {
      writeCell(result, none());
      Value step = resume(iterable);
      jumpIf(!step.words[0], finished);
      yield(step.part(1));
    });
    return loadCell(result);
  });
}

Value Lowering::startIterator(const Value& generator) {
  std::vector<Value> arguments = generator.parts();
  Instance* instance = instanceFor(arguments);
  if (!instance)
    return unknown();
  noteCall(*instance);
  prepareFunction(*instance);
  ir::Expr address = allocate(instance->frameWords, true);
  code().store(address, ir::startState, ir::anyRegion);
  int64_t offset = 0;
  for (const Value& argument : arguments)
    for (const ir::Expr& word : argument.words)
      code().store(address + ++offset, word, ir::anyRegion);
  return {types.make(TypeKind::Iterator, instance), {address}};
}

/// Gives whether there was another item, and the item.
Value Lowering::resume(const Value& iterator) {
  Instance& instance = *iterator.type->as<Instance*>();
  prepareFunction(instance);
  noteCellsRead(instance);
  TypeRef type = types.make(TypeKind::Tuple, {}, {types.boolean, types.widen(instance.result, types.unknown)});
  auto results = code().perform(ir::Op::Call, instance.function, iterator.words, type->words);
  return {type, {results.begin(), results.end()}};
}

} // namespace nzc::frontend
