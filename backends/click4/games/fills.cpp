#include "backends/click4/games/fills.h"

#include "backends/click4/games/device.h"

namespace nzc::click4 {

using ir::Expr;

namespace {

/// The low bits, as a leaf that has its range.
Expr masked(ir::Builder& code, Expr value, int64_t mask) {
  ir::Range range = value.range.within({0, mask}) ? value.range : ir::Range{0, mask};
  if (value.isConstant())
    return value.immediate & mask;
  return {ir::Op::Local, code.let(std::move(value) & mask).id, range};
}

} // namespace

void Fills::drawPatch(ir::Builder& code, const Area& area, const Expr& colour) const {
  constexpr int64_t lastSquare = 48;
  const GameLayout& layout = game.layout;
  // With a heap, colours that differ only in their top bit share a square.
  Expr x = layout.hasSquares() ? colour >> 3 << 4 : Expr(lastSquare),
       y = layout.hasSquares() ? ((colour & 7) ^ 15) << 4
           : layout.isStrict   ? colour | int64_t(16) * layout.page()
                               : (colour | GameLayout::firstPatchPage) << 4 | (colour & 8);
  useDevice(code, DeviceOp::Draw, {std::move(x), std::move(y), area.width, area.height, area.x, area.y});
}

/// A few patches take less code than a call.
bool Fills::unroll(ir::Builder& code, const Area& area, const Expr& colour) const {
  int64_t width = area.width.immediate, height = area.height.immediate, tallest = game.layout.patchHeight();
  if (!area.width.isConstant() || !area.height.isConstant() ||
      llvm::divideCeil(width, largestDraw) * llvm::divideCeil(height, tallest) > (game.layout.isStrict ? 8 : 4))
    return false;
  for (int64_t y = 0; y < height; y += tallest)
    for (int64_t x = 0; x < width; x += largestDraw)
      drawPatch(
          code,
          {area.x + x, area.y + y, std::min<int64_t>(width - x, largestDraw) - 1, std::min(height - y, tallest) - 1},
          colour);
  return true;
}

void Fills::fill(ir::Builder& code, Area area, Expr colour) {
  for (Expr* operand : {&area.x, &area.y, &area.width, &area.height})
    *operand = masked(code, std::move(*operand), 255);
  colour = masked(code, std::move(colour), 15);
  game.lastColour = std::max<int64_t>(game.lastColour.value_or(0), colour.range.high);
  if (unroll(code, area, colour))
    return;
  Area drawn{area.x, area.y, area.width - 1, area.height - 1};
  code.when(area.width, [&] {
    code.when(area.height, [&] {
      if (area.width.range.high <= largestDraw && area.height.range.high <= game.layout.patchHeight())
        drawPatch(code, drawn, colour);
      else
        code.call(tiledFill(), {drawn.x, drawn.y, drawn.width, drawn.height, colour});
    });
  });
}

/// Whole patches, and smaller ones at the right and the bottom. It takes what `drawPatch` does.
ir::FunctionId Fills::tiledFill() {
  if (tiled)
    return *tiled;
  tiled = module.addFunction("fill", 5, 0);
  ir::Builder code(module, module.functions[*tiled]);
  auto tile = [&](ir::Variable start, ir::Variable last, int64_t most, llvm::function_ref<void(Expr, Expr)> body) {
    ir::Variable at = code.let(start), left = code.let(last);
    code.loop([&](ir::Label done) {
      ir::Variable part = code.let(left & (most - 1));
      code.when(less(most - 1, left), [&] { code.set(part, most - 1); });
      body(at, part);
      code.leaveIf(less(left, most), done);
      code.set(at, (at + most) & 255);
      code.set(left, left - most);
    });
  };
  tile({0}, {2}, largestDraw, [&](Expr x, Expr width) {
    tile({1}, {3}, game.layout.patchHeight(), [&](const Expr& y, const Expr& height) {
      drawPatch(code, {x, y, width, height}, ir::Variable{4});
    });
  });
  code.returnValues({});
  return *tiled;
}

} // namespace nzc::click4
