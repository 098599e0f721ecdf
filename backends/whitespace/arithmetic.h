// Arithmetic that never makes a number of more than 64 bits, beyond which whitespacers turns slow and loses heap cells.
//
// Words of up to 32 bits have room to spare, so their results are checked or wrapped afterwards. Those of 64 bits are
// examined first. Interpreters round negative quotients in two ways, so no result here depends on which.
#pragma once

#include "backends/whitespace/assembler.h"

namespace nzc::whitespace {

class Arithmetic {
public:
  Arithmetic(Assembler& code, unsigned wordBits) : code(code), wordBits(wordBits) {}

  /// a b -> result, for `Add`, `Subtract` and `Multiply`.
  void emitOperation(Command command, ir::Safety safety);
  /// a b -> a number with the sign of a - b.
  void emitComparison(ir::Range a, ir::Range b);
  /// a -> a & mask, where the mask is up to 62 low bits.
  void emitLowBits(ir::Range a, int64_t mask);

private:
  Label checkAfterwards();
  Label wrapAfterwards(unsigned bits);
  Label wideSum(Command command, ir::Safety safety);
  Label wideProduct(ir::Safety safety);
  Label productOfHalves();
  Label splitInHalves();
  Label lowHalf();
  Label flipSignBit();
  Label signOfDifference();
  /// Leaves the stack as it is. Depth 0 is the top.
  void jumpIfNegative(int64_t depth, Label label);

  Assembler& code;
  unsigned wordBits;
};

} // namespace nzc::whitespace
