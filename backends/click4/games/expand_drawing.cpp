#include "backends/click4/games/numbers.h"
#include "backends/click4/games/reach.h"

namespace nzc::click4 {

llvm::Error expandDrawing(Game& game) {
  ir::Module& module = game.module;
  game.usesMemoryItself = Reach::ofDevices(module, {DeviceOp::Peek, DeviceOp::Poke, DeviceOp::Assembly}).isAnywhere();
  Fills fills(game);
  Numbers numbers(game, fills);
  std::optional<ir::Place> lacksRoom;
  for (size_t id = 0, count = module.functions.size(); id < count; ++id)
    ir::rewriteStmts(module.functions[id].body, [&](ir::Stmt& stmt, ir::Body& out) {
      ir::Builder code(module, module.functions[id], out, stmt.place);
      std::optional<DeviceOp> op = deviceOpOf(module, stmt);
      const std::vector<ir::Expr>& operands = stmt.operands;
      if (op == DeviceOp::Fill)
        fills.fill(code, {operands[0], operands[1], operands[2], operands[3]}, operands[4]);
      else if (op == DeviceOp::Clear)
        fills.fill(code, {0, 0, side, side}, numbers.noteBackground(code, operands[0]));
      else if (op != DeviceOp::Number)
        code.emit(std::move(stmt));
      else if (!numbers.draw(code, operands[0], operands[1], operands[2]))
        lacksRoom = lacksRoom.value_or(stmt.place);
    });
  numbers.clearAtStart();
  return lacksRoom ? errorAt(module, *lacksRoom, "the cartridge has no room left for the picture of the digits")
                   : llvm::Error::success();
}

} // namespace nzc::click4
