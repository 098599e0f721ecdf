// Assumes an optimised module, so that what is constant shows.
#include "backends/click4/games/game.h"

#include "backends/click4/games/device.h"
#include "backends/click4/games/text_choices.h"
#include "ir/builder.h"

namespace nzc::click4 {
namespace {

using ir::Expr;

/// Emits the code of the first choice whose test holds. The last needs no test.
template <class Choice>
void choose(ir::Builder& code, llvm::ArrayRef<Choice> choices, llvm::function_ref<Expr(const Choice&)> test,
            llvm::function_ref<void(const Choice&)> emit) {
  if (choices.size() == 1)
    emit(choices.front());
  else if (!choices.empty())
    code.when(
        test(choices.front()), [&] { emit(choices.front()); }, [&] { choose(code, choices.drop_front(), test, emit); });
}

class DeviceExpander {
public:
  DeviceExpander(Game& game, llvm::ArrayRef<int64_t> data, const backends::EmitOptions& options)
      : game(game), module(game.module), original(game.module), texts(original, data), options(options) {}

  llvm::Error run() {
    for (size_t id = 0, count = module.functions.size(); id < count; ++id)
      ir::rewriteStmts(module.functions[id].body, [&](ir::Stmt& stmt, ir::Body& out) {
        ir::Builder code(module, module.functions[id], out, stmt.place);
        expand(code, id, stmt);
      });
    return std::move(errors);
  }

private:
  void expand(ir::Builder& code, ir::FunctionId function, ir::Stmt& stmt) {
    std::optional<DeviceOp> op = deviceOpOf(module, stmt);
    if (!op)
      return code.emit(std::move(stmt));
    switch (*op) {
    case DeviceOp::Sprite: return expandSprite(code, stmt);
    case DeviceOp::Text: return expandText(code, function, stmt.operands);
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

  /// The string in the first two operands.
  std::string literal(const ir::Builder& code, llvm::ArrayRef<Expr> operands) {
    std::optional<std::string> text;
    if (operands[0].isConstant() && operands[1].isConstant())
      text = texts.stringAt(operands[0].immediate, operands[1].immediate);
    if (!text)
      fail(code, "this needs a string that is written out here");
    return text.value_or("");
  }

  std::vector<Expr> place(const ir::Builder& code, const Picture& picture) {
    auto corner = game.sprites.place(picture);
    if (!corner)
      fail(code, "the cartridge has no room left for this picture");
    return {corner ? corner->first : 0, corner ? corner->second : 0, picture.width - 1, picture.height - 1};
  }

  void expandSprite(ir::Builder& code, const ir::Stmt& stmt) {
    llvm::Expected<Picture> picture = readSprite(literal(code, stmt.operands), options.readBeside);
    if (!picture)
      return fail(code, toString(picture.takeError()));
    setResults(code, stmt, place(code, *picture));
  }

  void draw(ir::Builder& code, std::vector<Expr> source, Expr x, Expr y) {
    source.insert(source.end(), {std::move(x), std::move(y)});
    useDevice(code, DeviceOp::Draw, std::move(source));
  }

  void drawText(ir::Builder& code, llvm::StringRef text, const Expr& x, const Expr& y, int64_t colour) {
    constexpr size_t perDraw = 4;
    for (size_t start = 0; start < text.size(); start += perDraw)
      draw(code, place(code, renderText(text.substr(start, perDraw), colour & 15)), x + int64_t(4 * start), y);
  }

  /// The operands are the string, x, y and the colour.
  void expandText(ir::Builder& code, ir::FunctionId function, std::vector<Expr> operands) {
    llvm::Expected<TextChoices> choices = texts.choicesOf(function, operands);
    if (!choices)
      return fail(code, toString(choices.takeError()));
    for (Expr& operand : operands)
      operand = code.share(operand);
    auto isColour = [&](int64_t colour) { return equal(operands[4], colour); };
    auto isString = [&](const ConstantString& string) {
      Expr hasAddress = equal(operands[0], string.address), hasSize = equal(operands[1], string.size);
      if (std::ranges::count(choices->strings, string.size, &ConstantString::size) == 1)
        return hasSize;
      bool isAlone = std::ranges::count(choices->strings, string.address, &ConstantString::address) == 1;
      return isAlone ? hasAddress : hasAddress & hasSize;
    };
    choose<int64_t>(code, choices->colours, isColour, [&](int64_t colour) {
      choose<ConstantString>(code, choices->strings, isString, [&](const ConstantString& string) {
        drawText(code, string.text, operands[2], operands[3], colour);
      });
    });
  }

  Game& game;
  ir::Module& module;
  const ir::Module original; ///< As it was before any expansion.
  TextChooser texts;
  const backends::EmitOptions& options;
  llvm::Error errors = llvm::Error::success();
};

} // namespace

llvm::Error expandDevices(Game& game, llvm::ArrayRef<int64_t> data, const backends::EmitOptions& options) {
  return DeviceExpander(game, data, options).run();
}

} // namespace nzc::click4
