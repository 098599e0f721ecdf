// A game on its way to a cartridge.
#pragma once

#include "backends/click4/assembly/assembly.h"
#include "backends/click4/games/sprite_sheet.h"
#include "backends/click4/tokens/word_memory.h"
#include "ir/isa/tokens.h"

#include <llvm/ADT/BitVector.h>

namespace nzc::click4 {

/// Where a game keeps what is not code. docs/click4.md has a map.
struct GameLayout {
  /// `fill` draws from a patch of each colour, in the pages from this one on.
  static constexpr unsigned firstPatchPage = 8;
  /// The cells beside the tables start with those of `asm`, which `number` uses too, and one that keeps the clock
  /// meanwhile.
  static constexpr unsigned clockCell = assemblyCells, firstCell = clockCell + 1;
  /// The token machine keeps its state in the last row of their first square.
  static constexpr unsigned cellsBesideTokens = 240;

  bool isStrict;
  /// The words of a heap take most of the memory past the cartridge.
  bool hasWords;

  unsigned page() const { return isStrict ? tablePage - 1 : tablePage; }
  unsigned addressOfCell(unsigned index) const { return Digit::cell(index).address(page()); }
  /// Whether there are squares of 16 by 16 cells to give out.
  bool hasSquares() const { return !isStrict && !hasWords; }
  unsigned patchHeight() const { return hasSquares() ? 16 : isStrict ? 1 : 8; }
  /// That get tables. The start of the game needs three registers for each.
  unsigned mostDivisors() const { return hasSquares() ? 3 : 0; }
};

struct Game {
  ir::Module module;
  GameLayout layout;
  SpriteSheet sprites{layout.page() * 16};
  /// One bit for each that it may fill with.
  uint16_t colours = 0;
  /// With `peek`, `poke` or `asm`. Otherwise the rows that are kept for its author are free.
  bool usesMemoryItself = false;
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
  std::optional<unsigned> addressOfGlobal(unsigned global) const {
    return tokens && sharedGlobals[global] ? std::optional(words().slotAddress(tokens->slotsOfGlobals[global]))
                                           : std::nullopt;
  }
  /// With squares, the colours from 0 go up the first column from the last page, and those from 8 up the second.
  bool hasPatchAt(unsigned page, unsigned column) const { return column < 2 && colours >> (8 * column + 15 - page); }
};

/// Places the pictures, and turns `sprite` and `text` into `draw`. `data` is that of the module as lowered.
llvm::Error expandDevices(Game& game, llvm::ArrayRef<int64_t> data, const backends::EmitOptions& options);
/// Turns `fill`, `clear` and `number` into `draw`, in the way that suits the ranges of their operands.
llvm::Error expandDrawing(Game& game);

} // namespace nzc::click4
