#include "tools/ide/debugger/literals.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <charconv>
#include <cmath>

namespace nzc::ide {
namespace {

/// With no `.0` after a whole number.
std::string shortestNumeral(double value) {
  constexpr double smallestPlain = 1e-4, firstWithExponent = 1e16;
  bool isPlain = value == 0 || (std::abs(value) >= smallestPlain && std::abs(value) < firstWithExponent);
  std::array<char, 32> text{};
  std::chars_format format = isPlain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format).ptr};
}

std::string quoted(llvm::StringRef text, bool isBytes) {
  constexpr llvm::StringLiteral escaped = "\\\n\r\t", letters = "\\nrt";
  char quote = text.contains('\'') && !text.contains('"') ? '"' : '\'';
  std::string literal(1, quote);
  for (char byte : text) {
    if (size_t index = escaped.find(byte); index != llvm::StringRef::npos || byte == quote)
      literal += {'\\', byte == quote ? quote : letters[index]};
    else if (llvm::isPrint(byte) || (!isBytes && !llvm::isASCII(byte)))
      literal += byte;
    else
      literal += "\\x" + llvm::toHex(llvm::StringRef(&byte, 1), /*LowerCase=*/true);
  }
  return literal + quote;
}

} // namespace

std::string floatLiteral(double value) {
  std::string numeral = shortestNumeral(value);
  return numeral.find_first_not_of("-0123456789") == std::string::npos ? numeral + ".0" : numeral;
}

std::string complexLiteral(double real, double imaginary) {
  std::string second = shortestNumeral(imaginary) + 'j';
  if (real == 0 && !std::signbit(real))
    return second;
  return '(' + shortestNumeral(real) + (second.front() == '-' ? "" : "+") + second + ')';
}

std::string decimalNumeral(bool isNegative, std::string digits, int64_t exponent) {
  constexpr int64_t lowestPlainPlace = -6;
  auto count = int64_t(digits.size());
  int64_t leading = exponent + count - 1;
  bool isPlain = exponent <= 0 && leading >= lowestPlainPlace;
  int64_t decimals = isPlain ? -exponent : count - 1;
  digits.insert(0, std::max<int64_t>(decimals + 1 - count, 0), '0');
  if (decimals)
    digits.insert(digits.size() - decimals, ".");
  return (isNegative ? "-" : "") + digits + (isPlain ? "" : (leading < 0 ? "E" : "E+") + std::to_string(leading));
}

std::string stringLiteral(llvm::StringRef text) { return quoted(text, false); }

std::string bytesLiteral(llvm::StringRef bytes) { return 'b' + quoted(bytes, true); }

} // namespace nzc::ide
