#include "backends/click4/games/game_program.h"

#include "ir/call_graph.h"
#include "ir/lowering/expand.h"
#include "ir/lowering/static_frames.h"
#include "ir/text.h"

namespace nzc::click4 {
namespace {

using ir::Op;

ir::Support nativeSupport(Op op, ir::Safety safety, llvm::ArrayRef<ir::Expr> operands) {
  auto has = [](bool isNative) { return isNative ? ir::Support::Inline : ir::Support::Missing; };
  switch (op) {
  case Op::Mul:
    return has(safety != ir::Safety::Checked &&
               !(operands[1].isConstant() && ir::Range{2, 12}.contains(operands[1].immediate)));
  case Op::Shl: return has(safety != ir::Safety::Checked && operands[1].isConstant() && operands[1].immediate >= 0);
  case Op::Shr: return has(operands[1].isConstant() && operands[1].immediate >= 0);
  case Op::DivMod: return has(ir::isNaturalDivision(operands));
  default: return has(!llvm::is_contained(std::array{Op::Div, Op::Mod, Op::Index, Op::ReadInt, Op::WriteInt}, op));
  }
}

/// A global that is set to a constant once, before anything is called or reads it, is that constant.
void foldConstantGlobals(ir::Module& module) {
  std::vector<unsigned> writes(module.globals);
  for (const ir::Function& function : module.functions)
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) { stmt.op == Op::SetGlobal && ++writes[stmt.immediate]; });
  std::map<int64_t, int64_t> constants;
  for (const ir::Stmt& stmt : module.functions[0].body) {
    ir::Body alone{stmt};
    if (ir::contains(alone, Op::Call))
      break;
    ir::forEachExpr(alone, [&](const ir::Expr& node) { node.op == Op::Global && ++writes[node.immediate]; });
    if (stmt.op == Op::SetGlobal && writes[stmt.immediate] == 1 && stmt.operands[0].isConstant())
      constants[stmt.immediate] = stmt.operands[0].immediate;
  }
  for (ir::Function& function : module.functions)
    ir::forEachExpr(function.body, [&](ir::Expr& node) {
      if (node.op == Op::Global && constants.contains(node.immediate))
        node = constants[node.immediate];
    });
}

/// Strings that were only pictures are not read any more.
bool readsData(const ir::Module& module) {
  bool isRead = false;
  for (const ir::Function& function : module.functions)
    ir::forEachExpr(function.body,
                    [&](const ir::Expr& node) { isRead |= node.op == Op::Load && node.immediate <= ir::textRegion; });
  return isRead;
}

} // namespace

llvm::Expected<Compiled> compileGame(const ir::Module& source, const backends::EmitOptions& options) {
  ir::Goal goal = options.isForDebugging ? ir::Goal::Debugging : ir::Goal::Size;
  Game game{backends::optimized(source, goal), {options.settings.count("strict-ram") > 0}};
  ir::Module& module = game.module;
  if (llvm::Error error = expandDevices(game, options))
    return error;
  ir::optimize(module, goal);
  foldConstantGlobals(module);
  ir::optimize(module, goal);
  ir::expandMissing(module, nativeSupport, goal);
  if (ir::CallGraph(module).hasRecursion())
    return errorAt(module, {}, "a program that uses the `click4` module cannot be recursive; use a loop");
  if (ir::contains(module, Op::ReadByte))
    return errorAt(module, {}, "a program that uses the `click4` module cannot read text; use `keys()`");
  if (ir::usesMemory(module) && (game.layout.isStrict || module.wordBits > 32))
    return errorAt(module, {},
                   game.layout.isStrict
                       ? "lists, objects and strings need the memory past the cartridge, which --strict-ram forbids"
                       : "in a game, lists, objects and strings need integers of at most 32 bits");
  ir::fixHeapStart(module);
  initialiseMemory(module, readsData(module) ? 0 : int64_t(module.data.size()));
  llvm::Expected<Image> image = assembleGame(game);
  if (!image)
    return image.takeError();
  return Compiled{std::move(*image), ir::print(module)};
}

} // namespace nzc::click4
