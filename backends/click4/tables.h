// Memory past the cartridge, in pages of 1,024 cells that R3 selects. In a page, R1 picks one of four squares of
// 16 by 16, R4 its row and R2 its column.
#pragma once

#include "backends/click4/assembler.h"

namespace nzc::click4 {

inline constexpr unsigned tablePage = 4;

enum Square : uint8_t {
  Sums,    ///< (row + column) % 16
  Carries, ///< (row + column) / 16
  Zeros,
};

/// The token machine keeps its state in the last row of the square of zeros, which the start clears and no drawing
/// reads.
enum StateCell : uint8_t { CursorStart, CandidateLow = 4, CandidateHigh, ReturnRow = 8, ReturnColumn };

inline void pointAtState(Assembler& code, StateCell cell) { code.point({Zeros, cell, tablePage, 15U}); }

struct TableOptions {
  unsigned page = tablePage;
  bool withZeros = true;
  unsigned carried = 1;   ///< What stands for a carry.
  bool withRow16 = false; ///< Of the sums and the carries. It is the first row of the next page.
  /// Can fill more squares. It finds the 0 in R0, and must keep R2 to R4, R7 and R8.
  llvm::function_ref<void()> inEachCell = {};
};

/// Fills the three squares, and leaves R0 to R4, R7 and R8 changed. R2 and R4 must be 0.
void buildTables(Assembler& code, const TableOptions& options = {});

/// R0 = R2 + R4, and `carry` goes up by one if that wraps. Changes R1 and R3.
void lookUpSum(Assembler& code, Register carry, unsigned page = tablePage);

} // namespace nzc::click4
