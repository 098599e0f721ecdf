// From a game as it was lowered to the IR that its code is written from.
#pragma once

#include "backends/click4/games/game.h"

namespace nzc::click4 {

/// What a game with pools may give up so as to fit.
struct Bounds {
  /// A list that the compiler finds no bound for raises MemoryError beyond this length.
  int64_t mostItems = 255;
  /// Each value of `Game::endlessGrowth` raises OverflowError beyond 16 bits.
  bool boundsGrowth = false;
  /// With that, those that say where to draw raise it beyond 8 bits, which is far off the screen.
  bool boundsCoordinates = false;
};

/// A source with pools gives a game with tables, and fails if it needs a heap after all, or its functions call each
/// other. In that game:
/// - Each region has addresses of its own from 0. The ranges of its addresses are natural, and bound its size.
/// - A region's words lie within its table and the ranges of what is stored. With no store, it is a constant table.
/// - A table of zeros asks for a cleared region. A word that no table gives is not used before it is written.
/// In either kind, only the operations and the devices that `generateCode` takes are left.
llvm::Expected<Game> prepare(const ir::Module& source, const backends::EmitOptions& options, Bounds bounds = {});

} // namespace nzc::click4
