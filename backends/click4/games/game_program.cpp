#include "backends/click4/games/game_program.h"

#include "backends/click4/games/code_generator.h"
#include "backends/click4/games/cold_code.h"
#include "backends/click4/games/concessions.h"
#include "backends/click4/games/device.h"
#include "backends/click4/games/prepare.h"
#include "ir/call_graph.h"
#include "ir/lowering/expand.h"
#include "ir/lowering/reserved_memory.h"

#include <cmath>

namespace nzc::click4 {
namespace {

using ir::Op;

size_t wantedSize(const backends::EmitOptions& options) {
  return options.ignoresSize ? cartridgeSize : options.wantsSmallest ? 0 : options.maxSize;
}

llvm::Expected<Compiled> moveToAnnex(Game game, const Compiled& tooLarge) {
  game.isInAnnex = true;
  llvm::Expected<Compiled> compiled = generateCode(game, cartridgeSize);
  if (compiled)
    compiled->sizeAsCartridge = std::max<size_t>(tooLarge.image.used, cartridgeSize + 1);
  return compiled;
}

/// Gives a game with a heap and no tokens the start that sets up its memory.
llvm::Error fixHeap(Game& game) {
  assert(!ir::CallGraph(game.module).hasRecursion() && "each local has one place");
  if (game.module.heapStart() > game.heapEnd())
    return errorAt(game.module, {},
                   "the lists, objects and strings of a game must fit in " + llvm::Twine(game.heapEnd()) + " words");
  ir::fixHeapStart(game.module);
  ir::prepend(game.module, game.module.functions[0], [](ir::Builder& code) { initialiseMemory(code); });
  return llvm::Error::success();
}

llvm::BitVector findGlobalsOfTokens(const ir::Module& module) {
  llvm::BitVector found(module.globals);
  for (const ir::Function& function : module.functions) {
    if (function.isNative)
      continue;
    auto note = [&](const auto& instruction) {
      if (instruction.op == Op::Global || instruction.op == Op::SetGlobal)
        found.set(instruction.immediate);
    };
    ir::forEachStmt(function.body, note);
    ir::forEachExpr(function.body, note);
  }
  return found;
}

/// The cold code has been separated.
llvm::Expected<Compiled> compileMixed(Game game, ir::Goal goal, size_t wantedSize) {
  assert(!game.layout.isStrict && game.module.wordBits <= 32 && "the machine's words lie past the cartridge");
  ir::Module& module = game.module;
  // The entry is tokens, as all that is put before the game is cold.
  ir::FunctionId main = module.addFunction("<module>", 0, 0);
  std::swap(module.functions[0], module.functions[main]);
  module.functions[0].body = {{Op::Call, main}, {Op::Return}};
  callNativeHelpers(module);
  ir::optimizeExpansions(module, goal);
  fitToTokens(module, goal);
  // What stops the program has come back with the routines and the stack.
  callNativeHelpers(module);
  game.sharedGlobals = findGlobalsOfTokens(module);
  llvm::BitVector own = llvm::BitVector(game.sharedGlobals).flip();
  if (own.any()) {
    ir::FunctionId clear = module.addFunction("<module>", 0, 0);
    ir::Builder clearing(module, module.functions[clear]);
    clearing.function.isNative = true;
    for (unsigned global : own.set_bits())
      clearing.setGlobal(global, 0);
    clearing.returnValues({});
    ir::prepend(module, module.functions[0], [&](ir::Builder& code) { code.call(clear, {}); });
  }
  ir::prepend(module, module.functions[0],
              [&](ir::Builder& code) { initialiseMemory(code, [&](unsigned global) { return !own[global]; }); });
  if (llvm::Error error = encode(module, Host::Game, true).moveInto(game.tokens))
    return error;
  return generateCode(game, wantedSize);
}

llvm::Expected<Compiled> compileWithHeap(const ir::Module& source, const backends::EmitOptions& options) {
  constexpr unsigned levels = 32;
  ir::Goal goal = ir::Goal::Size;
  llvm::Expected<Game> game = prepare(source, options);
  if (!game)
    return game.takeError();
  std::optional<Compiled> smallest;
  Game allNative = *game;
  if (!ir::CallGraph(game->module).hasRecursion()) {
    if (llvm::Error error = fixHeap(allNative))
      return error;
    if (llvm::Error error = generateCode(allNative, wantedSize(options)).moveInto(smallest))
      return error;
  }
  std::optional<Compiled> native = smallest;
  bool mayTrade =
      !game->layout.isStrict && game->module.wordBits <= 32 && !options.ignoresSize && isWithinReach(game->module);
  auto isSmallEnough = [&](const Compiled& compiled) {
    return compiled.fits(options.maxSize) && !options.wantsSmallest;
  };
  double savedBefore = 0;
  for (unsigned level = 0; !smallest || (mayTrade && level < levels && !isSmallEnough(*smallest)); ++level) {
    Game mixed = *game;
    auto [saved, isSlow] = separateColdCode(mixed.module, !level                ? 0
                                                          : level + 1 == levels ? INFINITY
                                                                                : std::pow(3.0, level) / 64);
    if (std::exchange(savedBefore, saved) == saved && smallest)
      continue;
    llvm::Expected<Compiled> compiled = compileMixed(std::move(mixed), goal, options.maxSize);
    if (!compiled && !smallest)
      return compiled;
    if (compiled && isSlow) {
      compiled->isSlow = true;
      compiled->warning = "the game will be slow, as much of each update has to run as tokens";
    }
    if (compiled && (!smallest || isSmallEnough(*compiled) || compiled->image.used < smallest->image.used))
      smallest = std::move(*compiled);
    consumeError(compiled.takeError());
  }
  if (smallest->fits(cartridgeSize) || !native)
    return std::move(*smallest);
  // It is the native code that its author has to cut down, and that can run without a cartridge.
  return options.runsHere ? moveToAnnex(std::move(allNative), *native) : std::move(*native);
}

struct Attempt {
  Game game;
  Bounds bounds;
  Compiled compiled;
};

/// `tried` has the modules so far, as a bound often changes nothing.
llvm::Expected<Attempt> attempt(const ir::Module& source, const backends::EmitOptions& options, Bounds bounds,
                                std::vector<ir::Module>& tried) {
  llvm::Expected<Game> game = prepare(source, options, bounds);
  if (!game)
    return game.takeError();
  if (llvm::is_contained(tried, game->module))
    return failure("these bounds have no effect");
  tried.push_back(game->module);
  llvm::Expected<Compiled> compiled = generateCode(*game, wantedSize(options));
  if (!compiled)
    return compiled.takeError();
  return Attempt{std::move(*game), bounds, std::move(*compiled)};
}

/// Gives up one thing after another until the game fits. If it never does, it keeps all but its widest integers.
llvm::Expected<Attempt> findBestAttempt(const ir::Module& source, const backends::EmitOptions& options) {
  constexpr int64_t fewItems = 63;
  constexpr std::array concessions{Bounds{.boundsGrowth = true}, Bounds{.mostItems = fewItems, .boundsGrowth = true},
                                   Bounds{.boundsGrowth = true, .boundsCoordinates = true},
                                   Bounds{.mostItems = fewItems, .boundsGrowth = true, .boundsCoordinates = true}};
  std::vector<ir::Module> tried;
  llvm::Expected<Attempt> best = attempt(source, options, {}, tried);
  for (const Bounds& bounds : concessions) {
    bool isMild = &bounds == concessions.data();
    if (best && (best->compiled.fits(options.maxSize) || (options.ignoresSize && !isMild)))
      break;
    llvm::Optional<Attempt> next = llvm::expectedToOptional(attempt(source, options, bounds, tried));
    if (next && (!best || isMild || next->compiled.fits(options.maxSize))) {
      consumeError(best.takeError());
      best = std::move(*next);
    }
  }
  return best;
}

llvm::Expected<Compiled> compileWithTables(const ir::Module& source, const backends::EmitOptions& options) {
  llvm::Expected<Attempt> best = findBestAttempt(source, options);
  if (!best)
    return best.takeError();
  auto& [game, bounds, compiled] = *best;
  if (options.runsHere && !compiled.fits(cartridgeSize))
    if (llvm::Error error = moveToAnnex(game, compiled).moveInto(compiled))
      return error;
  explain(compiled, game, bounds);
  return std::move(compiled);
}

} // namespace

llvm::Expected<Compiled> compileGame(const ir::Module& source, const backends::EmitOptions& options) {
  return source.hasPools ? compileWithTables(source, options) : compileWithHeap(source, options);
}

} // namespace nzc::click4
