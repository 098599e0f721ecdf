#include "backends/click4/games/prepare.h"

#include "backends/click4/games/code_generator.h"
#include "backends/click4/games/reach.h"
#include "ir/lowering/expand.h"
#include "ir/pools/pools.h"
#include "ir/ranges/ranges.h"
#include "ir/shrinking/shrinking.h"

namespace nzc::click4 {
namespace {

using ir::Op;

constexpr ir::Goal goal = ir::Goal::Size;

/// The first of the user's statements that does `op`, itself or through the library.
ir::Place placeOfFirst(const ir::Module& module, Op op) {
  Reach reach(module, [op](const ir::Stmt& stmt) { return stmt.op == op; });
  ir::CallGraph graph(module);
  ir::Place found;
  for (ir::FunctionId id : graph.calleesFirst())
    ir::forEachStmt(module.functions[id].body, [&](const ir::Stmt& stmt) {
      if (!found.line && ir::info(stmt.op).kind != ir::OpKind::Structure && reach.isIn(stmt))
        found = stmt.place;
    });
  return found;
}

llvm::Error checkSupport(const ir::Module& module) {
  // Placing variables takes more than linear time, and nothing near this size can fit.
  constexpr size_t mostInstructions = 16'000;
  if (ir::countInstructions(module) > mostInstructions)
    return errorAt(module, {}, "the program has far too much code for a cartridge");
  if (ir::contains(module, Op::ReadByte))
    return errorAt(module, placeOfFirst(module, Op::ReadByte),
                   "a program that uses the `click4` module cannot read text", "use `keys()`");
  return llvm::Error::success();
}

llvm::Error prepareForHeap(Game& game) {
  ir::Module& module = game.module;
  ir::optimize(module, goal);
  // Pictures are constant globals now that they have their places. A global may also name a list, whose words give the
  // address of its items.
  for (int round = 0; round < (ir::usesMemory(module) ? 2 : 1); ++round) {
    ir::runOptionalFolds(module, {.foldsConstantGlobals = true, .foldsConstantWords = true, .mergesTests = true});
    ir::optimize(module, goal);
  }
  if (llvm::Error error = expandDrawing(game))
    return error;
  ir::optimize(module, goal);
  ir::expandMissing(module, nativeSupport, goal);
  if (llvm::Error error = checkSupport(module))
    return error;
  bool needsWords = ir::usesMemory(module) || ir::CallGraph(module).hasRecursion();
  if (needsWords && game.layout.isStrict)
    return errorAt(
        module, {},
        "lists, objects, strings and recursion need the memory past the cartridge, which --strict-ram forbids");
  if (needsWords && module.wordBits > 32)
    return errorAt(module, {}, "in a game, lists, objects, strings and recursion need integers of at most 32 bits");
  return llvm::Error::success();
}

llvm::Error prepareTables(Game& game, Bounds bounds) {
  ir::Module& module = game.module;
  if (llvm::Error error = checkSupport(module))
    return error;
  if (!ir::layOutPools(module, bounds.mostItems))
    return errorAt(module, {}, "this game needs a heap, so it cannot have pools");
  ir::narrow(module);
  game.endlessGrowth = ir::findEndlessGrowth(module);
  if (bounds.boundsGrowth && !game.endlessGrowth.empty()) {
    ir::boundEndlessGrowth(module, [&](const ir::Stmt& stmt, size_t operand) {
      std::optional<DeviceOp> op = deviceOpOf(module, stmt);
      return bounds.boundsCoordinates &&
             ((op == DeviceOp::Fill && operand < 2) || (op == DeviceOp::Draw && operand >= 4));
    });
    ir::narrow(module);
  }
  if (llvm::Error error = expandDrawing(game))
    return error;
  ir::narrow(module);
  ir::expandMissing(module, nativeSupport, goal);
  ir::narrow(module);
  ir::finishNarrowing(module);
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Game> prepare(const ir::Module& source, const backends::EmitOptions& options, Bounds bounds) {
  ir::Module lowered = source;
  // Copies for other types of integers would soon differ in their constants.
  if (source.hasPools)
    ir::mergeFunctions(lowered);
  Game game{backends::optimized(std::move(lowered), goal, {.placesObjects = !source.hasPools}),
            {options.settings.count("strict-ram") > 0, !source.hasPools}};
  game.hasTables = source.hasPools;
  if (llvm::Error error = expandDevices(game, source.data, options))
    return error;
  if (llvm::Error error = game.hasTables ? prepareTables(game, bounds) : prepareForHeap(game))
    return error;
  return game;
}

} // namespace nzc::click4
