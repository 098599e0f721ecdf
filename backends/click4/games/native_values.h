// Expressions as native code. Only the digits that something asks for are computed or stored, so the code is made
// again until no variable's width grows.
#pragma once

#include "backends/click4/games/game_program.h"
#include "backends/click4/games/variables.h"

namespace nzc::click4 {

/// A label, with what is known of the registers and the time on all the ways to it.
struct Junction {
  Label label;
  std::optional<Assembler::Knowledge> known = {};
  int64_t ticks = std::numeric_limits<int64_t>::min();
};

class NativeValues {
public:
  NativeValues(Assembler& code, const Game& game, Variables& variables, Label trap);

  /// The lowest digits of the value. They are put in `wish` if they have to be computed and that is safe.
  Digits evaluate(const ir::Expr& expr, size_t count, DigitsRef wish = {});
  void assign(DigitsRef target, const ir::Expr& expr);
  void divide(DigitsRef quotient, DigitsRef remainder, const ir::Expr& number, const ir::Expr& divisor);
  /// Jumps if the condition's truth is `when`.
  void branch(const ir::Expr& condition, bool when, Junction& target);

  /// Sets some of R0 to R4, with R0 last. Reading memory takes those, so digits from there wait in R0 and in the spare
  /// registers that are not among the sources.
  void setAddressRegisters(DigitsRef targets, Digits sources, DigitsRef spare);
  /// The lowest digits of the word at that address.
  void loadWord(DigitsRef word, const ir::Expr& address);
  void storeWord(const ir::Expr& address, DigitsRef word);
  /// Leaves out the digits that no load from the region reads.
  void storeWord(const ir::Expr& address, const ir::Expr& value, ir::Region region = ir::anyRegion);
  /// Adds the digits that a number in that range has beyond these.
  Digits extended(Digits number, ir::Range range, size_t count);

  size_t widthOf(ir::Range range) const;
  Digits temporaries(size_t count);
  /// Frees the temporaries. These registers may then be taken as new ones.
  void startStatement(std::vector<Register> free = {R7, R6});

  Junction newJunction() { return {code.newLabel()}; }
  /// Control goes there from here, in so many more ticks.
  void note(Junction& target, int64_t ticks = 0);
  void jump(Junction& target);
  void arrive(Junction& junction, bool fallsIn = true);

  Assembler& code;
  DigitArithmetic digits;
  const Game& game;
  const ir::Module& module;
  Variables& variables;
  const Label trap;
  ir::FunctionId function = 0;
  unsigned mostTemporaryCells = 0;
  bool canTrap = false;

private:
  Digits compute(const ir::Expr& expr, size_t count, DigitsRef wish);
  Digits computeSum(const ir::Expr& expr, size_t count, DigitsRef wish);
  Digits computeBits(const ir::Expr& expr, size_t count, DigitsRef wish);
  Digits shiftedLeft(Digits number, unsigned bits);
  Digits roomFor(size_t count, DigitsRef wish, DigitsRef left, DigitsRef right = {});
  void jumpIf(Register value, bool isNonZero, Junction& target);
  void accessWord(DigitsRef address, DigitsRef word, bool isStore);
  /// Each test gives a register, and the condition is that one of them is not 0.
  void branchIfAny(llvm::ArrayRef<std::function<Register()>> tests, bool when, Junction& target);
  void branchIfDifferent(DigitsRef left, DigitsRef right, bool when, Junction& target);
  void branchIfOverlapping(DigitsRef number, DigitsRef mask, bool when, Junction& target);

  std::vector<size_t> digitsRead; ///< In each region.
  std::vector<Register> freeRegisters;
  unsigned temporaryCells = 0;
};

} // namespace nzc::click4
