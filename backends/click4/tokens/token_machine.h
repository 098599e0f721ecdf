// The virtual machine that runs a program's tokens, with a handler for each operation that the program uses.
//
// In a game, native code and tokens call each other. One more instruction makes that possible: it goes on natively
// with the nibbles that follow it.
#pragma once

#include "backends/click4/tokens/text_console.h"
#include "backends/click4/tokens/word_memory.h"
#include "ir/isa/tokens.h"
#include "ir/lowering/expand.h"

namespace nzc::click4 {

ir::Support tokenSupport(ir::Op op, ir::Safety safety, llvm::ArrayRef<ir::Expr> operands);

/// The table of instructions must lie within one page.
inline constexpr unsigned mostEscapes = 8;

/// What a machine talks to.
enum class Host : uint8_t { Screen, Port, Game };

class TokenMachine {
public:
  TokenMachine(Assembler& code, const ir::Module& module, const ir::TokenProgram& program, Host host);

  /// For a program that is all tokens; it must come just before `emit`.
  void emitStart();
  /// The machine and the tokens, with the table of instructions before that row.
  void emit(unsigned endRow);
  /// Tells the debugger where the tokens are, and their globals.
  void describe(Image& image) const;

  /// For a game, once it has built the tables.
  void jumpToEntry();
  // Arguments and results are at `WordMemory::stackAddress`. No register keeps its value.
  void callFromNative(ir::FunctionId callee);
  void enterNative(ir::FunctionId function);
  void returnFromNative(ir::FunctionId function);

  Assembler& code;
  const WordMemory memory;
  /// Where the machine of a game goes on an error; the game binds it.
  const Label nativeTrap = code.newLabel();

private:
  static constexpr std::array operand{R7, R8, R9}, counter{R13, R14, R15}; // Each from its lowest nibble.
  static constexpr Register page = R5, half = R6, mode = R10, returnTop = R11, stackTop = R12;
  static constexpr unsigned nativeOpcode = 0;

  // token_machine.cpp
  bool uses(ir::Op op) const;
  Label handler(ir::Op op, ir::Safety safety = ir::Safety::Proven);
  /// Starts a handler, if anything has asked for it.
  bool begin(ir::Op op, ir::Safety safety = ir::Safety::Proven);
  void setToLabel(llvm::ArrayRef<Register> registers, Label target);
  unsigned tableRows() const { return 1 + program.escapes(); }
  void emitDispatch();
  void emitEntries();
  void emitTokens();
  void emitTable();

  // word_handlers.cpp
  void addHalf();
  void pointAtStack();
  void pointAtOperand();
  void forEachDigit(Register digitPage, llvm::function_ref<void()> body);
  void addressVariable();
  void readOperand(unsigned nibbles);
  void emitCopyHandlers(ir::Op withAddress, ir::Op withSlot, bool isStore);
  void emitShiftIn(bool keepsOld);
  void emitStackHandlers();
  void emitArithmetic();
  void emitAddition();
  void emitZeroTest();

  // control_handlers.cpp
  void raise(llvm::StringRef error);
  void pointAtReturnStack(int change);
  void emitControl();
  void emitConsole();
  void emitNativeHandler();

  const ir::Module& module;
  const ir::TokenProgram& program;
  TextConsole console;
  bool hasDeepCalls, usesConsole = false;
  unsigned tableRow = 0;
  const Label next = code.newLabel(), fetch = code.newLabel(), lookUp = code.newLabel(), aim = code.newLabel(),
              replaceByFlag = code.newLabel(), pushByte = code.newLabel(), nativeHandler = code.newLabel(),
              nativeCall = code.newLabel(), nativeReturn = code.newLabel();
  std::map<std::pair<ir::Op, bool>, Label> handlers;
  std::vector<Label> tokenLabels, entries, escapeEntries;
};

} // namespace nzc::click4
