// How often a loop can go round, so that the clock need not count as it runs.
#pragma once

#include "backends/click4/games/nibbles/program.h"

namespace nzc::click4::nibbles {

/// `before` is what comes before the loop in its own body.
Loop boundsOf(const ir::Stmt& loop, llvm::ArrayRef<ir::Stmt> before);

} // namespace nzc::click4::nibbles
