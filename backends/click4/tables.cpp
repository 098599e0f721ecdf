#include "backends/click4/tables.h"

namespace nzc::click4 {

void buildTables(Assembler& code, unsigned page, bool withZeros, llvm::function_ref<void()> inEachCell) {
  constexpr Register total = R7, carry = R8;
  code.mark("tables");
  code.set(R3, page);
  Label row = code.here();
  code.copy(total, R4);
  code.set(carry, 0U);
  Label column = code.here();
  code.set(R1, Sums);
  code.save(total);
  code.set(R1, Carries);
  code.save(carry);
  if (withZeros) {
    code.set(R1, Zeros);
    code.set(R0, 0U);
    code.save();
  }
  code.known[R3] = page;
  if (inEachCell)
    inEachCell();
  code.inc(total);
  code.ifZero(total, [&] { code.inc(carry); });
  code.inc(R2);
  code.jumpIfNonZero(R2, column);
  code.inc(R4);
  code.jumpIfNonZero(R4, row);
}

void lookUpSum(Assembler& code, Register carry, unsigned page) {
  code.set(R3, page);
  code.set(R1, Carries);
  code.load();
  code.incIfNonZero(carry, R0);
  code.set(R1, Sums);
  code.load();
}

} // namespace nzc::click4
