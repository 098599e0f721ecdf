#include "backends/click4/games/fills.h"

#include "backends/click4/games/device.h"

namespace nzc::click4 {

using ir::Expr;

/// Colours that differ only in their top bit share a page.
Expr Fills::patchY(ir::Builder& code, Expr colour) const {
  colour = code.share(std::move(colour) & 15);
  return game.layout.isStrict ? colour | int64_t(16) * game.layout.page()
                              : (colour | GameLayout::firstPatchPage) << 4 | (colour & 8);
}

/// The operands are x, y, width, height and the colour.
void Fills::drawPatch(ir::Builder& code, llvm::ArrayRef<Expr> operands) {
  useDevice(
      code, DeviceOp::Draw,
      {GameLayout::patchX, patchY(code, operands[4]), operands[2] - 1, operands[3] - 1, operands[0], operands[1]});
}

/// A few patches take less code than the loops.
bool Fills::unroll(ir::Builder& code, std::vector<Expr>& operands) {
  constexpr uint64_t mostPatches = 8;
  int64_t width = operands[2].immediate & 255, height = operands[3].immediate & 255,
          tallest = game.layout.patchHeight();
  if (!operands[2].isConstant() || !operands[3].isConstant() ||
      llvm::divideCeil(width, largestDraw) * llvm::divideCeil(height, tallest) > mostPatches)
    return false;
  for (Expr& operand : operands)
    operand = code.share(operand & 255);
  for (int64_t y = 0; y < height; y += tallest)
    for (int64_t x = 0; x < width; x += largestDraw)
      drawPatch(code, {operands[0] + x, operands[1] + y, std::min<int64_t>(width - x, largestDraw),
                       std::min(height - y, tallest), operands[4]});
  return true;
}

void Fills::fill(ir::Builder& code, std::vector<Expr> operands) {
  game.usesPatches = true;
  if (operands[2].range.within({1, largestDraw}) && operands[3].range.within({1, game.layout.patchHeight()}))
    return drawPatch(code, operands);
  if (unroll(code, operands))
    return;
  if (!tiledFill)
    buildTiledFill();
  for (Expr& operand : operands)
    operand = operand & 255;
  code.call(*tiledFill, std::move(operands));
}

void Fills::clear(ir::Builder& code, const Expr& colour) {
  game.usesPatches = true;
  int64_t height = game.layout.patchHeight();
  useDevice(code, DeviceOp::Cover, {GameLayout::patchX, patchY(code, colour), largestDraw - 1, height - 1, 0, 0});
}

/// Whole patches, and smaller ones at the right and the bottom.
void Fills::buildTiledFill() {
  tiledFill = module.addFunction("fill", 5, 0);
  ir::Builder code(module, module.functions[*tiledFill]);
  auto tile = [&](ir::Variable start, ir::Variable length, int64_t most, llvm::function_ref<void(Expr, Expr)> body) {
    ir::Variable at = code.let(start), left = code.let(length);
    code.loopWhile(left, [&] {
      ir::Variable part = code.let(left);
      code.when(less(most, left), [&] { code.set(part, most); });
      body(at, part);
      code.set(at, (at + most) & 255);
      code.set(left, (left - part) & 255);
    });
  };
  tile({1}, {3}, game.layout.patchHeight(), [&](Expr y, Expr height) {
    tile({0}, {2}, largestDraw, [&](const Expr& x, const Expr& width) {
      drawPatch(code, {x, y, width, height, ir::Variable{4}});
    });
  });
  code.returnValues({});
}

} // namespace nzc::click4
