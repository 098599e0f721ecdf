// Loops over values. In the end each is a loop over a tuple or over a generator.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {

/// Evaluates what a `for` loops over.
Value Lowering::lowerIterable(const Node& node) {
  auto display = ast::match<ast::Display>(node);
  // CPython loops over such a set as a constant, which shows in its order.
  if (node.is(Kind::Set) && llvm::all_of(display->elements(), isLiteral)) {
    LookingAt looking(at, node);
    Value constant = lowerTable(*display, Hook::FrozenSet);
    callMethod(constant, member::reorderAsConstant, {});
    return constant;
  }
  bool needsNoList = node.is(Kind::List) && !display->elements().empty() && !display->hasStar() && takesShortcuts();
  return needsNoList ? tuple(lowerElements(display->elements()).positional) : evaluate(node);
}

/// Gives a generator or an iterator.
Value Lowering::callIter(const Value& iterable) {
  if (!hasMember(iterable, "__iter__")) {
    if (library.classOf(iterable.type).overrides("__getitem__"))
      return library.call(Hook::ItemsByIndex, {iterable});
    // The library may have taken a union apart some calls ago, and the user's own test keeps `None` from getting here.
    if (inLibrary() && iterable.is(TypeKind::None) && !exceptions.awaits(Hook::TypeError))
      return flow().trap("TypeError"), unknown();
    // Some of CPython's functions take an object with `__index__` for a number, where the library would loop over it.
    bool isSure = surelyLacks(iterable, "__iter__") && !library.classOf(iterable.type).overrides("__index__");
    std::string problem = "`" + describe(iterable.type) + "` is not iterable";
    return isSure ? exceptions.mistake(problem) : typeError(problem);
  }
  Value result = callMethod(iterable, "__iter__", {});
  if (!library.classOf(iterable.type).isUsers())
    return result;
  return dispatch(result, [&](const Value& iterator) {
    if (iterator.is(TypeKind::Generator) || iterator.is(TypeKind::Iterator))
      return iterator;
    if (hasMember(iterator, "__next__"))
      return library.call(Hook::ItemsOfIterator, {iterator});
    constexpr llvm::StringLiteral problem = "`__iter__` must return an iterator", advice = "return `iter(...)`";
    return surelyLacks(iterator, "__next__") ? exceptions.mistake(problem, advice) : typeError(problem, advice);
  });
}

/// Where `__iter__` is a generator, calling it does nothing yet, and the value stays as it is.
Value Lowering::beginIteration(const Value& anyIterable) {
  auto waits = [&](TypeRef type) {
    const Class& owner = library.classOf(type);
    std::optional<Value> method = owner.isUsers() ? std::nullopt : library.findMember(owner, "__iter__");
    return type->is(TypeKind::Tuple) || extendsTuple(type) ||
           (method && method->type->definition()->scope().isGenerator);
  };
  if (llvm::all_of(alternatives(anyIterable.type), waits))
    return anyIterable;
  return dispatch(anyIterable,
                  [&](const Value& iterable) { return waits(iterable.type) ? iterable : callIter(iterable); });
}

void Lowering::iterate(const Value& anyIterable, Consumer body) {
  // The body is lowered all the same, so that its errors show and its facts are found.
  if (anyIterable.isUnknown())
    return flow().loopForever([&](Join& done) {
      flow().jumpIf(truth(anyIterable), done);
      body(anyIterable);
    });
  dispatch(anyIterable, [&](const Value& iterable) {
    if (iterable.is(TypeKind::Tuple))
      iterateTuple(iterable, body);
    else if (extendsTuple(iterable.type))
      iterate(builtinPartFor(iterable, "__iter__"), body);
    else if (iterable.is(TypeKind::Generator))
      inlineGenerator(iterable, body);
    else
      iterate(callIter(iterable), body);
    return none();
  });
}

/// Elements of one shape share one copy of the body. Otherwise each gets its own.
void Lowering::iterateTuple(const Value& tuple, Consumer body) {
  constexpr size_t longestUnrolledInLibrary = 6;
  std::vector<Value> elements = tuple.parts();
  bool isUniform =
      llvm::all_of(elements, [&](const Value& element) { return sameShape(element.type, elements.front().type); });
  if (isUniform && elements.size() > (inLibrary() ? longestUnrolledInLibrary : 1) &&
      !tuple.type->holds(TypeKind::Generator)) {
    ir::Variable index = code().let(0);
    return flow().loopForever([&](Join& done) {
      flow().jumpIf(!less(index, int64_t(elements.size())), done);
      Value item = tupleItem(tuple, integer(code().let(index)));
      code().set(index, index + 1);
      body(item);
    });
  }
  static const char roundVariant = 0;
  llvm::SaveAndRestore keepContext(at.spot.context);
  for (const Value& element : elements) {
    at.spot.context = &at.spot.child(&roundVariant);
    if (flow().isReachable())
      body(element);
  }
}

} // namespace nzc::frontend
