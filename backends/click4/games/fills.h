// The console can only copy, so `fill` and `clear` draw from a patch of each colour.
#pragma once

#include "backends/click4/games/game.h"
#include "ir/builder.h"

namespace nzc::click4 {

struct Area {
  ir::Expr x, y, width, height;
};

class Fills {
public:
  explicit Fills(Game& game) : game(game), module(game.module) {}

  void fill(ir::Builder& code, Area area, ir::Expr colour);

private:
  /// Its width and height are less one, as `DRAW` takes them.
  void drawPatch(ir::Builder& code, const Area& area, const ir::Expr& colour) const;
  bool unroll(ir::Builder& code, const Area& area, const ir::Expr& colour) const;
  ir::FunctionId tiledFill();

  Game& game;
  ir::Module& module;
  std::optional<ir::FunctionId> tiled;
};

} // namespace nzc::click4
