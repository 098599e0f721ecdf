#pragma once

#include "backends/click4/games/lowering/placement.h"

namespace nzc::click4::nibbles {

/// The whole cartridge, with the blocks of the machine code in that order.
Image emitCartridge(const Program& program, llvm::ArrayRef<BlockId> order, const Game& game,
                    const Placement& placement);

/// Checks each `asm` of the game, and notes how long it takes.
llvm::Error measureAssembly(Program& program, const Game& game);

} // namespace nzc::click4::nibbles
