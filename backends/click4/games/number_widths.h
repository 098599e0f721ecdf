// A number that is shorter than the last one in its place must wipe out the digits that it no longer covers. The screen
// cannot be read, so the game remembers how wide each number was.
#pragma once

#include "backends/click4/games/game_program.h"
#include "ir/builder.h"

namespace nzc::click4 {

class NumberWidths {
public:
  using Fill = llvm::function_ref<void(std::vector<ir::Expr> area)>;

  explicit NumberWidths(Game& game);

  /// The operands are the number's x and y, and the last column of its digits after the first, or 0 if it has none.
  /// `fill` takes what the device `fill` does.
  void makeWay(ir::Builder& code, llvm::ArrayRef<ir::Expr> operands, Fill fill);
  /// What is wiped gets the colour of the last `clear`. Gives the colour back.
  ir::Expr noteBackground(ir::Builder& code, ir::Expr colour) const;
  void clearAtStart() const;

private:
  /// Records the new width and gives the old.
  ir::Expr exchange(ir::Builder& code, const ir::Expr& x, const ir::Expr& y, const ir::Expr& width);

  ir::Module& module;
  /// If a place is not a constant, all widths are in a table in memory. Otherwise each place has a global.
  bool usesTable = false;
  std::map<std::pair<int64_t, int64_t>, unsigned> globals;
  std::optional<unsigned> background;
};

} // namespace nzc::click4
