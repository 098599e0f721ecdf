// Looks for the homes that make the code shortest, by annealing: it gives a register to one variable after another,
// moves those in its way, and keeps each change that loses less than a threshold which falls to nothing.
#pragma once

#include "backends/click4/games/machine/homes.h"

namespace nzc::click4::nibbles {

/// Whether the code for it begins by copying the first operand to the result.
bool startsAsCopy(const Instruction& instruction);

/// For each variable its register, or `noVar` for a cell.
std::vector<Var> chooseRegisters(const Program& program, const Conflicts& conflicts, RegisterSet available,
                                 unsigned seed);

} // namespace nzc::click4::nibbles
