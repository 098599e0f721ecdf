#include "frontend/lower/walk/lowering.h"

namespace nzc::frontend {
namespace {

bool isPattern(const Node& target) { return target.is(Kind::Tuple) || target.is(Kind::List); }

} // namespace

void Lowering::lowerAssign(ast::Assign assignment) {
  bool hasOneTarget = assignment.targets().size() == 1, unpacks = isPattern(assignment.targets().front());
  bool namesEach =
      llvm::none_of(assignment.targets().front().children, [](const Node& part) { return part.is(Kind::Starred); });
  Value value = hasOneTarget && unpacks ? inputFusion.evaluateForImmediateUse(assignment.value(), namesEach)
                                        : evaluate(assignment.value());
  // A generator among the values could otherwise run twice, or after some of the targets have changed.
  if (!hasOneTarget || (unpacks && value.is(TypeKind::Tuple)))
    value = settle(value);
  for (const Node& target : assignment.targets())
    assign(target, value);
}

void Lowering::lowerAugmentedAssign(ast::AugmentedAssign assignment) {
  const Node& target = assignment.target();
  auto updated = [&](const Value& old) {
    return operate(assignment.symbol(), old, evaluate(assignment.value()), true);
  };
  if (auto attribute = ast::match<ast::Attribute>(target)) {
    Value object = evaluate(attribute->object());
    setAttribute(object, attribute->name(), updated(getAttribute(object, attribute->name())));
  } else if (auto subscript = ast::match<ast::Subscript>(target)) {
    Value container = evaluate(subscript->object());
    Index index = lowerIndex(subscript->index());
    for (Value& value : index.values)
      value = settle(value);
    setItem(container, index, updated(getItem(container, index)));
  } else {
    assign(target, updated(evaluate(target)));
  }
}

void Lowering::assign(const Node& target, const Value& value) {
  LookingAt looking(at, target);
  if (target.is(Kind::Name) || isPattern(target))
    tracer.reach(target);
  if (target.is(Kind::Name))
    return writeName(target.value, value);
  if (auto attribute = ast::match<ast::Attribute>(target))
    return setAttribute(evaluate(attribute->object()), attribute->name(), value);
  if (auto subscript = ast::match<ast::Subscript>(target)) {
    Value container = evaluate(subscript->object());
    return setItem(container, lowerIndex(subscript->index()), value);
  }
  ast::Display pattern(target);
  if (pattern.hasStar())
    return assignStarred(pattern.elements(), value);
  for (auto [part, element] : llvm::zip(pattern.elements(), unpack(value, pattern.elements().size(), true)))
    assign(part, element);
}

void Lowering::assignStarred(ast::Nodes targets, const Value& value) {
  auto count = int64_t(targets.size());
  int64_t star = llvm::find_if(targets, [](const Node& part) { return part.is(Kind::Starred); }) - targets.begin();
  Value all = library.call(Hook::List, {beginIteration(value)});
  if (savesHeap())
    return assignEndsAndRest(targets, star, all);
  Value middle = callMethod(all, member::middle, {integer(star), integer(count - star - 1)});
  for (int64_t index = 0; index < count; ++index) {
    if (index == star)
      assign(ast::Wrapper(targets[index]).value(), middle);
    else
      assign(targets[index], getItem(all, {{integer(index < star ? index : index - count)}}));
  }
}

std::vector<Value> Lowering::unpack(const Value& anyIterable, size_t count, bool isAssignment) {
  Value all = dispatch(anyIterable, [&](const Value& iterable) {
    if (extendsTuple(iterable.type))
      return tuple(unpack(builtinPartFor(iterable, "__iter__"), count, isAssignment));
    if (!iterable.is(TypeKind::Tuple))
      return takeExactly(iterable, count, isAssignment);
    size_t size = iterable.type->parts.size();
    if (size != count && isAssignment && exceptions.awaits(Hook::ValueError))
      return takeExactly(iterable, count, true);
    return size == count ? iterable
                         : typeError(llvm::Twine(size) + " values cannot be unpacked into " + llvm::Twine(count));
  });
  return all.is(TypeKind::Tuple) ? all.parts() : std::vector(count, unknown());
}

/// Gives a tuple of the items, and fails if there are more or fewer. Only in an assignment is that Python's
/// `ValueError`.
Value Lowering::takeExactly(const Value& iterable, size_t count, bool isAssignment) {
  static const char variant = 0;
  auto raiseIf = [&](const ir::Expr& isWrong, const llvm::Twine& problem, const llvm::Twine& found) {
    auto message = [&] {
      return heap.text((problem + " values to unpack (expected " + llvm::Twine(count) + found + ")").str());
    };
    if (isAssignment)
      exceptions.raiseIf(
          Hook::ValueError, [&] { return isWrong; }, inLibrary() ? Producer() : Producer(message));
  };
  TypeRef& type = at.spot.type(&variant);
  types.widen(type, types.unknown);
  std::vector<Row> rows(count);
  for (Row& row : rows)
    row.set(code(), coerce(unknown(), type));
  // Flags cost less than a counter: each says that its row is still to be filled.
  std::vector<ir::Variable> isEmpty;
  while (isEmpty.size() < count)
    isEmpty.push_back(code().let(1));
  iterate(iterable, [&](const Value& item) {
    Value kept = settle(item);
    kept = coerce(kept, types.widen(type, kept.type));
    raiseIf(count ? !isEmpty.back() : 1, "too many", "");
    code().block([&](ir::Label stored) {
      for (size_t index = 0; index < count; ++index)
        code().when(isEmpty[index], [&] {
          rows[index].set(code(), kept);
          code().set(isEmpty[index], 0);
          code().leave(stored);
        });
      code().trap(ir::error::value);
    });
  });
  for (size_t index = 0; index < count; ++index)
    raiseIf(isEmpty[index], "not enough", ", got " + llvm::Twine(index));
  if (count)
    code().trapIf(isEmpty.back(), ir::error::value);
  std::vector<Value> elements;
  elements.reserve(count);
  for (Row& row : rows)
    elements.push_back(row.get(code(), type));
  return tuple(elements);
}

void Lowering::deleteTarget(const Node& target) {
  if (isPattern(target)) {
    for (const Node& part : ast::Display(target).elements())
      deleteTarget(part);
  } else if (auto subscript = ast::match<ast::Subscript>(target)) {
    Value container = evaluate(subscript->object());
    callItemMethod(container, "del", lowerIndex(subscript->index()));
  } else if (auto attribute = ast::match<ast::Attribute>(target)) {
    deleteAttribute(evaluate(attribute->object()), attribute->name());
  } else if (flow().isReachable()) {
    deleteName(target.value);
  }
}

} // namespace nzc::frontend
