// Arithmetic on numbers of several digits, in two's complement. A result has as many digits as the first operand,
// unless a count is given.
#pragma once

#include "backends/click4/games/nibbles/builder.h"

namespace nzc::click4::nibbles {

// arithmetic.cpp
/// With a sign only if a value can be negative.
size_t digitsFor(ir::Range range);
Number constant(int64_t value, size_t count);
/// The lowest digits of a number in that range. It must have either that many or all of its own.
Number resized(Builder& code, Number number, ir::Range range, size_t count);
/// 15 for the top digit of a negative number, and else 0.
Value signOf(Builder& code, Value top);
Number add(Builder& code, NumberRef a, NumberRef b);
/// Not 0 if the sum needs another digit.
Value carryOf(Builder& code, NumberRef a, NumberRef b);
Number invert(Builder& code, NumberRef number);
Number subtract(Builder& code, NumberRef a, NumberRef b);
/// `And`, `Or` or `Xor`.
Value combine(Builder& code, ir::Op op, Value a, Value b);
/// By less than a digit.
Number shiftRight(Builder& code, NumberRef number, unsigned bits, bool isSigned);

// products.cpp
Number multiply(Builder& code, NumberRef number, uint64_t factor);
/// The factor has no sign, unless it is as long as the number.
Number multiply(Builder& code, NumberRef number, NumberRef factor);

struct Division {
  Number quotient, remainder;
};
/// Of a natural number by a positive one. Each has the digits that its range needs.
Division divide(Builder& code, NumberRef number, ir::Range range, NumberRef divisor, ir::Range divisors);
/// For a divisor below 16, with tables that the game builds when it starts.
Division divideByTables(Builder& code, NumberRef number, unsigned divisor);

// comparisons.cpp
void branchIfNonZero(Builder& code, NumberRef number, Ways ways);
void branchIfEqual(Builder& code, NumberRef a, NumberRef b, Ways ways);
/// `lowest` is the least that either can be.
void branchIfLess(Builder& code, Number a, Number b, int64_t lowest, Ways ways);

} // namespace nzc::click4::nibbles
