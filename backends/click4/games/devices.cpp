#include "backends/click4/games/game_program.h"

#include "ir/builder.h"

namespace nzc::click4 {
namespace {

using ir::Expr;
using ir::Op;

class DeviceExpander {
public:
  DeviceExpander(Game& game, const backends::EmitOptions& options)
      : game(game), module(game.module), options(options) {}

  llvm::Error run() {
    for (size_t id = 0, count = module.functions.size(); id < count; ++id)
      ir::rewriteStmts(module.functions[id].body, [&](ir::Stmt& stmt, ir::Body& out) {
        ir::Builder code(module, module.functions[id], out, stmt.place);
        std::string name = stmt.op == Op::Device ? module.texts[stmt.immediate] : "";
        if (name == "sprite" || name == "glyphs")
          expandSprite(code, stmt, name == "glyphs");
        else if (name == "text")
          expandText(code, stmt.operands);
        else if (name == "fill")
          expandFill(code, stmt.operands);
        else if (name == "clear")
          expandClear(code, stmt.operands[0]);
        else if (name == "asm")
          code.perform(Op::Device, module.internText("asm " + literal(code, stmt.operands)));
        else
          code.emit(std::move(stmt));
      });
    return std::move(errors);
  }

private:
  void fail(const ir::Builder& code, const llvm::Twine& message) {
    errors = joinErrors(std::move(errors), errorAt(module, code.place, message));
  }

  /// The string in the first two operands. One of a single byte holds that byte in place of an address.
  std::string literal(const ir::Builder& code, llvm::ArrayRef<Expr> operands) {
    if (!operands[0].isConstant() || !operands[1].isConstant())
      return fail(code, "this needs a string that is written out here"), "";
    int64_t start = operands[0].immediate, size = operands[1].immediate;
    return size > 1 ? std::string(module.data.begin() + start, module.data.begin() + start + size)
                    : std::string(size, char(start));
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
    std::optional<frontend::Source> file = options.readBeside ? options.readBeside(text) : std::nullopt;
    return file ? decodePicture(file->text) : failure("cannot read " + text);
  }

  void expandSprite(ir::Builder& code, const ir::Stmt& stmt, bool isGlyphs) {
    llvm::Expected<Picture> picture =
        isGlyphs ? renderText("0123456789", 15) : readSprite(literal(code, stmt.operands));
    if (!picture)
      return fail(code, toString(picture.takeError()));
    if (!isGlyphs && (picture->cells.empty() || std::max(picture->width, picture->height) > largestDraw))
      return fail(code, "a sprite has 1 to 16 rows and columns");
    for (auto [result, value] : llvm::zip(stmt.results, place(code, *picture)))
      code.set({result}, value);
  }

  void draw(ir::Builder& code, std::vector<Expr> source, Expr x, Expr y) {
    source.insert(source.end(), {std::move(x), std::move(y)});
    code.perform(Op::Device, module.internText("draw"), std::move(source));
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

  /// The operands are x, y, width, height and the colour.
  void drawPatch(ir::Builder& code, llvm::ArrayRef<Expr> operands) {
    draw(code,
         {GameLayout::patchX, game.layout.patchY() + (operands[4] & 15) * game.layout.patchHeight(), operands[2] - 1,
          operands[3] - 1},
         operands[0], operands[1]);
  }

  void expandFill(ir::Builder& code, std::vector<Expr> operands) {
    game.usesPatches = true;
    if (operands[2].range.within({1, largestDraw}) && operands[3].range.within({1, game.layout.patchHeight()}))
      return drawPatch(code, operands);
    if (!tiledFill)
      buildTiledFill();
    for (Expr& operand : operands)
      operand = operand & 255;
    code.call(*tiledFill, std::move(operands));
  }

  void expandClear(ir::Builder& code, const Expr& colour) {
    game.usesPatches = true;
    int64_t height = game.layout.patchHeight();
    code.perform(
        Op::Device, module.internText("clear"),
        {GameLayout::patchX, game.layout.patchY() + (colour & 15) * height, largestDraw - 1, height - 1, 0, 0});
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
      tile({0}, {2}, largestDraw, [&](Expr x, Expr width) { drawPatch(code, {x, y, width, height, ir::Variable{4}}); });
    });
    code.returnValues({});
  }

  Game& game;
  ir::Module& module;
  const backends::EmitOptions& options;
  std::optional<ir::FunctionId> tiledFill;
  llvm::Error errors = llvm::Error::success();
};

} // namespace

llvm::Error expandDevices(Game& game, const backends::EmitOptions& options) {
  return DeviceExpander(game, options).run();
}

} // namespace nzc::click4
