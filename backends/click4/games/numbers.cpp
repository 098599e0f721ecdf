#include "backends/click4/games/numbers.h"

#include "backends/click4/font.h"
#include "backends/click4/games/device.h"

#include <bitset>

namespace nzc::click4 {
namespace {

using ir::Expr;
using ir::Op;
using ir::Variable;

constexpr unsigned pitch = glyphWidth + 1;
constexpr int64_t blank = 10;
/// Each row of a glyph, with the gap after it, is somewhere in this. So the ten digits take 65 cells, and not 200.
constexpr llvm::StringLiteral strip = "111000010100110";
/// The table has a cell for each 8 × 4 pixels, which two numbers cannot share without running into each other. It lies
/// past the last row, before the host port.
constexpr int64_t tableX = 64, tableY = 255, tableCells = 128;

} // namespace

Numbers::Numbers(Game& game, Fills& fills) : game(game), module(game.module), fills(fills) {
  bool drawsNumbers = false;
  for (const ir::Function& function : module.functions)
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) {
      std::optional<DeviceOp> op = deviceOpOf(module, stmt);
      if (op == DeviceOp::Clear)
        backgrounds =
            join(backgrounds, stmt.operands[0].range.within({0, 15}) ? stmt.operands[0].range : ir::Range{0, 15});
      if (op != DeviceOp::Number)
        return;
      drawsNumbers = true;
      usesTable |= !game.layout.isStrict && !(stmt.operands[0].isConstant() && stmt.operands[1].isConstant());
    });
  if (drawsNumbers && backgrounds.high)
    background = module.globals++;
}

/// For each row there is a run of 16 cells, which says where in the strip each digit's is.
std::optional<Numbers::Font> Numbers::placeFont() {
  std::vector<std::optional<uint8_t>> pixels, rows(size_t(16) * glyphHeight);
  for (char pixel : strip)
    pixels.emplace_back(pixel == '1' ? 15 : 0);
  for (unsigned row = 0; row < glyphHeight; ++row)
    for (unsigned glyph = 0; glyph < blank + !background; ++glyph)
      rows[16 * row + glyph] = strip.find(std::bitset<pitch>(glyphRow("0123456789 "[glyph], row) << 1).to_string());
  std::optional<unsigned> rowsAt = game.sprites.placeTable(rows), stripAt = game.sprites.placeTable(pixels);
  return rowsAt && stripAt ? std::optional(Font{*stripAt, *rowsAt}) : std::nullopt;
}

void Numbers::drawGlyph(ir::Builder& code, Font font, const Expr& glyph, const Expr& x, const Expr& y) {
  int64_t firstRun = font.rows % side / 16;
  Variable run = code.let(firstRun), at = code.let(y);
  code.loop([&](ir::Label done) {
    Expr offset = useDevice(code, DeviceOp::Peek, {(run << 4) + glyph, font.rows / side})[0] & 15;
    useDevice(code, DeviceOp::Draw, {font.strip % side + offset, font.strip / side, pitch - 1, 0, x, at});
    code.set(at, at + 1);
    code.set(run, run + 1);
    code.leaveIf(equal(run, firstRun + glyphHeight), done);
  });
}

void Numbers::addRoutine(Font font) {
  routine = module.addFunction("number", 4, 1);
  ir::Builder code(module, module.functions[*routine]);
  Variable x{0}, y{1}, value{2}, before{3}, count = code.let(0);
  // The digits come out from the lowest, so they wait in a row of cells.
  int64_t rowX = game.layout.addressOfCell(0) % side, rowY = game.layout.addressOfCell(0) / side;
  code.loop([&](ir::Label done) {
    useDevice(code, DeviceOp::Poke, {rowX + count, rowY, value % 10});
    code.set(count, (count + 1) & 15);
    code.set(value, value / 10);
    code.leaveIf(!value, done);
  });
  Variable left = code.let(count);
  code.loop([&](ir::Label done) {
    Variable glyph = code.let(blank);
    code.when(
        left,
        [&] {
          code.set(left, left - 1);
          code.set(glyph, useDevice(code, DeviceOp::Peek, {rowX + left, rowY})[0] & 15);
          if (background)
            drawGlyph(code, font, glyph, x, y);
        },
        [&] {
          code.leaveIf(!before, done);
          if (background)
            fills.fill(code, {x, y, pitch, glyphHeight}, Expr(Op::Global, *background, backgrounds));
        });
    if (!background)
      drawGlyph(code, font, glyph, x, y);
    code.when(before, [&] { code.set(before, before - 1); });
    code.set(x, (x + pitch) & 255);
  });
  code.returnValues({count});
}

bool Numbers::draw(ir::Builder& code, Expr x, Expr y, Expr value) {
  if (!routine) {
    std::optional<Font> font = placeFont();
    if (!font)
      return false;
    addRoutine(*font);
  }
  x = code.share(std::move(x));
  y = code.share(std::move(y));
  auto call = [&](Expr before) { return code.call(*routine, {x & 255, y & 255, value, std::move(before)})[0]; };
  if (usesTable) {
    Expr cell = code.share(tableX + ((y & 60) << 1) + (x >> 3 & 7));
    useDevice(code, DeviceOp::Poke, {cell, tableY, call(useDevice(code, DeviceOp::Peek, {cell, tableY})[0] & 15)});
    return true;
  }
  // With --strict-ram there is no table, and a call whose place varies has one count for all its places.
  unsigned global = module.globals;
  if (x.isConstant() && y.isConstant())
    global = globals.try_emplace({x.immediate, y.immediate}, global).first->second;
  module.globals += global == module.globals;
  code.setGlobal(global, call({Op::Global, global}));
  return true;
}

Expr Numbers::noteBackground(ir::Builder& code, Expr colour) const {
  ir::Range range = colour.range;
  colour = code.share(std::move(colour));
  colour.range = range;
  if (background)
    code.setGlobal(*background, colour & 15);
  return colour;
}

void Numbers::clearAtStart() const {
  if (!usesTable)
    return;
  ir::prepend(module, module.functions[0], [&](ir::Builder& code) {
    Variable cell = code.let(tableX);
    code.loopWhile(less(cell, tableX + tableCells), [&] {
      useDevice(code, DeviceOp::Poke, {cell, tableY, 0});
      code.set(cell, cell + 1);
    });
  });
}

} // namespace nzc::click4
