// A program that uses the `click4` module runs as native code, with each value in as few nibbles as its range needs.
#pragma once

#include "backends/click4/games/sprite_sheet.h"
#include "backends/click4/tables.h"
#include "backends/click4/tokens/token_program.h"

namespace nzc::click4 {

/// Where a game keeps what is not code. `fill` draws from a patch of each colour, one below the other.
struct GameLayout {
  static constexpr unsigned patchX = 48, heapWords = 768, firstHeapPage = 8;

  bool isStrict;

  unsigned page() const { return isStrict ? tablePage - 1 : tablePage; }
  unsigned variableCells() const { return isStrict ? 256 : 512; }
  unsigned patchY() const { return 16 * (isStrict ? page() : firstHeapPage); }
  unsigned patchHeight() const { return isStrict ? 1 : 8; }
};

/// A module in which the only devices left are those that are instructions.
struct Game {
  ir::Module module;
  GameLayout layout;
  SpriteSheet sprites{layout.page() * 16};
  bool usesPatches = false;
};

/// Places the pictures, and turns `sprite`, `text` and `fill` into `draw`.
llvm::Error expandDevices(Game& game, const backends::EmitOptions& options);
llvm::Expected<Image> assembleGame(const Game& game);
llvm::Expected<Compiled> compileGame(const ir::Module& source, const backends::EmitOptions& options);

} // namespace nzc::click4
