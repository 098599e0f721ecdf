// The console's assembly languages, in and out.
#pragma once

#include "backends/click4/digits.h"
#include "ir/source/diagnostics.h"

namespace nzc::click4 {

/// The first cells beside the tables are for extended instructions.
inline constexpr unsigned assemblyCells = 16;

/// EC4ASM, in `.cs4` files.
llvm::Expected<Image> assembleExtended(const Source& source, bool isStrict);
/// Some lines of EC4ASM within a game, whose tables are in `page`.
llvm::Error assembleInline(Assembler& code, llvm::StringRef text, unsigned page);
/// The console's own text, in `.click4` files.
llvm::Expected<Image> assembleConsoleText(const Source& source);
/// EC4ASM that assembles to the same nibbles.
std::string disassemble(llvm::ArrayRef<uint8_t> nibbles);

/// The instructions that work on r0 to r3 and name no operand, from `not` to `div8`. False if there is no such.
bool emitArithmetic(Assembler& code, llvm::StringRef name, unsigned page);
/// The stack holds 256 nibbles. Both change r0 to r4, r13 and r14, and the value passes in r14.
void emitPush(Assembler& code);
void emitPop(Assembler& code);
void emitEmptyStack(Assembler& code);
/// Goes to the label that `site` numbers.
void emitReturn(DigitArithmetic& digits, DigitsRef site, llvm::ArrayRef<Label> returns);

} // namespace nzc::click4
