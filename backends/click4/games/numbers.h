// A number that is shorter than the last one in its place must wipe out the digits that it no longer covers. The screen
// cannot be read, so the game remembers how many digits each number had.
#pragma once

#include "backends/click4/games/fills.h"

namespace nzc::click4 {

class Numbers {
public:
  Numbers(Game& game, Fills& fills);

  /// False if the cartridge has no room for the picture of the digits.
  bool draw(ir::Builder& code, ir::Expr x, ir::Expr y, ir::Expr value);
  /// What is wiped gets the colour of the last `clear`. Gives the colour back.
  ir::Expr noteBackground(ir::Builder& code, ir::Expr colour) const;
  void clearAtStart() const;

private:
  /// Addresses in the cartridge.
  struct Font {
    unsigned strip, rows;
  };

  std::optional<Font> placeFont();
  static void drawGlyph(ir::Builder& code, Font font, const ir::Expr& glyph, const ir::Expr& x, const ir::Expr& y);
  void addRoutine(Font font);

  Game& game;
  ir::Module& module;
  Fills& fills;
  /// Takes x, y, the value and the count of the digits that were there. Gives the new count.
  std::optional<ir::FunctionId> routine;
  /// If a place is not a constant, all counts are in a table in memory. Otherwise each place has a global.
  bool usesTable = false;
  std::map<std::pair<int64_t, int64_t>, unsigned> globals;
  ir::Range backgrounds = ir::Range::exactly(0);
  std::optional<unsigned> background; ///< A global, if that can be other than 0.
};

} // namespace nzc::click4
