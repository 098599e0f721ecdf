// A program that uses the `click4` module runs as native code, with each value in as few nibbles as its range needs.
// What does not fit that way, or recurs, runs as tokens.
#pragma once

#include "backends/click4/games/sprite_sheet.h"
#include "backends/click4/tokens/token_program.h"

#include <llvm/ADT/BitVector.h>

namespace nzc::click4 {

/// Where a game keeps what is not code. `fill` draws from a patch of each colour, in the last square of a page.
struct GameLayout {
  static constexpr unsigned patchX = 48, firstPatchPage = 8;

  bool isStrict;

  unsigned page() const { return isStrict ? tablePage - 1 : tablePage; }
  unsigned patchHeight() const { return isStrict ? 1 : 8; }
};

/// A module in which the only devices left are those that are instructions.
struct Game {
  ir::Module module;
  GameLayout layout;
  SpriteSheet sprites{layout.page() * 16};
  bool usesPatches = false;
  /// Its memory is regions with tables, and not a heap. See prepare.h.
  bool hasTables = false;
  /// The assignments by which a value can grow without a bound, if it has tables.
  std::vector<ir::Place> endlessGrowth = {};
  std::optional<ir::TokenProgram> tokens = {};
  /// Those that tokens use, which are words of the machine.
  llvm::BitVector sharedGlobals = {};
  /// The code lies in the annex, as it is too large for the cartridge. It can then have no tokens.
  bool isInAnnex = false;

  bool isNative(ir::FunctionId id) const { return !tokens || module.functions[id].isNative; }
  WordMemory words() const { return {module.wordBits, tokens ? tokens->slots : 0, true}; }
  unsigned heapEnd() const { return tokens ? words().heapEnd() : 768; }
  /// The machine keeps its state in the last row of the first square of variables.
  unsigned variableCells() const { return tokens ? 240 : layout.isStrict ? 256 : 512; }
  std::optional<unsigned> addressOfGlobal(unsigned global) const {
    return tokens && sharedGlobals[global] ? std::optional(words().slotAddress(tokens->slotsOfGlobals[global]))
                                           : std::nullopt;
  }
};

/// Places the pictures, and turns `sprite`, `text` and `fill` into `draw`. `data` is that of the module as lowered.
/// In a game with tables, it leaves `fill`, `clear` and the devices of `number`.
llvm::Error expandDevices(Game& game, llvm::ArrayRef<int64_t> data, const backends::EmitOptions& options);
llvm::Expected<Image> assembleGame(const Game& game);
llvm::Expected<Compiled> compileGame(const ir::Module& source, const backends::EmitOptions& options);

} // namespace nzc::click4
