// Operators: on integers they are IR, on anything else they are methods of the library or the user.
#include "frontend/constants.h"
#include "frontend/lower/lowering.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::frontend {
namespace {

using ir::Op;
using ir::Safety;

struct BinaryOperator {
  llvm::StringLiteral symbol, method;
  std::optional<Op> onIntegers;
};

constexpr BinaryOperator binaryOperators[] = {
    {"+", "add", Op::Add}, {"-", "sub", Op::Sub},     {"*", "mul", Op::Mul},     {"//", "floordiv", Op::Div},
    {"%", "mod", Op::Mod}, {"<<", "lshift", Op::Shl}, {">>", "rshift", Op::Shr}, {"&", "and", Op::And},
    {"|", "or", Op::Or},   {"^", "xor", Op::Xor},     {"/", "truediv", {}},      {"**", "pow", {}},
    {"@", "matmul", {}}};

struct Comparison {
  llvm::StringLiteral symbol, method, mirrored;
  Op op;
  bool swaps, negates;
};

constexpr Comparison comparisons[] = {
    {"==", "__eq__", "__eq__", Op::Eq, false, false}, {"!=", "__ne__", "__ne__", Op::Eq, false, true},
    {"<", "__lt__", "__gt__", Op::Lt, false, false},  {">", "__gt__", "__lt__", Op::Lt, true, false},
    {"<=", "__le__", "__ge__", Op::Lt, true, true},   {">=", "__ge__", "__le__", Op::Lt, false, true}};

template <class Table> const auto& rowFor(const Table& table, llvm::StringRef symbol) {
  return *llvm::find_if(table, [&](const auto& row) { return row.symbol == symbol; });
}

bool fits(const Value& value, IntFormat format) {
  if (value.is(TypeKind::Bool) || value.is(TypeKind::Sized))
    return value.is(TypeKind::Bool) || format.holds(value.type->as<IntFormat>());
  std::optional<int64_t> constant = value.constant();
  return constant && (format.isSigned ? llvm::isIntN(format.bits, *constant) : llvm::isUIntN(format.bits, *constant));
}

} // namespace

ir::Expr Lowering::compute(Op op, ir::Expr left, ir::Expr right, Safety safety) {
  if (left.isConstant() && right.isConstant())
    if (ir::Evaluation result = ir::evaluate(op, safety, module.wordBits, left.immediate, right.immediate);
        !result.error)
      return result.value;
  bool isNegation = op == Op::Eq && right.is(0);
  return code().share(isNegation ? !std::move(left) : ir::apply(op, std::move(left), std::move(right), safety));
}

ir::Expr Lowering::wrap(ir::Expr word, IntFormat format) {
  if (format.bits >= module.wordBits)
    return word;
  int64_t sign = int64_t(format.isSigned) << (format.bits - 1);
  ir::Expr low = compute(Op::And, std::move(word), llvm::maxUIntN(format.bits));
  return sign ? compute(Op::Sub, compute(Op::Xor, low, sign), sign) : low;
}

/// Floats and `u32` need words of 64 bits. The user's integers keep their own limits inside those.
ir::Expr Lowering::fitInt(ir::Expr word) {
  unsigned bits = program.options.intBits;
  if (bits == module.wordBits || (word.isConstant() && llvm::isIntN(bits, word.immediate)))
    return word;
  if (!program.options.checked)
    return wrap(std::move(word), {bits, true});
  code().trapIf(less(word, llvm::minIntN(bits)), ir::error::overflow);
  code().trapIf(less(llvm::maxIntN(bits), word), ir::error::overflow);
  return word;
}

Value Lowering::sized(IntFormat format, ir::Expr word) {
  if (!IntFormat{program.options.intBits, true}.holds(format))
    traitsSeen.insert("wide");
  return {types.make(TypeKind::Sized, format), {std::move(word)}};
}

/// Only the sized types mean something in an annotation.
Value Lowering::conform(const Value& value, const Node* annotation) {
  std::optional<IntFormat> format =
      annotation && annotation->is(Kind::Name) ? IntFormat::named(annotation->value) : std::nullopt;
  if (!format || value.isUnknown())
    return value;
  if (!fits(value, *format))
    return error("`" + describe(value.type) + "` does not fit in `" + format->name() + "`",
                 "narrow it with `" + format->name() + "(...)`");
  return sized(*format, value.words[0]);
}

