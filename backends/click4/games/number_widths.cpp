#include "backends/click4/games/number_widths.h"

#include "backends/click4/games/device.h"

namespace nzc::click4 {
namespace {

using ir::Expr;
using ir::Op;

constexpr int64_t digitWidth = 4, digitHeight = 5;
/// The table has a cell for each 8 × 4 pixels, which two numbers cannot share without running into each other. It lies
/// past the last row, before the host port.
constexpr int64_t tableX = 64, tableY = 255, tableCells = 128;

} // namespace

NumberWidths::NumberWidths(Game& game) : module(game.module) {
  bool drawsNumbers = false, clearsInColour = false;
  for (const ir::Function& function : module.functions)
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) {
      std::optional<DeviceOp> op = deviceOpOf(module, stmt);
      clearsInColour |= op == DeviceOp::Clear && !stmt.operands[0].is(0);
      if (op != DeviceOp::MakeWay)
        return;
      drawsNumbers = true;
      usesTable |= !game.layout.isStrict && !(stmt.operands[0].isConstant() && stmt.operands[1].isConstant());
    });
  if (drawsNumbers && clearsInColour)
    background = module.globals++;
}

Expr NumberWidths::exchange(ir::Builder& code, const Expr& x, const Expr& y, const Expr& width) {
  if (usesTable) {
    Expr cell = code.share(tableX + ((y & 60) << 1) + (x >> 3 & 7));
    ir::Variable old = useDevice(code, DeviceOp::Peek, {cell, tableY})[0];
    useDevice(code, DeviceOp::Poke, {cell, tableY, width});
    return old & 15;
  }
  // With --strict-ram there is no table, and a call whose place varies has one width for all its places.
  unsigned global = module.globals;
  if (x.isConstant() && y.isConstant())
    global = globals.try_emplace({x.immediate, y.immediate}, global).first->second;
  module.globals += global == module.globals;
  ir::Variable old = code.let({Op::Global, global});
  code.setGlobal(global, width);
  return old;
}

void NumberWidths::makeWay(ir::Builder& code, llvm::ArrayRef<Expr> operands, Fill fill) {
  Expr x = code.share(operands[0]), y = code.share(operands[1]), lastColumn = code.share(operands[2]);
  Expr before = code.share(exchange(code, x, y, lastColumn));
  // Wiping all of the old number takes less code than finding what the new one leaves of it.
  code.when(!equal(before, lastColumn), [&] {
    Expr width = before + 1;
    width.range = {1, largestDraw};
    fill({x + digitWidth, y, width, digitHeight, background ? Expr(Op::Global, *background) : 0});
  });
}

Expr NumberWidths::noteBackground(ir::Builder& code, Expr colour) const {
  colour = code.share(std::move(colour));
  if (background)
    code.setGlobal(*background, colour & 15);
  return colour;
}

void NumberWidths::clearAtStart() const {
  if (!usesTable)
    return;
  ir::prepend(module, module.functions[0], [&](ir::Builder& code) {
    ir::Variable cell = code.let(tableX);
    code.loopWhile(less(cell, tableX + tableCells), [&] {
      useDevice(code, DeviceOp::Poke, {cell, tableY, 0});
      code.set(cell, cell + 1);
    });
  });
}

} // namespace nzc::click4
