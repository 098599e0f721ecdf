// The passes from variables with homes to the console's instructions.
//
// In machine code each operand is a register, and constants stand only in a `Copy`. Until `addressCells`, a `Copy` may
// also go between R0 and a cell.
#pragma once

#include "backends/click4/games/game.h"
#include "backends/click4/games/machine/homes.h"

namespace nzc::click4::nibbles {

inline bool isCell(Var var) { return var >= registerCount && var != noVar; }
inline bool isFetch(const Instruction& instruction) {
  return instruction.action == Action::Copy && isCell(instruction.operands[0].var);
}
inline bool isPut(const Instruction& instruction) { return isCell(instruction.result); }
/// `noVar` if it reaches none.
inline Var cellOf(const Instruction& instruction) {
  return isFetch(instruction) ? instruction.operands[0].var : isPut(instruction) ? instruction.result : noVar;
}
inline Instruction copy(Var target, Value source, Origin origin) {
  return {Action::Copy, target, {source}, 0, isCell(target) || isCell(source.var) ? addressRegisters : RegisterSet(0),
          origin};
}
/// Whether the console has no form of it with other registers.
inline bool hasFixedRegisters(const Instruction& instruction) {
  return cellOf(instruction) != noVar || instruction.action == Action::Load ||
         (instruction.action >= Action::Store && instruction.action <= Action::Draw);
}
inline bool worksInPlace(const Instruction& instruction) {
  return instruction.action == Action::Sum || instruction.action == Action::IncIf ||
         instruction.action == Action::DecIf;
}

// selection.cpp
/// Writes each operation in the plainest way. May add cells, which conflict with all.
void selectInstructions(Program& program, RegisterSet available, unsigned page);

// known_values.cpp
/// Follows which registers and cells hold the same, and drops or shortens the moves that this allows. Cells that have
/// no places yet must not be made to live longer. Those that have places start as 0, up to `clearedCells`.
bool useKnownValues(Program& program, std::optional<unsigned> clearedCells);
/// Turns a `SET` into an `INC` or a `DEC` where that does the same.
void stepToConstants(Program& program);

// renaming.cpp
/// Computes a value in the register that it would be copied to or from.
bool avoidCopies(Program& program);

// caching.cpp
/// Keeps a cell's value in an idle register until it is needed again.
bool cacheCells(Program& program, RegisterSet available);

// cells.cpp
/// Afterwards, the variable `registerCount + n` is the cell with the index n. False if there are too few.
bool placeCells(Program& program, const Conflicts& conflicts, unsigned cells);
/// Writes out the `SET`s that reach each cell.
void addressCells(Program& program, const GameLayout& layout);

// layout.cpp
/// Writes once what several blocks end with.
bool mergeTails(Program& program);
/// `CRSZ` can skip an `INC` or a `DEC` without a jump.
void skipSteps(Program& program);
/// An order with few jumps. It leaves out the blocks that only fail, as those are one piece of code.
std::vector<BlockId> layOutBlocks(const Program& program);
inline bool onlyFails(const Block& block) { return block.code.empty() && block.exit.kind == Exit::Kind::Fail; }
/// In nibbles, which are also its ticks.
unsigned lengthOf(const Instruction& instruction);

} // namespace nzc::click4::nibbles
