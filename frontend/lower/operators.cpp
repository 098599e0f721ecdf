// Arithmetic operators: on integers they are IR, on anything else they are methods of the library or the user.
#include "frontend/constants.h"
#include "frontend/lower/lowering.h"

namespace nzc::frontend {
namespace {

using ir::Op;

struct BinaryOperator {
  llvm::StringLiteral symbol, method;
  std::optional<Op> onIntegers;
};

constexpr BinaryOperator binaryOperators[] = {
    {"+", "add", Op::Add}, {"-", "sub", Op::Sub},     {"*", "mul", Op::Mul},     {"//", "floordiv", Op::Div},
    {"%", "mod", Op::Mod}, {"<<", "lshift", Op::Shl}, {">>", "rshift", Op::Shr}, {"&", "and", Op::And},
    {"|", "or", Op::Or},   {"^", "xor", Op::Xor},     {"/", "truediv", {}},      {"**", "pow", {}},
    {"@", "matmul", {}}};

/// Whether `derived` is a user's subclass of `base` that has the method from nearer than `base`.
bool overrides(const Class* derived, const Class* base, llvm::StringRef method) {
  if (!derived->members || derived == base || !derived->inherits(base))
    return false;
  return derived->members->scope->binds(method) || overrides(derived->bases[0], base, method);
}

} // namespace

/// The result of the first method that exists and does not return `NotImplemented`.
Value Lowering::tryInTurn(llvm::ArrayRef<Attempt> attempts, Producer otherwise) {
  if (attempts.empty())
    return otherwise();
  const Attempt& attempt = attempts.front();
  auto declines = [](TypeRef type) { return type->is(TypeKind::NotImplemented); };
  auto finish = [&](const Value& result) {
    return declines(result.type) ? tryInTurn(attempts.drop_front(), otherwise)
           : attempt.isNegated   ? negation(result)
                                 : result;
  };
  std::optional<Value> method = findMethod(attempt.receiver, attempt.method);
  Value result = method ? call(*method, {{attempt.other}}) : Value{types.notImplemented};
  return llvm::any_of(alternatives(result.type), declines) ? dispatch(result, finish) : finish(result);
}

Value Lowering::binary(llvm::StringRef symbol, const Value& anyLeft, const Value& anyRight, bool inPlace) {
  const BinaryOperator& row =
      *llvm::find_if(binaryOperators, [&](const auto& known) { return known.symbol == symbol; });
  return dispatchBoth(anyLeft, anyRight, [&](const Value& left, const Value& right) {
    if (row.onIntegers && left.type->isInteger() && right.type->isInteger())
      return integerOperation(*row.onIntegers, left, right, inPlace);
    if (symbol == "+" && left.is(TypeKind::Tuple) && right.is(TypeKind::Tuple)) {
      std::vector<Value> elements = left.parts();
      llvm::append_range(elements, right.parts());
      return tuple(elements);
    }
    const Class *leftClass = classOf(left.type), *rightClass = classOf(right.type);
    Attempt reflected{right, left, ("__r" + row.method + "__").str()};
    bool isReflectedFirst = overrides(rightClass, leftClass, reflected.method);
    std::vector<Attempt> attempts;
    if (inPlace)
      attempts.push_back({left, right, ("__i" + row.method + "__").str()});
    if (isReflectedFirst)
      attempts.push_back(reflected);
    attempts.push_back({left, right, ("__" + row.method + "__").str()});
    if (!isReflectedFirst && (leftClass != rightClass || !leftClass->members))
      attempts.push_back(reflected);
    // CPython's own types differ on whether their in-place method comes before the object's.
    if (inPlace && !leftClass->members && rightClass->members && hasMember(left, attempts[0].method) &&
        hasMember(right, reflected.method))
      return typeError("nz cannot compile `" + symbol + "=` on `" + describe(left.type) + "` with this object",
                       "write `x = x " + symbol + " y`");
    if (symbol == "%" && leftClass->inherits(hookClass("_Text")))
      return typeError("`%` cannot take `" + describe(left.type) + "` and `" + describe(right.type) + "`",
                       "the format must be a literal");
    return tryInTurn(attempts, [&] {
      return typeError("`" + symbol + "` cannot take `" + describe(left.type) + "` and `" + describe(right.type) + "`");
    });
  });
}

Value Lowering::lowerBinary(const Node& node) {
  llvm::StringRef symbol = node[1].value;
  bool repeatsOneItem = symbol == "*" && node[0].is(Kind::List) && node[0].size() == 1 && !node[0][0].is(Kind::Starred);
  if (repeatsOneItem && takesShortcuts()) {
    Value item = settle(evaluate(node[0][0])), count = evaluate(node[2]);
    if (reachesUserCode(count.type))
      return binary(symbol, newList(item), count);
    if (usesDevice && count.constant().value_or(0) > 0)
      return filledList(item, *count.constant());
    Value list = newList({});
    callMethod(list, "_fill", {item, count});
    return list;
  }
  Value left = evaluate(node[0]);
  if (symbol == "**" && floatLiteral(node[2]) == 0.5 && !reachesUserCode(left.type) && takesShortcuts())
    return callHook("_half_power", {left});
  Value right = evaluate(node[2]);
  if (symbol == "**" && left.type->isInteger() && right.constant() == 2 && takesShortcuts())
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

} // namespace nzc::frontend
