// The virtual machine that runs a program's tokens, with a handler for each operation that the program uses.
#pragma once

#include "backends/click4/assembler.h"
#include "ir/isa/tokens.h"
#include "ir/lowering/expand.h"

namespace nzc::click4 {

ir::Support tokenSupport(ir::Op op, ir::Safety safety, llvm::ArrayRef<ir::Expr> operands);

/// The words of memory: the heap, then the evaluation stack, then the variables, in rows of 16.
struct WordMemory {
  static constexpr unsigned mostSlots = 15 * 16, stackDepth = 16;

  unsigned bits, slots;

  unsigned words() const { return bits == 64 ? 512 : 1024; }
  unsigned stackRow() const { return 15 - unsigned(llvm::divideCeil(slots, 16)); }
  unsigned heapEnd() const { return words() - 256 + 16 * stackRow(); }
};

/// The table of instructions must lie within one page.
inline constexpr unsigned mostEscapes = 8;

Image assembleTokenMachine(const ir::Module& module, const ir::TokenProgram& program, bool hasScreen);

} // namespace nzc::click4
