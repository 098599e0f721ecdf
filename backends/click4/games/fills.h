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
  struct Patch {
    ir::Expr x, y;
  };

  Patch patchOf(const ir::Expr& colour) const;
  /// Its width and height are less one, as `DRAW` takes them.
  static void drawPatch(ir::Builder& code, const Area& area, const Patch& patch);
  bool unroll(ir::Builder& code, const Area& area, const Patch& patch) const;
  ir::FunctionId addTiledFill();

  Game& game;
  ir::Module& module;
  /// The whole screen has a copy of its own, as both then take fewer arguments and fewer loops.
  std::optional<ir::FunctionId> tiled, tiledForScreen;
};

} // namespace nzc::click4
