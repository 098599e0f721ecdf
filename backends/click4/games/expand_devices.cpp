// Assumes an optimised module, in which the strings of the device's operations are constants. Leaves only the
// operations that are native code.
#include "backends/click4/games/game_program.h"

#include "backends/click4/games/number_widths.h"
#include "backends/click4/games/reach.h"
#include "ir/builder.h"

namespace nzc::click4 {
namespace {

using ir::Expr;
using ir::Op;

Picture digitGlyphs() { return renderText("0123456789", 15); }

class DeviceExpander {
public:
  DeviceExpander(Game& game, llvm::ArrayRef<int64_t> data, const backends::EmitOptions& options)
      : game(game), module(game.module), data(data), options(options) {}

  llvm::Error run() {
    // At the left edge, a digit's place needs no addition.
    if (Reach::ofDevices(module, {DeviceOp::Glyphs}).isAnywhere())
      game.sprites.place(digitGlyphs());
    NumberWidths widths(game);
    for (size_t id = 0, count = module.functions.size(); id < count; ++id)
      ir::rewriteStmts(module.functions[id].body, [&](ir::Stmt& stmt, ir::Body& out) {
        ir::Builder code(module, module.functions[id], out, stmt.place);
        expand(code, stmt, widths);
      });
    widths.clearAtStart();
    return std::move(errors);
  }

private:
  void expand(ir::Builder& code, ir::Stmt& stmt, NumberWidths& widths) {
    if (stmt.op != Op::Device)
      return code.emit(std::move(stmt));
    switch (*deviceOpOf(module, stmt)) {
    case DeviceOp::Sprite: return expandSprite(code, stmt);
    case DeviceOp::Glyphs: return setResults(code, stmt, place(code, digitGlyphs()));
    case DeviceOp::Text: return expandText(code, stmt.operands);
    case DeviceOp::Fill: return expandFill(code, stmt.operands);
    case DeviceOp::Clear: return expandClear(code, widths.noteBackground(code, stmt.operands[0]));
    case DeviceOp::MakeWay:
      return widths.makeWay(code, stmt.operands, [&](std::vector<Expr> area) { expandFill(code, std::move(area)); });
    case DeviceOp::Asm:
      return void(useDevice(code, DeviceOp::Assembly, {module.internText(literal(code, stmt.operands))}));
    default: return code.emit(std::move(stmt));
    }
  }

  static void setResults(ir::Builder& code, const ir::Stmt& stmt, llvm::ArrayRef<Expr> values) {
    assert(stmt.results.size() <= values.size());
    for (auto [result, value] : llvm::zip(stmt.results, values))
      code.set({result}, value);
  }

  void fail(const ir::Builder& code, const llvm::Twine& message) {
    errors = joinErrors(std::move(errors), errorAt(module, code.place, message));
  }

  /// The string in the first two operands. In place of an address, one that is written in the call has the
  /// complement of its number among the texts, and one of a single byte has that byte.
  std::string literal(const ir::Builder& code, llvm::ArrayRef<Expr> operands) {
    if (!operands[0].isConstant() || !operands[1].isConstant())
      return fail(code, "this needs a string that is written out here"), "";
    int64_t start = operands[0].immediate, size = operands[1].immediate;
    if (start < 0)
      return module.texts[~start];
    assert(size <= 1 || size_t(start + size) <= data.size());
    return size > 1 ? std::string(data.begin() + start, data.begin() + start + size) : std::string(size, char(start));
  }

  std::vector<Expr> place(const ir::Builder& code, const Picture& picture) {
    auto corner = game.sprites.place(picture);
    if (!corner)
      fail(code, "the cartridge has no room left for this picture");
    return {corner ? corner->first : 0, corner ? corner->second : 0, picture.width - 1, picture.height - 1};
  }

  llvm::Expected<Picture> readSprite(llvm::StringRef text) const {
    if (!text.endswith_insensitive(".png"))
      return parseSprite(text);
    std::optional<Source> file = options.readBeside ? options.readBeside(text) : std::nullopt;
    return file ? decodePicture(file->text) : failure("cannot read " + text);
  }

  void expandSprite(ir::Builder& code, const ir::Stmt& stmt) {
    llvm::Expected<Picture> picture = readSprite(literal(code, stmt.operands));
    if (!picture)
      return fail(code, toString(picture.takeError()));
    if (picture->cells.empty() || std::max(picture->width, picture->height) > largestDraw)
      return fail(code, "a sprite has 1 to 16 rows and columns");
    setResults(code, stmt, place(code, *picture));
  }

  void draw(ir::Builder& code, std::vector<Expr> source, Expr x, Expr y) {
    source.insert(source.end(), {std::move(x), std::move(y)});
    useDevice(code, DeviceOp::Draw, std::move(source));
  }

  /// The operands are the string, x, y and the colour.
  void expandText(ir::Builder& code, llvm::ArrayRef<Expr> operands) {
    constexpr size_t perDraw = 4;
    std::string text = literal(code, operands);
    if (!operands[4].isConstant())
      return fail(code, "the colour of a text must be a constant");
    Expr x = code.share(operands[2]), y = code.share(operands[3]);
    for (size_t start = 0; start < text.size(); start += perDraw)
      draw(code, place(code, renderText(text.substr(start, perDraw), operands[4].immediate & 15)),
           x + int64_t(4 * start), y);
  }

  /// Colours that differ only in their top bit share a page.
  Expr patchY(ir::Builder& code, Expr colour) const {
    colour = code.share(std::move(colour) & 15);
    return game.layout.isStrict ? colour | int64_t(16) * game.layout.page()
                                : (colour | GameLayout::firstPatchPage) << 4 | (colour & 8);
  }

  /// The operands are x, y, width, height and the colour.
  void drawPatch(ir::Builder& code, llvm::ArrayRef<Expr> operands) {
    draw(code, {GameLayout::patchX, patchY(code, operands[4]), operands[2] - 1, operands[3] - 1}, operands[0],
         operands[1]);
  }

  /// A few patches take less code than the loops.
  bool unrollFill(ir::Builder& code, std::vector<Expr>& operands) {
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

  void expandFill(ir::Builder& code, std::vector<Expr> operands) {
    game.usesPatches = true;
    if (operands[2].range.within({1, largestDraw}) && operands[3].range.within({1, game.layout.patchHeight()}))
      return drawPatch(code, operands);
    if (unrollFill(code, operands))
      return;
    if (!tiledFill)
      buildTiledFill();
    for (Expr& operand : operands)
      operand = operand & 255;
    code.call(*tiledFill, std::move(operands));
  }

  void expandClear(ir::Builder& code, const Expr& colour) {
    game.usesPatches = true;
    int64_t height = game.layout.patchHeight();
    useDevice(code, DeviceOp::Cover, {GameLayout::patchX, patchY(code, colour), largestDraw - 1, height - 1, 0, 0});
  }

  /// Whole patches, and smaller ones at the right and the bottom.
  void buildTiledFill() {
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

  Game& game;
  ir::Module& module;
  llvm::ArrayRef<int64_t> data;
  const backends::EmitOptions& options;
  std::optional<ir::FunctionId> tiledFill;
  llvm::Error errors = llvm::Error::success();
};

} // namespace

llvm::Error expandDevices(Game& game, llvm::ArrayRef<int64_t> data, const backends::EmitOptions& options) {
  return DeviceExpander(game, data, options).run();
}

} // namespace nzc::click4
