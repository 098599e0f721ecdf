// The meaning of the arithmetic operations, shared by the constant folder and the interpreter.
#pragma once

#include "ir/operation.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace nzc::ir {

__extension__ using Wide = __int128;

struct Evaluation {
  int64_t value = 0;
  const llvm::StringLiteral* error = nullptr;
};

constexpr Wide floorDivide(Wide a, Wide b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

/// `ReadHead` takes another digit only while the magnitude is below this, so it never overflows.
constexpr int64_t roomForDigit(unsigned bits) { return int64_t(1) << (bits - 5); }

inline Evaluation fitWord(Wide exact, Safety safety, unsigned bits) {
  int64_t wrapped = llvm::SignExtend64(uint64_t(exact), bits);
  return {wrapped, wrapped != exact && safety == Safety::Checked ? &error::overflow : nullptr};
}

[[gnu::always_inline]] inline Evaluation evaluate(Op op, Safety safety, unsigned bits, int64_t a, int64_t b) {
  switch (op) {
  case Op::Add: return fitWord(Wide(a) + b, safety, bits);
  case Op::Sub: return fitWord(Wide(a) - b, safety, bits);
  case Op::Mul: return fitWord(Wide(a) * b, safety, bits);
  case Op::Div:
  case Op::Mod: {
    if (b == 0)
      return {0, &error::zeroDivision};
    Wide quotient = a >= 0 && b > 0 ? a / b : floorDivide(a, b);
    return fitWord(op == Op::Div ? quotient : a - quotient * b, safety, bits);
  }
  case Op::Shl:
    return b < 0 ? Evaluation{0, &error::value} : fitWord(Wide(a) << std::min<int64_t>(b, 64), safety, bits);
  case Op::Shr: return b < 0 ? Evaluation{0, &error::value} : Evaluation{a >> std::min<int64_t>(b, 63)};
  case Op::Index: {
    int64_t position = a < 0 ? a + b : a;
    return {position, safety == Safety::Checked && (position < 0 || position >= b) ? &error::index : nullptr};
  }
  case Op::And: return {a & b};
  case Op::Or: return {a | b};
  case Op::Xor: return {a ^ b};
  case Op::Eq: return {a == b};
  case Op::Lt: return {a < b};
  case Op::Within: return {-Wide(b) <= a && a < b};
  case Op::MulOrMax: {
    Evaluation product = fitWord(Wide(a) * b, Safety::Checked, bits);
    return {product.error ? llvm::maxIntN(bits) : product.value};
  }
  default: return {a == 0};
  }
}

} // namespace nzc::ir
