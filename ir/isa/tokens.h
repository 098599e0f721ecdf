// The interpreted half of an instruction set: stack code as a string of nibbles, for code that must be small.
//
// The set holds only the operations that the program uses. An operand that comes often is folded into an instruction
// of its own, a sequence that comes often becomes a subroutine, and the commonest instructions get one-nibble opcodes.
#pragma once

#include "ir/stack_code.h"

#include <functional>

namespace nzc::ir {

struct TokenCosts {
  unsigned addressNibbles;  ///< Of an operand that is a place in the code.
  unsigned reservedOpcodes; ///< The lowest are the machine's own.
  /// What one more instruction costs, in nibbles of code; a folded one pays more for each nibble that it folds in.
  double instructionCost, foldedNibbleCost;
  bool globalsAreSlots; ///< Otherwise each global has instructions of its own.
  /// The machine has no instruction for a trap, but takes a `WriteText` as a string of bytes that ends in 0.
  bool hasInlineText;
  bool sharesSequences;
  bool callsNativeByLabel = false; ///< Otherwise each native function has an instruction of its own.
  double callPadding = 0;          ///< What a call costs beyond its own nibbles.
};

struct TokenInstruction {
  Op op;
  Safety safety = Safety::Proven;
  std::optional<int64_t> folded = {}; ///< Its immediate, unless an operand follows the opcode.
  unsigned operandNibbles = 0;
  bool isNativeCall = false; ///< `folded` is a function, not a label.

  auto operator<=>(const TokenInstruction&) const = default;
  bool takesLabel() const;
};

struct Token {
  std::optional<unsigned> instruction; ///< Empty for a label.
  int64_t immediate = 0;
  FunctionId function = 0;
  Place place = {};
};

struct TokenProgram {
  std::vector<TokenInstruction> instructions; ///< The commonest first.
  std::vector<Token> tokens;
  unsigned slots = 0, labels = 0;
  std::vector<unsigned> slotsOfGlobals;
  unsigned firstOpcode = 0, shortInstructions = 0;
  /// Where the machine goes on an overflow of its own, or of its return stack.
  std::map<std::string, Label, std::less<>> errorLabels;

  unsigned escapes() const { return 16 - firstOpcode - shortInstructions; }
  /// One nibble, or an escape and one nibble.
  llvm::SmallVector<uint8_t, 2> opcode(unsigned instruction) const;
};

/// Rewrites calls and trees so that they need at most `depth` words of stack.
void limitStackDepth(Module& module, unsigned depth);

/// Encodes the functions that `isToken` picks, each at the label of its own number. The regions must be forgotten, and
/// no local may be live across a recursive call. Empty if there are more kinds of instruction than opcodes.
std::optional<TokenProgram> encodeTokens(Module& module, const TokenCosts& costs,
                                         llvm::function_ref<bool(FunctionId)> isToken,
                                         llvm::ArrayRef<llvm::StringRef> machineErrors = {});

std::string print(const Module& module, const TokenProgram& program);

} // namespace nzc::ir
