#include "frontend/lower/lowering.h"

#include <llvm/Support/SaveAndRestore.h>

namespace nzc::frontend {
namespace {

bool isPattern(const Node& target) { return target.is(Kind::Tuple) || target.is(Kind::List); }

} // namespace

void Lowering::lowerAssign(const Node& node) {
  const Node& source = node.children.back();
  Value value = node.size() == 2 && isPattern(node[0]) ? evaluateForImmediateUse(source) : evaluate(source);
  // A generator among the values could otherwise run after some of the targets have changed.
  if (node.size() > 2 || (isPattern(node[0]) && value.is(TypeKind::Tuple)))
    value = settle(value);
  for (const Node& target : node.from(0).drop_back())
    assign(target, value);
}

void Lowering::lowerAugmentedAssign(const Node& node) {
  const Node& target = node[0];
  auto updated = [&](const Value& old) {
    return binary(llvm::StringRef(node[1].value).drop_back(), old, evaluate(node[2]), true);
  };
  if (target.is(Kind::Attribute)) {
    Value object = evaluate(target[0]);
    setAttribute(object, target[1].value, updated(getAttribute(object, target[1].value)));
  } else if (target.is(Kind::Subscript)) {
    Value container = evaluate(target[0]);
    auto [suffix, arguments] = lowerIndex(target[1]);
    arguments.push_back(updated(callMethod(container, "__get" + suffix, arguments)));
    callMethod(container, "__set" + suffix, std::move(arguments));
  } else {
    assign(target, updated(evaluate(target)));
  }
}

void Lowering::assign(const Node& target, const Value& value) {
  llvm::SaveAndRestore keepNode(here), keepUserNode(userNode);
  lookAt(target);
  if (target.is(Kind::Name))
    return writeName(target.value, value);
  if (target.is(Kind::Attribute))
    return setAttribute(evaluate(target[0]), target[1].value, value);
  if (target.is(Kind::Subscript)) {
    Value container = evaluate(target[0]);
    auto [suffix, arguments] = lowerIndex(target[1]);
    arguments.push_back(value);
    return void(callMethod(container, "__set" + suffix, std::move(arguments)));
  }
  if (!isPattern(target))
    return void(error("this cannot be assigned to", "to compare, write `==`"));
  auto star = llvm::find_if(target.children, [](const Node& part) { return part.is(Kind::Starred); });
  if (star != target.children.end())
    return assignStarred(target, star - target.children.begin(), value);
  for (auto [part, element] : llvm::zip(target.children, unpack(value, target.size())))
    assign(part, element);
}

void Lowering::assignStarred(const Node& target, size_t star, const Value& value) {
  int64_t after = target.size() - star - 1;
  Value all = construct(hookClass("list"), {{value}});
  Value middle = callMethod(all, "_middle", {integer(star), integer(after)});
  for (size_t index = 0; index < target.size(); ++index) {
    if (index == star)
      assign(target[index][0], middle);
    else
      assign(target[index], callMethod(all, "__getitem__", {integer(index < star ? index : index - target.size())}));
  }
}

std::vector<Value> Lowering::unpack(const Value& value, size_t count) {
  Value all = dispatch(value, [&](const Value& source) {
    if (source.is(TypeKind::Tuple)) {
      if (source.type->parts.size() == count)
        return source;
      return typeError(llvm::Twine(source.type->parts.size()) + " values cannot be unpacked into " +
                       llvm::Twine(count));
    }
    TypeRef& type = active->context->types[{here, &types.conflict}];
    types.widen(type, types.unknown);
    std::vector<std::vector<ir::Variable>> slots(count);
    for (auto& slot : slots)
      setWords(slot, coerce(unknown(), type));
    // Flags cost less than a counter: each says that its target is still to be filled.
    std::vector<ir::Variable> isEmpty;
    while (isEmpty.size() < count)
      isEmpty.push_back(code().let(1));
    iterate(source, [&](const Value& item) {
      Value kept = settle(item);
      kept = coerce(kept, types.widen(type, kept.type));
      code().block([&](ir::Label stored) {
        for (size_t index = 0; index < count; ++index)
          code().when(isEmpty[index], [&] {
            setWords(slots[index], kept);
            code().set(isEmpty[index], 0);
            code().leave(stored);
          });
        code().trap(ir::error::value);
      });
    });
    if (count)
      code().trapIf(isEmpty.back(), ir::error::value);
    std::vector<Value> elements;
    for (auto& slot : slots)
      elements.push_back(getWords(type, slot));
    return tuple(elements);
  });
  return all.is(TypeKind::Tuple) ? all.parts() : std::vector(count, unknown());
}

void Lowering::deleteTarget(const Node& target) {
  if (isPattern(target)) {
    for (const Node& part : target.children)
      deleteTarget(part);
  } else if (target.is(Kind::Subscript)) {
    Value container = evaluate(target[0]);
    auto [suffix, arguments] = lowerIndex(target[1]);
    callMethod(container, "__del" + suffix, std::move(arguments));
  } else if (target.is(Kind::Name)) {
    deleteName(target.value);
  } else {
    error("nz deletes only variables, items and slices", "assign `None`");
  }
}

} // namespace nzc::frontend
