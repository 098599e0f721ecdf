// Gives each plane its cells: in the cartridge if it has contents, and else in a square past it.
#pragma once

#include "backends/click4/games/game.h"
#include "backends/click4/games/nibbles/program.h"

namespace nzc::click4::nibbles {

/// 16 by 16 cells.
struct SquareAt {
  unsigned page, column;

  auto operator<=>(const SquareAt&) const = default;
};

/// What the start of the game must do for the planes.
struct Placement {
  std::vector<SquareAt> cleared;
  /// The remainders are in that square, and the quotients in the next.
  std::map<unsigned, SquareAt> divisors;
  unsigned carried = 1;       ///< What the table of carries holds for one.
  bool needsExtraRow = false; ///< Of the tables of sums and carries.
  /// Cells for variables, counting those that are reserved.
  unsigned cells = 0;
};

/// Turns each `Read` and `Write` into a `Load` or a `Store`. Adds tables to the game's sprite sheet.
llvm::Expected<Placement> placePlanes(Program& program, Game& game);

} // namespace nzc::click4::nibbles
