// Items and slices. Those of a tuple whose length is known are picked here; any other is a method.
#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {

Lowering::Index Lowering::lowerIndex(const Node& index) {
  auto slice = ast::match<ast::Slice>(index);
  if (!slice)
    return {{evaluate(index)}};
  Index bounds;
  for (const Node& bound : slice->bounds())
    bounds.values.push_back(bound ? evaluate(bound) : none());
  return bounds;
}

Value Lowering::lowerSubscript(ast::Subscript subscript) {
  Value container = evaluate(subscript.object());
  const Class* generic = container.type->namedClass();
  if (!generic) {
    Value result = getItem(container, lowerIndex(subscript.index()));
    if (subscript.index().is(Kind::Slice))
      discardIfNew(subscript.object(), container);
    return result;
  }
  // `list[int]` and `Generic[T]` are only annotations.
  bool isPlain = generic->isUsers() ? ast::Class(*generic->node).bases().empty()
                                    : !generic->recordFields.empty() || generic->role.is(Hook::Int);
  return isPlain ? typeError("the class `" + generic->name + "` takes no subscript") : container;
}

Value Lowering::getItem(const Value& anyContainer, const Index& index) {
  return dispatch(anyContainer, [&](const Value& container) {
    if (container.is(TypeKind::Tuple) && !index.isSlice() && index.values.front().type->isOf(Hook::Slice))
      return getItem(container, {index.values.front().parts()});
    if (extendsTuple(container.type))
      return getItem(builtinPartFor(container, "__getitem__"), index);
    if (container.is(TypeKind::Tuple) && !index.isSlice())
      return tupleItem(container, index.values.front());
    if (std::optional<Value> part = container.is(TypeKind::Tuple) ? tupleSlice(container, index.values) : std::nullopt)
      return *part;
    return callItemMethod(container, "get", index);
  });
}

void Lowering::setItem(const Value& container, Index index, const Value& value) {
  callItemMethod(container, "set", std::move(index), value);
}

/// The user's methods take a `slice`, and the library's take its three bounds.
Value Lowering::callItemMethod(const Value& anyContainer, llvm::StringRef verb, Index index,
                               llvm::ArrayRef<Value> stored) {
  return dispatch(anyContainer, [&](const Value& container) {
    Index given = index;
    bool isOwnMethod = library.classOf(container.type).overrides(("__" + verb + "item__").str());
    if (isOwnMethod && given.isSlice())
      given.values = {library.call(Hook::Slice, given.values)};
    else if (!isOwnMethod && !given.isSlice() && given.values.front().type->isOf(Hook::Slice))
      given.values = given.values.front().parts();
    std::string method = given.method(verb);
    llvm::append_range(given.values, stored);
    return callMethod(container, method, std::move(given.values));
  });
}

Value Lowering::tupleItem(const Value& tuple, const Value& index) {
  std::vector<Value> elements = tuple.parts();
  auto size = int64_t(elements.size());
  if (!inLibrary() && exceptions.awaits(Hook::TypeError) && surelyLacks(index, "__index__"))
    return exceptions.mistake("an integer is needed here");
  std::optional<ir::Expr> word = asInteger(index);
  if (!word)
    return unknown();
  if (!inLibrary())
    exceptions.raiseIf(
        Hook::IndexError,
        [&] { return compute(ir::Op::Or, compute(ir::Op::Lt, *word, -size), compute(ir::Op::Lt, size - 1, *word)); },
        [&] { return heap.text("tuple index out of range"); });
  ir::Expr position = compute(ir::Op::Index, *word, size, ir::Safety::Checked);
  if (elements.empty())
    return unknown();
  std::vector<ir::Expr> conditions;
  for (int64_t candidate = 0; candidate + 1 < size; ++candidate)
    conditions.push_back(position.isConstant() ? ir::Expr(position.is(candidate)) : equal(position, candidate));
  return flow().select(conditions, [&](size_t chosen) { return elements[chosen]; });
}

/// Nothing unless the bounds are constants.
std::optional<Value> Lowering::tupleSlice(const Value& source, llvm::ArrayRef<Value> bounds) {
  assert(bounds.size() == 3);
  const Value &startBound = bounds[0], &stopBound = bounds[1], &stepBound = bounds[2];
  if (llvm::any_of(bounds, [](const Value& bound) { return !bound.is(TypeKind::None) && !bound.constant(); }))
    return {};
  auto size = int64_t(source.type->parts.size());
  int64_t step = std::clamp(stepBound.constant().value_or(1), -size - 1, size + 1);
  if (!step)
    return {};
  int64_t lowest = step < 0 ? -1 : 0, highest = lowest + size;
  auto resolve = [&](const Value& bound, int64_t otherwise) {
    std::optional<int64_t> given = bound.constant();
    return given ? std::clamp(*given < 0 ? *given + size : *given, lowest, highest) : otherwise;
  };
  int64_t stop = resolve(stopBound, step < 0 ? lowest : highest);
  std::vector<Value> elements;
  for (int64_t index = resolve(startBound, step < 0 ? highest : lowest); step < 0 ? index > stop : index < stop;
       index += step)
    elements.push_back(source.part(index));
  return tuple(elements);
}

} // namespace nzc::frontend
