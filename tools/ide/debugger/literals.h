// Numbers and strings as Python's `repr` writes them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace nzc::ide {

std::string floatLiteral(double value);
std::string complexLiteral(double real, double imaginary);
/// What `str` gives of the `Decimal` with these digits, the highest first.
std::string decimalNumeral(bool isNegative, std::string digits, int64_t exponent);
/// The text is UTF-8.
std::string stringLiteral(llvm::StringRef text);
std::string bytesLiteral(llvm::StringRef bytes);

} // namespace nzc::ide
