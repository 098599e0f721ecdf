// Which code lowers each kind of expression, and the literals and displays.
#include "frontend/lower/walk/lowering.h"

#include <cmath>

namespace nzc::frontend {
namespace {

/// An exponent that is written with a minus is meant to be negative.
bool isNegation(const Node& exponent) { return exponent.is(Kind::Unary) && ast::Unary(exponent).symbol() == "-"; }

} // namespace

Value Lowering::evaluate(const Node& expression) {
  LookingAt looking(at, expression);
  return flow().isReachable() ? tracer.within(expression, [&] { return lowerExpression(expression); }) : unknown();
}

Value Lowering::lowerExpression(const Node& node) {
  if (std::optional<Constant> constant = foldInteger(node);
      constant && !integers.longIntegers.isBetterComputed(*constant, node))
    return lowerIntegerConstant(*constant);
  if (std::optional<Fragments> fragments = formatter.lowerIfFormat(node))
    return formatter.concatenate(*fragments);
  switch (node.kind) {
  case Kind::Name: return readName(node.value);
  case Kind::Number: return lowerNumber(node);
  case Kind::Constant:
    if (node.value == "...")
      return {types.make(TypeKind::Missing, node.value)};
    return node.value == "None" ? none() : boolean(node.value == "True");
  case Kind::String: return heap.text(node.value);
  case Kind::Bytes: return heap.text(node.value, Hook::Bytes);
  case Kind::Tuple:
  case Kind::List:
  case Kind::Set:
  case Kind::Dict: return lowerDisplay(ast::Display(node));
  case Kind::Binary:
    if (ast::Binary power(node);
        power.symbol() == "**" && isNegation(power.right()) && !foldInteger(power.right()) && !inLibrary())
      return library.call(Hook::SignedPower, {evaluate(power.left()), evaluate(power.right())});
    return lowerBinary(ast::Binary(node));
  case Kind::Unary: return lowerUnary(ast::Unary(node));
  case Kind::Not: return boolean(compute(ir::Op::Eq, condition(ast::Wrapper(node).value()), 0));
  case Kind::And:
  case Kind::Or: return lowerLogical(ast::Logical(node));
  case Kind::Compare: return lowerComparisons(ast::Compare(node), 0, evaluate(ast::Compare(node).operand(0)), false);
  case Kind::Conditional: {
    ast::Conditional choice(node);
    return forEachTypeTested(choice.condition(), [&] {
      return choose(
          condition(choice.condition()), [&] { return evaluate(choice.then()); },
          [&] { return evaluate(choice.otherwise()); });
    });
  }
  case Kind::Lambda: return defineFunction(ast::Function(node));
  case Kind::Generator: {
    Value iterable = lowerIterable(ast::Generator(node).iterable());
    return call(evaluate(ast::Generator(node).function()), {{iterable}});
  }
  case Kind::Call: return lowerCall(ast::Call(node));
  case Kind::Attribute: return lowerAttribute(ast::Attribute(node));
  case Kind::Subscript: return lowerSubscript(ast::Subscript(node));
  case Kind::Slice: return library.call(Hook::Slice, lowerIndex(node).values);
  case Kind::Walrus: {
    Value value = settle(evaluate(ast::Walrus(node).value()));
    writeName(ast::Walrus(node).name(), value);
    return value;
  }
  case Kind::Yield:
  case Kind::YieldFrom: return lowerYield(node);
  case Kind::Unsupported: return refuse(ast::Unsupported(node).keyword().value);
  default: return error("this cannot stand here");
  }
}

/// `open(0)` counts as a name, since programs read through it as through `sys.stdin`.
TypeRef Lowering::peekType(const Node& expression) {
  const Node* root = &expression;
  while (root->is(Kind::Attribute))
    root = &ast::Attribute(*root).object();
  auto call = ast::match<ast::Call>(*root);
  bool opensInput = call && call->onlyArgument() && call->onlyArgument()->is(Kind::Number) &&
                    roleOf(peekType(call->callee())).is(Hook::Open);
  if (!root->is(Kind::Name) && !opensInput)
    return types.unknown;
  TypeRef type = nullptr;
  llvm::SaveAndRestore peeking(isPeeking, true);
  code().capture([&] { type = evaluate(expression).type; });
  return type;
}

Value Lowering::lowerIntegerConstant(const Constant& constant) {
  unsigned bits = inLibrary() ? 64 : program.options.intBits;
  if (program.options.isUnbounded && !inLibrary())
    return constant.isTooLarge
               ? error("this literal has more than " + llvm::Twine(constantBits) + " bits", "write `int(\"...\")`")
               : integers.longIntegers.constant(constant.value);
  if (!constant.isTooLarge && constant.value.isSignedIntN(bits))
    return integer(constant.value.getSExtValue());
  if (!constant.isTooLarge && !program.options.checked && constant.value.isIntN(bits))
    return integer(constant.value.trunc(bits).getSExtValue());
  return error("this constant does not fit in " + llvm::Twine(bits) + " bits",
               bits < 64 ? "compile with --int-bits=64"
                         : "compile with --int-bits=unbounded; for a bound, write `float(\"inf\")`");
}

/// The library keeps a float as a signed mantissa of 53 bits and the power of two that it is multiplied by.
Value Lowering::lowerNumber(const Node& node) {
  constexpr int mantissaBits = 53;
  std::optional<double> imaginary = imaginaryLiteral(node), number = imaginary ? imaginary : floatLiteral(node);
  if (!number)
    return error("this is not a number");
  auto finite = [&](double value) {
    library.noteTrait(trait::wide);
    int exponent = 0;
    auto mantissa = int64_t(std::ldexp(std::frexp(value, &exponent), mantissaBits));
    return record(library.getClass(Hook::Float), {integer(mantissa), integer(mantissa ? exponent - mantissaBits : 0)});
  };
  Value size = std::isinf(*number) ? library.get(Hook::Infinity) : finite(*number);
  return imaginary ? library.call(Hook::Complex, {finite(0), size}) : size;
}

/// `int(1e9)` and `float("inf")` are how people write bounds, and must not bring in the code for floats.
std::optional<Value> Lowering::foldConversion(ast::Call call, const Value& callee) {
  // The type of an array's items must be known here, and only its literal typecode tells.
  if (roleOf(callee.type).is(Hook::IntegerArray) && !call.arguments().empty() &&
      (call.arguments().front().is(Kind::String, "d") || call.arguments().front().is(Kind::String, "f")))
    return this->call(library.get(Hook::FloatArray), lowerArguments(call.arguments(), false));
  if (ast::Nodes given = call.arguments(); roleOf(callee.type).is(Hook::Pow) && given.size() == 2 &&
                                           !given.front().is(Kind::Starred) && isNegation(given.back()))
    return this->call(library.get(Hook::SignedPower), lowerArguments(given));
  const Node* argument = call.onlyArgument();
  if (std::optional<double> literal = argument ? floatLiteral(*argument) : std::nullopt;
      literal && roleOf(callee.type).is(Hook::Int) && *literal < std::ldexp(1, int(program.options.intBits) - 1))
    return lowerIntegerConstant({llvm::APInt(64, int64_t(*literal))});
  if (!argument || !argument->is(Kind::String) || !roleOf(callee.type).is(Hook::Float))
    return {};
  llvm::StringRef spelling = argument->value;
  bool isNegative = spelling.consume_front("-");
  if (!spelling.equals_insensitive("inf") && !spelling.equals_insensitive("infinity"))
    return {};
  return isNegative ? callMethod(library.get(Hook::Infinity), "__neg__", {}) : library.get(Hook::Infinity);
}

Value Lowering::lowerDisplay(ast::Display display) {
  if (display.node().is(Kind::Dict))
    return lowerTable(display, Hook::Dict);
  if (display.node().is(Kind::Set)) {
    Value set = lowerTable(display, Hook::Set);
    // CPython makes such a set by copying a constant, which shows in its order.
    if (frame().module->constantSets.contains(&display.node()))
      callMethod(set, member::reorderAsCopyOfConstant, {});
    return set;
  }
  if (std::optional<Value> list = lowerGatheredDisplay(display))
    return *list;
  Arguments elements = lowerElements(display.elements());
  if (display.node().is(Kind::List))
    return elements.spread ? *elements.spread : heap.newList(elements.positional);
  return elements.spread ? library.call(Hook::Tuple, {*elements.spread}) : tuple(elements.positional);
}

Value Lowering::lowerTable(ast::Display display, Hook tableClass) {
  if (auto first = frame().module->constantSets.find(&display.node()); first != frame().module->constantSets.end())
    display = ast::Display(*first->second);
  Value table = library.call(tableClass);
  // CPython evaluates all of a short display before it hashes a key, which only the user's `__hash__` can tell.
  constexpr size_t mostOnStack = 30;
  bool isShort = display.elements().size() * (tableClass == Hook::Dict ? 2 : 1) <= mostOnStack;
  std::vector<std::vector<Value>> waiting;
  auto addWaiting = [&] {
    for (std::vector<Value>& entry : std::exchange(waiting, {})) {
      llvm::StringRef method = entry.size() == 1 ? llvm::StringRef(member::add) : "__setitem__";
      callMethod(table, method, std::move(entry));
    }
  };
  auto add = [&](std::vector<Value> entry) {
    waiting.push_back(std::move(entry));
    if (!isShort || !reachesUserCode(waiting.front().front().type))
      addWaiting();
  };
  for (const Node& entry : display.elements()) {
    if (entry.is(Kind::Starred) || entry.is(Kind::DoubleStarred))
      addWaiting();
    isShort &= !entry.is(Kind::Starred);
    if (auto pair = ast::match<ast::Pair>(entry)) {
      add({evaluate(pair->key()), evaluate(pair->value())});
    } else if (entry.is(Kind::DoubleStarred)) {
      callMethod(table, member::update, {library.call(Hook::AsMapping, {evaluate(ast::Wrapper(entry).value())})});
    } else if (entry.is(Kind::Starred)) {
      // Another key's `__eq__` could run while the items are taken.
      const Node& items = ast::Wrapper(entry).value();
      callMethod(table, member::update,
                 {display.elements().size() == 1 ? inputFusion.evaluateForImmediateUse(items) : evaluate(items)});
    } else {
      add({evaluate(entry)});
    }
  }
  addWaiting();
  return table;
}

} // namespace nzc::frontend
