// From the IR of a game to its cartridge, by way of nibbles/, lowering/ and machine/.
#pragma once

#include "backends/click4/games/game.h"
#include "backends/click4/tokens/token_program.h"

namespace nzc::click4 {

/// For `expandMissing`.
ir::Support nativeSupport(ir::Op op, ir::Safety safety, llvm::ArrayRef<ir::Expr> operands);

/// The module has only what `nativeSupport` allows, and the devices that are instructions. If the result is larger
/// than `wantedSize`, it trades speed for room and takes longer to search; for 0 it always does.
llvm::Expected<Compiled> generateCode(const Game& game, size_t wantedSize);

} // namespace nzc::click4
