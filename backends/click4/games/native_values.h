// Expressions as native code. Only the digits that something asks for are computed or stored, so the code is made
// again until no variable's width grows.
#pragma once

#include "backends/click4/games/game_program.h"
#include "backends/click4/games/variables.h"

namespace nzc::click4 {

/// A label for jumps forwards, with what is known of the registers on all the ways to it.
struct Junction {
  Label label;
  std::optional<Assembler::Knowledge> known = {};
};

class NativeValues {
public:
  NativeValues(Assembler& code, const Game& game, Variables& variables)
      : code(code), digits(code, game.layout.page(), R5, R10), module(game.module), variables(variables),
        trap(code.newLabel()) {}

  /// The lowest digits of the value. They are put in `wish` if they have to be computed and that is safe.
  Digits evaluate(const ir::Expr& expr, size_t count, DigitsRef wish = {});
  void assign(DigitsRef target, const ir::Expr& expr);
  void divide(DigitsRef quotient, DigitsRef remainder, const ir::Expr& number, const ir::Expr& divisor);
  /// Jumps if the condition's truth is `when`.
  void branch(const ir::Expr& condition, bool when, Junction& target);

  /// Brings up to four digits out of memory, so that R1 to R4 can be set from them. The last comes to R0.
  Digits reachable(DigitsRef cell);
  void accessWord(const ir::Expr& address, DigitsRef word, bool isStore);

  size_t widthOf(ir::Range range) const;
  Digits temporaries(size_t count);
  /// Frees the temporaries. These registers may then be taken as new ones.
  void startStatement(std::vector<Register> free = {R8, R7, R6});

  Junction newJunction() { return {code.newLabel()}; }
  void note(Junction& target);
  void jump(Junction& target);
  void arrive(Junction& junction, bool fallsIn = true);
  /// Between statements R3 always selects the page of the tables and variables.
  void restorePage() { code.set(R3, digits.page); }

  Assembler& code;
  DigitArithmetic digits;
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
  Digits roomFor(size_t count, DigitsRef wish, DigitsRef left = {}, DigitsRef right = {});
  void jumpIf(Register value, bool isNonZero, Junction& target);
  void branchIfDifferent(DigitsRef left, DigitsRef right, bool when, Junction& target);

  std::vector<Register> freeRegisters;
  unsigned temporaryCells = 0;
};

} // namespace nzc::click4
