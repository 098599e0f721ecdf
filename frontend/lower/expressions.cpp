#include "frontend/constants.h"
#include "frontend/lower/lowering.h"

#include <llvm/Support/SaveAndRestore.h>

#include <cmath>

namespace nzc::frontend {

Value Lowering::evaluate(const Node& node) {
  llvm::SaveAndRestore keepNode(here), keepUserNode(userNode);
  lookAt(node);
  return flow().isReachable ? lowerExpression(node) : unknown();
}

Value Lowering::lowerExpression(const Node& node) {
  if (std::optional<Constant> constant = foldInteger(node)) {
    unsigned bits = inLibrary() ? 64 : program.options.intBits;
    if (!constant->isTooLarge && constant->value.isSignedIntN(bits))
      return integer(constant->value.getSExtValue());
    if (!constant->isTooLarge && !program.options.checked && constant->value.isIntN(bits))
      return integer(constant->value.trunc(bits).getSExtValue());
    return error("this constant does not fit in " + llvm::Twine(bits) + " bits",
                 bits < 64 ? "compile with --int-bits=64"
                           : "--int-bits goes up to 64; for a bound, write `float(\"inf\")`");
  }
  if (std::optional<std::vector<Piece>> pieces = lowerPieces(node))
    return concatenate(*pieces);
  switch (node.kind) {
  case Kind::Name: return readName(node.value);
  case Kind::Number: return lowerNumber(node);
  case Kind::Constant:
    if (node.value == "...")
      return {types.make(TypeKind::Missing, node.value)};
    return node.value == "None" ? none() : boolean(node.value == "True");
  case Kind::String:
  case Kind::Bytes: return text(node.value, node.is(Kind::Bytes));
  case Kind::Tuple:
  case Kind::List:
  case Kind::Set:
  case Kind::Dict: return lowerDisplay(node);
  case Kind::Binary: return lowerBinary(node);
  case Kind::Unary: return lowerUnary(node);
  case Kind::Not: return boolean(compute(ir::Op::Eq, condition(node[0]), 0));
  case Kind::And:
  case Kind::Or: return lowerLogical(node);
  case Kind::Compare: return lowerComparisons(node, 1, evaluate(node[0]));
  case Kind::Conditional:
    return forEachTypeTested(node[1], [&] {
      return choose(
          condition(node[1]), [&] { return evaluate(node[0]); }, [&] { return evaluate(node[2]); });
    });
  case Kind::Lambda: return defineFunction(node);
  case Kind::Generator: {
    Value iterable = lowerIterable(node[1]);
    return call(evaluate(node[0]), {{iterable}});
  }
  case Kind::Call: return lowerCall(node);
  case Kind::Attribute:
    if (node[0].is(Kind::Call) && node[0][0].is(Kind::Name, "super") && !frame().home->scope->ownerOf("super"))
      return lowerSuperAttribute(node[0], node[1].value);
    return getAttribute(evaluate(node[0]), node[1].value);
  case Kind::Subscript: return lowerSubscript(node);
  case Kind::Walrus: {
    Value value = settle(evaluate(node[1]));
    writeName(node[0].value, value);
    return value;
  }
  case Kind::Yield:
  case Kind::YieldFrom: return lowerYield(node);
  case Kind::Unsupported: return refuse(node[0].value);
  default: return error("this cannot stand here");
  }
}

Value Lowering::lowerNumber(const Node& node) {
  if (std::optional<double> number = floatLiteral(node))
    return lowerFloat(*number);
  return llvm::StringRef(node.value).endswith_insensitive("j") ? refuse("complex") : error("this is not a number");
}

/// The library keeps a float as a signed mantissa of 53 bits and the power of two that it is multiplied by.
Value Lowering::lowerFloat(double number) {
  constexpr int mantissaBits = 53;
  if (std::isinf(number))
    return hook("_inf");
  traitsSeen.insert("wide");
  int exponent = 0;
  auto mantissa = int64_t(std::ldexp(std::frexp(number, &exponent), mantissaBits));
  return record(hookClass("float"), {integer(mantissa), integer(mantissa ? exponent - mantissaBits : 0)});
}

Value Lowering::lowerLogical(const Node& node) {
  Tested left = lowerAndTest(node[0]);
  auto first = [&] { return left.value; };
  auto second = [&] { return evaluate(node[1]); };
  return node.is(Kind::And) ? choose(left.truth, second, first) : choose(left.truth, first, second);
}

/// In `a or b or c` each operand is tested once, as its `__bool__` could tell.
Lowering::Tested Lowering::lowerAndTest(const Node& node) {
  if (!node.is(Kind::And) && !node.is(Kind::Or)) {
    Value value = evaluate(node);
    return {value, truth(value)};
  }
  llvm::SaveAndRestore keepNode(here), keepUserNode(userNode);
  lookAt(node);
  Tested left = lowerAndTest(node[0]);
  auto first = [&] { return tuple({left.value, boolean(node.is(Kind::Or))}); };
  auto second = [&] {
    Tested right = lowerAndTest(node[1]);
    return tuple({right.value, boolean(right.truth)});
  };
  Value pair = node.is(Kind::And) ? choose(left.truth, second, first) : choose(left.truth, first, second);
  return pair.isUnknown() ? Tested{pair, truth(pair)} : Tested{pair.part(0), pair.words.back()};
}

Value Lowering::lowerDisplay(const Node& node) {
  if (node.is(Kind::Set) || node.is(Kind::Dict)) {
    Value table = lowerTable(node, node.is(Kind::Set) ? "set" : "dict");
    // CPython makes a set of three literals or more by copying a constant, which shows in its order.
    if (node.is(Kind::Set) && node.size() > 2 && llvm::all_of(node.children, isLiteral))
      callMethod(table, "_reorder_as_copy_of_constant");
    return table;
  }
  Arguments elements = lowerElements(node.children);
  if (node.is(Kind::List))
    return elements.spread ? *elements.spread : newList(elements.positional);
  return elements.spread ? callHook("tuple", {*elements.spread}) : tuple(elements.positional);
}

Value Lowering::lowerTable(const Node& node, llvm::StringRef className) {
  Value table = construct(hookClass(className), {});
  for (const Node& entry : node.children) {
    if (entry.is(Kind::DoubleStarred))
      callMethod(table, "update", {callHook("_as_mapping", {evaluate(entry[0])})});
    else if (entry.is(Kind::Starred))
      callMethod(table, "update", {node.size() == 1 ? evaluateForImmediateUse(entry[0]) : evaluate(entry[0])});
    else if (entry.is(Kind::Pair))
      callMethod(table, "__setitem__", {evaluate(entry[0]), evaluate(entry[1])});
    else
      callMethod(table, "_add", {evaluate(entry)});
  }
  return table;
}

std::pair<std::string, std::vector<Value>> Lowering::lowerIndex(const Node& index) {
  if (!index.is(Kind::Slice))
    return {"item__", {evaluate(index)}};
  std::vector<Value> bounds;
  for (const Node& bound : index.children)
    bounds.push_back(bound ? evaluate(bound) : none());
  return {"slice__", bounds};
}

Value Lowering::lowerSubscript(const Node& node) {
  Value container = evaluate(node[0]);
  // `List[int]` and `Generic[T]` are only annotations.
  if (container.is(TypeKind::Class)) {
    const Class& generic = *container.type->as<const Class*>();
    bool isPlain =
        generic.members ? !(*generic.node)[2].size() : !generic.recordFields.empty() || generic.name == "int";
    return isPlain ? typeError("the class `" + generic.name + "` takes no subscript") : container;
  }
  auto [suffix, arguments] = lowerIndex(node[1]);
  return subscript(container, suffix, arguments);
}

Value Lowering::subscript(const Value& container, const std::string& suffix, const std::vector<Value>& arguments) {
  return dispatch(container, [&](const Value& alternative) {
    if (alternative.is(TypeKind::Tuple) && arguments.size() == 1)
      return tupleItem(alternative, arguments[0]);
    if (std::optional<Value> slice =
            alternative.is(TypeKind::Tuple) ? tupleSlice(alternative, arguments) : std::nullopt)
      return *slice;
    return callMethod(alternative, "__get" + suffix, arguments);
  });
}

Value Lowering::tupleItem(const Value& tuple, const Value& index) {
  std::vector<Value> elements = tuple.parts();
  std::optional<ir::Expr> word = asInteger(index);
  if (!word)
    return unknown();
  ir::Expr position = compute(ir::Op::Index, *word, elements.size(), ir::Safety::Checked);
  if (elements.empty())
    return unknown();
  std::vector<ir::Expr> conditions;
  for (size_t candidate = 0; candidate + 1 < elements.size(); ++candidate)
    conditions.push_back(position.isConstant() ? ir::Expr(position.is(candidate)) : equal(position, candidate));
  return select(conditions, [&](size_t chosen) { return elements[chosen]; });
}

std::optional<Value> Lowering::tupleSlice(const Value& source, llvm::ArrayRef<Value> bounds) {
  if (llvm::any_of(bounds, [](const Value& bound) { return !bound.is(TypeKind::None) && !bound.constant(); }))
    return {};
  int64_t size = source.type->parts.size(),
          step = std::clamp<int64_t>(bounds[2].constant().value_or(1), -size - 1, size + 1);
  if (!step)
    return {};
  int64_t lowest = step < 0 ? -1 : 0, highest = lowest + size;
  auto resolve = [&](const Value& bound, int64_t otherwise) {
    std::optional<int64_t> given = bound.constant();
    return given ? std::clamp(*given < 0 ? *given + size : *given, lowest, highest) : otherwise;
  };
  int64_t stop = resolve(bounds[1], step < 0 ? lowest : highest);
  std::vector<Value> elements;
  for (int64_t index = resolve(bounds[0], step < 0 ? highest : lowest); step < 0 ? index > stop : index < stop;
       index += step)
    elements.push_back(source.part(index));
  return tuple(elements);
}

} // namespace nzc::frontend
