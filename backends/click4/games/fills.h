// The console can only copy, so `fill` and `clear` draw from a patch of each colour.
#pragma once

#include "backends/click4/games/game_program.h"
#include "ir/builder.h"

namespace nzc::click4 {

class Fills {
public:
  explicit Fills(Game& game) : game(game), module(game.module) {}

  /// The operands are x, y, width, height and the colour.
  void fill(ir::Builder& code, std::vector<ir::Expr> operands);
  void clear(ir::Builder& code, const ir::Expr& colour);

private:
  ir::Expr patchY(ir::Builder& code, ir::Expr colour) const;
  void drawPatch(ir::Builder& code, llvm::ArrayRef<ir::Expr> operands);
  bool unroll(ir::Builder& code, std::vector<ir::Expr>& operands);
  void buildTiledFill();

  Game& game;
  ir::Module& module;
  std::optional<ir::FunctionId> tiledFill;
};

} // namespace nzc::click4
