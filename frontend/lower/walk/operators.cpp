// Arithmetic operators: on integers they are IR, on anything else they are methods of the library or the user.
#include "frontend/lower/walk/lowering.h"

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
  auto holder = llvm::find_if(derived->lineage, [&](const Class* each) { return each->members->scope->binds(method); });
  return derived->inherits(base) && holder != derived->lineage.end() && !base->inherits(*holder);
}

/// As in `"#" + " " * 6 + "#"`. A program with pools has nowhere to make a text.
std::optional<std::string> foldTexts(const Heap& heap, llvm::StringRef symbol, const Value& left, const Value& right) {
  constexpr int64_t mostCopies = 256;
  std::optional<std::string> first = heap.constantText(left), second = heap.constantText(right);
  if (symbol == "+" && first && second)
    return *first + *second;
  std::optional<int64_t> copies = first ? right.constant() : second ? left.constant() : std::nullopt;
  if (symbol != "*" || !copies || *copies > mostCopies)
    return {};
  std::string text;
  for (int64_t copy = 0; copy < *copies; ++copy)
    text += first ? *first : *second;
  return text;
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

/// The operation itself would stop the program on such an operand. So it does in the library's own bookkeeping.
void Lowering::raiseIfUndefined(Op op, const Value& right) {
  if (!integers.isUsersArithmetic())
    return;
  if (op == Op::Div || op == Op::Mod)
    exceptions.raiseIf(
        Hook::ZeroDivisionError, [&] { return compute(Op::Eq, right.word(), 0); },
        [&] { return heap.text(op == Op::Div ? "integer division or modulo by zero" : "integer modulo by zero"); });
  if (op == Op::Shl || op == Op::Shr)
    exceptions.raiseIf(
        Hook::ValueError, [&] { return compute(Op::Lt, right.word(), 0); },
        [&] { return heap.text("negative shift count"); });
}

/// Where no method takes the operands. That is sure to be CPython's `TypeError` only if nz has all their operators.
bool Lowering::raiseIfMismatched(const Value& left, const Value& right) {
  auto hasAllOperators = [&](const Value& value) {
    constexpr Hook complete[] = {Hook::None, Hook::Bool,  Hook::Int, Hook::Float,     Hook::Str,  Hook::List,
                                 Hook::Dict, Hook::Tuple, Hook::Set, Hook::FrozenSet, Hook::Range};
    const Class& own = library.classOf(value.type).asShown();
    return own.isUsers() ? !own.extendsBuiltin() && !hasMember(value, "__index__")
                         : own.role.has(Mark::AllOperators) ||
                               llvm::any_of(complete, [&](Hook hook) { return own.role.is(hook); });
  };
  return !inLibrary() && exceptions.awaits(Hook::TypeError) && hasAllOperators(left) && hasAllOperators(right) &&
         raiseIfAwaited(Hook::TypeError);
}

Value Lowering::operate(llvm::StringRef symbol, const Value& anyLeft, const Value& anyRight, bool inPlace) {
  const BinaryOperator& row =
      *llvm::find_if(binaryOperators, [&](const auto& known) { return known.symbol == symbol; });
  // The user's methods may each be handed the same operand.
  if (anyRight.type->holds(TypeKind::Generator) && anyLeft.type->ownClass() && anyLeft.type->ownClass()->isUsers())
    if (Value settled = settle(anyRight); !settled.isUnknown())
      return operate(symbol, anyLeft, settled, inPlace);
  return dispatchBoth(anyLeft, anyRight, [&](const Value& left, const Value& right) {
    if (row.onIntegers && left.type->isInteger() && right.type->isInteger()) {
      raiseIfUndefined(*row.onIntegers, right);
      return integers.operate(*row.onIntegers, left, right, inPlace);
    }
    if (symbol == "+" && left.is(TypeKind::Tuple) && right.is(TypeKind::Tuple)) {
      std::vector<Value> elements = left.parts();
      llvm::append_range(elements, right.parts());
      return tuple(elements);
    }
    const Class *leftClass = &library.classOf(left.type), *rightClass = &library.classOf(right.type);
    Attempt reflected{right, left, ("__r" + row.method + "__").str()};
    bool isReflectedFirst = overrides(rightClass, leftClass, reflected.method);
    std::vector<Attempt> attempts;
    if (inPlace)
      attempts.push_back({left, right, ("__i" + row.method + "__").str()});
    if (isReflectedFirst)
      attempts.push_back(reflected);
    attempts.push_back({left, right, ("__" + row.method + "__").str()});
    if (!isReflectedFirst && (leftClass != rightClass || !leftClass->isUsers()))
      attempts.push_back(reflected);
    // CPython's own types differ on whether their in-place method comes before the object's.
    if (inPlace && !leftClass->isUsers() && rightClass->isUsers() && hasMember(left, attempts.front().method) &&
        hasMember(right, reflected.method))
      return typeError("nz cannot compile `" + symbol + "=` on `" + describe(left.type) + "` with this object",
                       "write `x = x " + symbol + " y`");
    if (symbol == "%" && (left.type->isOf(Hook::Str) || left.type->isOf(Hook::Bytes)))
      return typeError("`%` cannot take `" + describe(left.type) + "` and `" + describe(right.type) + "`",
                       "the format must be a literal");
    return tryInTurn(attempts, [&] {
      if (raiseIfMismatched(left, right))
        return unknown();
      return typeError("`" + symbol + "` cannot take `" + describe(left.type) + "` and `" + describe(right.type) + "`");
    });
  });
}

/// `[item] * count` needs no list of one item.
Value Lowering::lowerRepeatedItem(const Node& itemNode, const Node& countNode) {
  Value item = settle(evaluate(itemNode)), count = evaluate(countNode);
  if (reachesUserCode(count.type))
    return binary("*", heap.newList(item), count);
  // Where room is short each field is stored only once, which also lets the passes see that it is a constant. A
  // collector would find stale addresses in the fields while the items are allocated.
  bool startsUnset = library.hasTrait(trait::littleRoom) && !library.hasTrait(trait::collects);
  Value list =
      startsUnset || module.hasTracks || library.hasTrait(trait::spendsRoom) ? newUnsetList() : heap.newList({});
  callMethod(list, member::fill, {item, count});
  return list;
}

Value Lowering::lowerBinary(ast::Binary operation) {
  llvm::StringRef symbol = operation.symbol();
  if (symbol == "*" && operation.left().is(Kind::List) && takesShortcuts())
    if (ast::Display list(operation.left()); list.elements().size() == 1 && !list.hasStar())
      return lowerRepeatedItem(list.elements().front(), operation.right());
  if (std::optional<Value> joined = symbol == "+" ? lowerJoinOfLists(operation) : std::nullopt)
    return *joined;
  Value left = evaluate(operation.left());
  if (symbol == "**" && floatLiteral(operation.right()) == 0.5 && !reachesUserCode(left.type) && takesShortcuts())
    return library.call(Hook::HalfPower, {left});
  Value right = evaluate(operation.right());
  if (std::optional<std::string> text = module.hasPools ? foldTexts(heap, symbol, left, right) : std::nullopt)
    return heap.text(*text);
  if (symbol == "**" && left.type->isInteger() && right.constant() == 2 && takesShortcuts())
    return binary("*", left, left);
  if (symbol == "**" && right.constant() == 2 && !reachesUserCode(left.type) && takesShortcuts())
    return library.call(Hook::Square, {left});
  // The type of the result depends on the exponent's sign, which only a literal gives away.
  if (symbol == "**" && left.type->isInteger() && right.constant().value_or(0) < 0)
    left = library.call(Hook::Float, {left});
  Value result = binary(symbol, left, right);
  if (left.type->isOf(Hook::List) && right.type->isOf(Hook::List)) {
    discardIfNew(operation.right(), right);
    discardIfNew(operation.left(), left);
  }
  return result;
}

Value Lowering::lowerUnary(ast::Unary operation) {
  llvm::StringRef symbol = operation.symbol();
  return dispatch(evaluate(operation.operand()), [&](const Value& operand) {
    if (!operand.type->isInteger())
      return callMethod(operand, symbol == "-" ? "__neg__" : symbol == "+" ? "__pos__" : "__invert__", {});
    if (symbol == "~")
      return integers.invert(operand);
    return integers.operate(symbol == "-" ? Op::Sub : Op::Add, integer(0), operand);
  });
}

} // namespace nzc::frontend
