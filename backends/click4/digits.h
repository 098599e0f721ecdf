// For EC4ASM: arithmetic on numbers whose hexadecimal digits lie anywhere: in the code, in registers or in memory.
#pragma once

#include "backends/click4/assembler.h"

namespace nzc::click4 {

struct Digit {
  enum class Home : uint8_t { Constant, Register, Cell };

  Digit(unsigned constant = 0) : index(constant & 15) {}
  Digit(Register home) : home(Home::Register), index(home) {}
  /// Cells lie beside the tables, so that R3 need not change.
  static Digit cell(unsigned index) { return {Home::Cell, index}; }

  bool isConstant() const { return home == Home::Constant; }
  unsigned address(unsigned page) const {
    return (16 * page + index / 16 % 16) * side + 32 + index / 256 * 16 + index % 16;
  }
  bool operator==(const Digit&) const = default;

  Home home = Home::Constant;
  unsigned index;

private:
  Digit(Home home, unsigned index) : home(home), index(index) {}
};

/// From the lowest.
using Digits = std::vector<Digit>;
using DigitsRef = llvm::ArrayRef<Digit>;

Digits digitsOf(int64_t value, size_t count);

/// Changes R0 to R4 and the two registers that it is given. A result may be one of the operands.
class DigitArithmetic {
public:
  DigitArithmetic(Assembler& code, unsigned page, Register scratch, Register carry)
      : code(code), page(page), scratch(scratch), carry(carry) {}

  /// The register that has the digit, which is `spare` unless it already was in one.
  Register fetch(Digit digit, Register spare = R0);
  void move(Digit target, Digit source);
  void move(DigitsRef target, DigitsRef source);

  /// Each gives the carry or borrow out, if it is wanted. With an empty result only that is computed.
  Digit add(DigitsRef result, DigitsRef left, DigitsRef right, bool wantsCarry = false);
  Digit subtract(DigitsRef result, DigitsRef left, DigitsRef right, bool wantsBorrow = false);

  /// Uses up `right`. The result must be apart from the operands.
  void multiply(DigitsRef result, DigitsRef left, DigitsRef right, DigitsRef counter);
  /// Leaves the quotient in `number`. The remainder needs room for twice the divisor; a divisor of 0 gives all ones.
  void divide(DigitsRef number, DigitsRef remainder, DigitsRef divisor, DigitsRef counter);
  /// `counter` must have room for `times`, where 0 stands for its greatest value plus one.
  void repeat(DigitsRef counter, unsigned times, llvm::function_ref<void()> body);

  Assembler& code;
  const unsigned page;

private:
  void pointAt(Digit cell);
  /// A register that has a copy of the digit, to be read only; or else the digit.
  Digit nearest(Digit digit) const;
  void nudge(Register work, Digit source, unsigned amount);
  void step(DigitsRef number, bool isDown);
  Digit sum(DigitsRef result, DigitsRef left, DigitsRef right, bool isSubtraction, bool wantsCarry);

  Register scratch, carry;
};

} // namespace nzc::click4
