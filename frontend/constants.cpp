#include "frontend/constants.h"

#include "frontend/syntax/views.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace nzc::frontend {
namespace {

using llvm::APInt;

/// Twice the limit, so that one product cannot wrap.
constexpr unsigned workingBits = 2 * constantBits + 2;

const Constant tooLarge{APInt(), true};

Constant limited(APInt value) {
  return value.getMinSignedBits() > constantBits ? tooLarge : Constant{std::move(value)};
}

std::string withoutUnderscores(std::string digits) {
  llvm::erase_value(digits, '_');
  return digits;
}

std::optional<Constant> literal(const Node& node) {
  std::string digits = withoutUnderscores(llvm::StringRef(node.value).lower());
  if (digits.size() > constantBits + 2)
    return tooLarge;
  APInt value;
  bool hasPrefix = digits.size() > 2 && llvm::StringRef("xob").contains(digits[1]);
  if (llvm::StringRef(digits).getAsInteger(hasPrefix ? 0 : 10, value) ||
      (!hasPrefix && digits[0] == '0' && !value.isZero()))
    return {};
  return value.getActiveBits() > constantBits ? tooLarge : limited(value.zextOrTrunc(workingBits));
}

Constant power(const APInt& base, const APInt& exponent) {
  Constant result{APInt(workingBits, 1)};
  for (unsigned bit = exponent.getActiveBits(); bit-- && !result.isTooLarge;) {
    result = limited(result.value * result.value);
    if (exponent[bit] && !result.isTooLarge)
      result = limited(result.value * base);
  }
  return result;
}

std::optional<Constant> combine(llvm::StringRef symbol, const APInt& a, const APInt& b) {
  if (symbol == "+" || symbol == "-")
    return limited(symbol == "+" ? a + b : a - b);
  if (symbol == "*")
    return limited(a * b);
  if (symbol == "&" || symbol == "|" || symbol == "^")
    return limited(symbol == "&" ? a & b : symbol == "|" ? a | b : a ^ b);
  if ((symbol == "//" || symbol == "%") && !b.isZero()) {
    APInt quotient = llvm::APIntOps::RoundingSDiv(a, b, APInt::Rounding::DOWN);
    return limited(symbol == "//" ? quotient : a - quotient * b);
  }
  if (b.isNegative())
    return {};
  if (symbol == "<<" || symbol == ">>") {
    unsigned count = b.getLimitedValue(constantBits + 1);
    return limited(symbol == "<<" ? a.shl(count) : a.ashr(count));
  }
  return symbol == "**" ? std::optional(power(a, b)) : std::nullopt;
}

/// CPython does not fold an operation that may give an integer of over 128 bits.
bool isTooLongToFold(ast::Binary binary) {
  constexpr uint64_t mostBits = 128;
  llvm::StringRef symbol = binary.symbol();
  if (symbol != "*" && symbol != "**" && symbol != "<<")
    return false;
  std::optional<Constant> left = foldInteger(binary.left()), right = foldInteger(binary.right());
  if (!left || !right)
    return false;
  if (left->isTooLarge || right->isTooLarge)
    return true;
  if (left->value.isZero() || right->value.isZero() || (symbol != "*" && right->value.isNegative()))
    return false;
  uint64_t bits = left->value.abs().getActiveBits(), count = right->value.getLimitedValue(mostBits + 1);
  return (symbol == "**" ? bits * count : bits + (symbol == "<<" ? count : right->value.abs().getActiveBits())) >
         mostBits;
}

} // namespace

std::optional<Constant> foldInteger(const Node& node) {
  if (node.is(Kind::Number))
    return literal(node);
  if (auto unary = ast::match<ast::Unary>(node)) {
    std::optional<Constant> operand = foldInteger(unary->operand());
    if (!operand || operand->isTooLarge || unary->symbol() == "+")
      return operand;
    return limited(unary->symbol() == "-" ? -operand->value : ~operand->value);
  }
  auto binary = ast::match<ast::Binary>(node);
  // A long chain leans to the left, so the right side says sooner that it is no constant.
  std::optional<Constant> right = binary ? foldInteger(binary->right()) : std::nullopt;
  std::optional<Constant> left = right ? foldInteger(binary->left()) : std::nullopt;
  if (!left)
    return {};
  return left->isTooLarge || right->isTooLarge ? tooLarge : combine(binary->symbol(), left->value, right->value);
}

std::optional<double> floatLiteral(const Node& node) {
  std::string digits = withoutUnderscores(node.value);
  if (!node.is(Kind::Number) || digits.find_first_of("xXjJ") != std::string::npos ||
      digits.find_first_of(".eE") == std::string::npos)
    return {};
  return std::strtod(digits.c_str(), nullptr);
}

std::optional<double> imaginaryLiteral(const Node& node) {
  if (!node.is(Kind::Number) || !llvm::StringRef(node.value).endswith_insensitive("j"))
    return {};
  return std::strtod(withoutUnderscores(node.value).c_str(), nullptr);
}

bool isLiteral(const Node& node) {
  switch (node.kind) {
  case Kind::Number:
  case Kind::Constant:
  case Kind::String:
  case Kind::Bytes:
  case Kind::Operator: return true;
  case Kind::Binary: return llvm::all_of(node.children, isLiteral) && !isTooLongToFold(ast::Binary(node));
  case Kind::Unary:
  case Kind::Not:
  case Kind::Subscript:
  case Kind::Tuple: return llvm::all_of(node.children, isLiteral);
  default: return false;
  }
}

std::map<const Node*, const Node*> findConstantSets(const Node& file) {
  constexpr size_t fewestItems = 3;
  std::map<const Node*, const Node*> found;
  std::map<std::set<std::string>, const Node*> firstWithItems;
  forEachNode(file, [&](const Node& node) {
    if (!node.is(Kind::Set) || node.children.size() < fewestItems || !llvm::all_of(node.children, isLiteral))
      return;
    std::set<std::string> items;
    for (const Node& item : node.children) {
      std::optional<Constant> number = foldInteger(item);
      items.insert(number && !number->isTooLarge ? llvm::toString(number->value, 10, true) : print(item));
    }
    found[&node] = firstWithItems.try_emplace(std::move(items), &node).first->second;
  });
  return found;
}

} // namespace nzc::frontend