Value Lowering::integerOperation(Op op, const Value& left, const Value& right) {
  auto formatOf = [](const Value& value) { return value.type->as<IntFormat>(); };
  bool isShift = op == Op::Shl || op == Op::Shr;
  TypeRef type = types.integer;
  if (left.is(TypeKind::Sized) && (isShift || fits(right, formatOf(left))))
    type = left.type;
  else if (right.is(TypeKind::Sized) && !isShift && fits(left, formatOf(right)))
    type = right.type;
  else if (left.is(TypeKind::Sized) && right.is(TypeKind::Sized))
    type = types.join(left.type, right.type);
  if (type->is(TypeKind::Sized))
    return sized(type->as<IntFormat>(),
                 wrap(compute(op, left.words[0], right.words[0], Safety::Wrapping), type->as<IntFormat>()));

  // The library's own bookkeeping is always checked, and may use the whole word.
  bool isUsers = !inLibrary() || frame().module->name == "_numbers";
  Safety safety = isUsers && !program.options.checked ? Safety::Wrapping : Safety::Checked;
  if (!isUsers && frame().module->scope().binds("_never_overflows"))
    safety = Safety::Proven;
  ir::Expr word = compute(op, left.words[0], right.words[0], safety);
  if (!ir::isFallible(op))
    return {left.is(TypeKind::Bool) && right.is(TypeKind::Bool) ? types.boolean : types.integer, {word}};
  return integer(isUsers && op != Op::Mod && op != Op::Shr ? fitInt(word) : word);
}

std::optional<Value> Lowering::tryOperator(const Value& receiver, const llvm::Twine& name, const Value& other) {
  std::optional<Value> method = findMethod(receiver, name.str());
  if (!method)
    return {};
  Value result = call(*method, {{other}});
  return result.is(TypeKind::NotImplemented) ? std::nullopt : std::optional(result);
}

Value Lowering::binary(llvm::StringRef symbol, const Value& anyLeft, const Value& anyRight, bool inPlace) {
  const BinaryOperator& row = rowFor(binaryOperators, symbol);
  return dispatch(anyLeft, [&](const Value& left) {
    return dispatch(anyRight, [&](const Value& right) {
      if (row.onIntegers && left.type->isInteger() && right.type->isInteger())
        return integerOperation(*row.onIntegers, left, right);
      if (symbol == "+" && left.is(TypeKind::Tuple) && right.is(TypeKind::Tuple)) {
        std::vector<Value> elements = left.parts();
        llvm::append_range(elements, right.parts());
        return tuple(elements);
      }
      std::optional<Value> result = inPlace ? tryOperator(left, "__i" + row.method + "__", right) : std::nullopt;
      if (result || (result = tryOperator(left, "__" + row.method + "__", right)) ||
          (result = tryOperator(right, "__r" + row.method + "__", left)))
        return *result;
      return typeError("`" + symbol + "` cannot take `" + describe(left.type) + "` and `" + describe(right.type) + "`",
                       symbol == "%" && describe(left.type) == "str" ? "the format must be a literal" : "");
    });
  });
}

Value Lowering::lowerBinary(const Node& node) {
  llvm::StringRef symbol = node[1].value;
  if (symbol == "*" && node[0].is(Kind::List) && node[0].size() == 1 && !node[0][0].is(Kind::Starred)) {
    Value item = evaluate(node[0][0]), count = evaluate(node[2]);
    if (usesDevice && count.constant().value_or(0) > 0)
      return filledList(item, *count.constant());
    Value list = newList({});
    callMethod(list, "_fill", {item, count});
    return list;
  }
  Value left = evaluate(node[0]);
  if (symbol == "**" && floatLiteral(node[2]) == 0.5)
    return callHook("_square_root", {left});
  Value right = evaluate(node[2]);
  if (symbol == "**" && left.type->isInteger() && right.constant() == 2)
    return binary("*", left, left);
  if (symbol == "**" && left.type->isInteger() && right.constant().value_or(0) < 0)
    left = callHook("float", {left});
  return binary(symbol, left, right);
}

