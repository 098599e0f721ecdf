#include "backends/click4/tables.h"

namespace nzc::click4 {

void buildTables(Assembler& code, const TableOptions& options) {
  constexpr Register total = R7, carry = R8;
  auto saveBoth = [&](unsigned rowsDown) {
    code.set(R1, 4 * rowsDown + Sums);
    code.save(total);
    code.set(R1, 4 * rowsDown + Carries);
    code.save(carry);
  };
  code.mark("tables");
  code.set(R3, options.page);
  Label row = code.here();
  code.copy(total, R4);
  code.set(carry, 0U);
  Label column = code.here();
  saveBoth(0);
  if (options.withZeros) {
    code.set(R1, Zeros);
    code.set(R0, 0U);
    code.save();
  }
  code.known[R3] = options.page;
  if (options.inEachCell)
    options.inEachCell();
  code.inc(total);
  code.ifZero(total, [&] { options.carried == 1 ? code.inc(carry) : code.set(carry, options.carried); });
  if (options.withRow16)
    saveBoth(1);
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
