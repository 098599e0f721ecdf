#include "frontend/constants.h"

#include <llvm/ADT/STLExtras.h>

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

} // namespace

std::optional<Constant> foldInteger(const Node& node) {
  if (node.is(Kind::Number))
    return literal(node);
  if (!node.is(Kind::Unary) && !node.is(Kind::Binary))
    return {};
  std::optional<Constant> right = foldInteger(node.children.back());
  if (!right)
    return {};
  if (node.is(Kind::Unary)) {
    if (right->isTooLarge || node[0].value == "+")
      return right;
    return limited(node[0].value == "-" ? -right->value : ~right->value);
  }
  std::optional<Constant> left = foldInteger(node[0]);
  if (!left)
    return {};
  return left->isTooLarge || right->isTooLarge ? tooLarge : combine(node[1].value, left->value, right->value);
}

std::optional<double> floatLiteral(const Node& node) {
  std::string digits = withoutUnderscores(node.value);
  if (!node.is(Kind::Number) || digits.find_first_of("xXjJ") != std::string::npos ||
      digits.find_first_of(".eE") == std::string::npos)
    return {};
  return std::strtod(digits.c_str(), nullptr);
}

bool isLiteral(const Node& node) {
  switch (node.kind) {
  case Kind::Number:
  case Kind::Constant:
  case Kind::String:
  case Kind::Bytes:
  case Kind::Operator: return true;
  case Kind::Unary:
  case Kind::Not:
  case Kind::Binary:
  case Kind::Tuple: return llvm::all_of(node.children, isLiteral);
  default: return false;
  }
}

} // namespace nzc::frontend