Value Lowering::lowerUnary(const Node& node) {
  char symbol = node[0].value[0];
  return dispatch(evaluate(node[1]), [&](const Value& operand) {
    if (!operand.type->isInteger())
      return callMethod(operand, symbol == '-' ? "__neg__" : symbol == '+' ? "__pos__" : "__invert__");
    if (symbol == '~')
      return operand.is(TypeKind::Sized)
                 ? sized(operand.type->as<IntFormat>(),
                         wrap(compute(Op::Xor, operand.words[0], -1), operand.type->as<IntFormat>()))
                 : integer(compute(Op::Sub, -1, operand.words[0]));
    return integerOperation(symbol == '-' ? Op::Sub : Op::Add, integer(0), operand);
  });
}

Value Lowering::identical(const Value& anyLeft, const Value& anyRight) {
  return dispatch(anyLeft, [&](const Value& left) {
    return dispatch(anyRight, [&](const Value& right) {
      if (!types.canMerge(left.type, right.type))
        return boolean(0);
      if (left.is(TypeKind::Record) || left.is(TypeKind::Tuple) || right.is(TypeKind::Tuple))
        return error("`is` on `" + describe(left.type) + "` depends on the Python that runs it", "write `==`");
      return boolean(left.words.empty() ? 1 : compute(Op::Eq, left.words[0], right.words[0]));
    });
  });
}

Value Lowering::compare(llvm::StringRef symbol, const Value& anyLeft, const Value& anyRight) {
  const Comparison& row = rowFor(comparisons, symbol);
  return dispatch(anyLeft, [&](const Value& left) {
    return dispatch(anyRight, [&](const Value& right) {
      if (left.type->isInteger() && right.type->isInteger()) {
        ir::Expr holds = compute(row.op, (row.swaps ? right : left).words[0], (row.swaps ? left : right).words[0]);
        return boolean(row.negates ? compute(Op::Eq, holds, 0) : holds);
      }
      std::optional<Value> result = tryOperator(left, row.method, right);
      if (result || (result = tryOperator(right, row.mirrored, left)))
        return *result;
      if (symbol == "!=")
        return boolean(compute(Op::Eq, truth(compare("==", left, right)), 0));
      if (symbol == "==")
        return identical(left, right);
      return typeError("`" + symbol + "` cannot compare `" + describe(left.type) + "` with `" + describe(right.type) +
                       "`");
    });
  });
}

Value Lowering::lowerMembership(const Value& item, const Node& container) {
  constexpr size_t longestSpelledOut = 12;
  auto isAmong = [&](llvm::ArrayRef<Value> candidates) {
    ir::Variable found = code().let(1);
    withJoin(&container, [&](Join& decided) {
      for (const Value& candidate : candidates)
        jumpIf(truth(compare("==", item, candidate)), decided);
      code().set(found, 0);
    });
    return boolean(code().let(found));
  };
  bool isDisplay = container.is(Kind::Tuple) || container.is(Kind::List) || container.is(Kind::Set);
  if (isDisplay && llvm::none_of(container.children, [](const Node& element) { return element.is(Kind::Starred); }))
    return isAmong(lowerElements(container.children).positional);
  if (!container.is(Kind::String) || container.value.size() > longestSpelledOut || describe(item.type) != "str" ||
      !llvm::isASCII(container.value))
    return callMethod(evaluate(container), "__contains__", {item});
  // Neither way puts the literal in memory, as the second is nearly always found to be dead.
  std::vector<Value> characters, bytes;
  for (char character : container.value) {
    characters.push_back(text({&character, 1}));
    bytes.push_back(integer(character));
  }
  return choose(
      compute(Op::Eq, item.words[1], 1), [&] { return isAmong(characters); },
      [&] { return callMethod(item, "_is_part_of", {tuple(bytes)}); });
}

/// `left` is the value of the operand before the operator at `index`.
Value Lowering::lowerComparisons(const Node& node, size_t index, const Value& left) {
  llvm::StringRef symbol = node[index].value;
  bool isLast = index + 2 == node.size(), isMembership = symbol.endswith("in");
  Value right = isMembership && isLast ? unknown() : evaluate(node[index + 1]);
  Value result = symbol.startswith("is") ? identical(left, right)
                 : !isMembership         ? compare(symbol, left, right)
                 : isLast                ? lowerMembership(left, node[index + 1])
                                         : callMethod(right, "__contains__", {left});
  if (symbol.contains("not"))
    result = boolean(compute(Op::Eq, truth(result), 0));
  if (isLast)
    return result;
  return choose(
      truth(result), [&] { return lowerComparisons(node, index + 2, right); }, [&] { return boolean(0); });
}

} // namespace nzc::frontend
