// Decides which variables get registers. The others get cells.
#pragma once

#include "backends/click4/games/nibbles/flow.h"

namespace nzc::click4::nibbles {

/// R0 to R4 address memory, and a digit waits in R5 meanwhile. A game with frames keeps its time in R15.
inline constexpr Register waitingRegister = R5, firstFreeRegister = R6, clockRegister = R15;

/// Up to this many `INC` or `DEC` are better than the table of sums.
inline constexpr unsigned mostSteps = 5, mostStepsBesideCarry = 2;
inline unsigned stepsFor(Value added) {
  return added.isConstant() ? std::min(added.constant(), 16 - added.constant()) : 16;
}

/// Numbers the places that each routine returns to, and makes the call pass that number. False if there are too many.
bool linkCalls(Program& program);
/// Moves the screen's coordinates to where `DRAW` takes them.
void pinDraws(Program& program);
/// Makes a `LoadBeside` of each lookup that differs from the one before it only in constants, so that the operands of
/// the two are read once.
void pairLookUps(Program& program);
/// Gives a variable of its own to each use of a variable that shares no value with the others.
void splitWebs(Program& program);

/// For each variable, those that cannot have the same home.
using Conflicts = std::vector<VarSet>;
Conflicts findConflicts(const Program& program);

/// Afterwards each variable is a register, or a cell that has no place yet. Gives the conflicts of those. The seed
/// picks one of the many ways that seem about as good.
Conflicts assignHomes(Program& program, RegisterSet available, unsigned seed);

/// Visits the number of each variable that the block mentions, so that it can be changed.
template <class Visit> void forEachMention(Block& block, Visit&& visit) {
  auto visitAll = [&](Number& operands) {
    for (Value& operand : operands)
      if (!operand.isConstant())
        visit(operand.var);
  };
  for (Instruction& instruction : block.code) {
    visitAll(instruction.operands);
    if (instruction.result != noVar)
      visit(instruction.result);
  }
  visitAll(block.exit.operands);
}

} // namespace nzc::click4::nibbles
