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

Fills::Patch Fills::patchOf(const Expr& colour) const {
  constexpr int64_t lastSquare = 48;
  const GameLayout& layout = game.layout;
  if (layout.hasSquares())
    return {colour >> 3 << 4, ((colour & 7) ^ 15) << 4};
  // With a heap, colours that differ only in their top bit share a square.
  return {lastSquare, layout.isStrict ? colour | int64_t(16) * layout.page()
                                      : (colour | GameLayout::firstPatchPage) << 4 | (colour & 8)};
}

void Fills::drawPatch(ir::Builder& code, const Area& area, const Patch& patch) {
  useDevice(code, DeviceOp::Draw, {patch.x, patch.y, area.width, area.height, area.x, area.y});
}

/// A few patches take less code than a call.
bool Fills::unroll(ir::Builder& code, const Area& area, const Patch& patch) const {
  int64_t width = area.width.immediate, height = area.height.immediate, tallest = game.layout.patchHeight();
  if (!area.width.isConstant() || !area.height.isConstant() ||
      llvm::divideCeil(width, largestDraw) * llvm::divideCeil(height, tallest) > (game.layout.isStrict ? 8 : 4))
    return false;
  for (int64_t y = 0; y < height; y += tallest)
    for (int64_t x = 0; x < width; x += largestDraw)
      drawPatch(
          code,
          {area.x + x, area.y + y, std::min<int64_t>(width - x, largestDraw) - 1, std::min(height - y, tallest) - 1},
          patch);
  return true;
}

void Fills::fill(ir::Builder& code, Area area, Expr colour) {
  for (Expr* operand : {&area.x, &area.y, &area.width, &area.height})
    *operand = masked(code, std::move(*operand), 255);
  colour = masked(code, std::move(colour), 15);
  for (int64_t possible = colour.range.low; possible <= colour.range.high; ++possible)
    game.colours |= 1U << possible;
  Patch patch = patchOf(colour);
  if (unroll(code, area, patch))
    return;
  Area drawn{area.x, area.y, area.width - 1, area.height - 1};
  std::optional<ir::FunctionId>& routine = area.width.is(side) && area.height.is(side) ? tiledForScreen : tiled;
  code.when(area.width, [&] {
    code.when(area.height, [&] {
      if (area.width.range.high <= largestDraw && area.height.range.high <= game.layout.patchHeight())
        return drawPatch(code, drawn, patch);
      routine = routine ? *routine : addTiledFill();
      code.call(*routine, {drawn.x, drawn.y, drawn.width, drawn.height, patch.x, patch.y});
    });
  });
}

/// Whole patches, and smaller ones at the right and the bottom. It takes what `drawPatch` does.
ir::FunctionId Fills::addTiledFill() {
  ir::FunctionId id = module.addFunction("fill", 6, 0);
  ir::Builder code(module, module.functions[id]);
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
      drawPatch(code, {x, y, width, height}, {ir::Variable{4}, ir::Variable{5}});
    });
  });
  code.returnValues({});
  return id;
}

} // namespace nzc::click4
