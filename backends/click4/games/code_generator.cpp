#include "backends/click4/games/code_generator.h"

#include "backends/click4/games/lowering/lowering.h"
#include "backends/click4/games/machine/clock.h"
#include "backends/click4/games/machine/emission.h"
#include "backends/click4/games/machine/machine_code.h"
#include "backends/click4/games/nibbles/optimize.h"
#include "backends/click4/games/reach.h"
#include "ir/text.h"

namespace nzc::click4 {
namespace {

using namespace nibbles;

void tidy(Program& program, std::optional<unsigned> clearedCells) {
  constexpr unsigned mostRounds = 8;
  bool hasChanged = true;
  for (unsigned round = 0; round < mostRounds && hasChanged; ++round) {
    hasChanged = useKnownValues(program, clearedCells);
    for (auto pass : {removeDeadCode, avoidCopies, simplifyFlow})
      hasChanged |= pass(program);
  }
}

/// The passes after which it shows whether a choice of homes was good.
class Finisher {
public:
  Finisher(const Game& game, const Placement& placement)
      : game(game), placement(placement), keepsTime(Reach::ofEffect(game.module, ir::DeviceEffect::Waits).isAnywhere()),
        available(RegisterSet(allRegisters << firstFreeRegister) & (keepsTime ? ~only(clockRegister) : allRegisters)) {}

  /// Empty if there are too few cells.
  std::optional<Compiled> finish(Program program, unsigned seed) {
    splitWebs(program);
    Conflicts conflicts = assignHomes(program, available, seed);
    selectInstructions(program, available, game.layout.page());
    tidy(program, {});
    cacheCells(program, available);
    tidy(program, {});
    // A game that cannot run anyway should be told of its size.
    bool lacksCells = !placeCells(program, conflicts, placement.cells);
    if (lacksCells && !placeCells(program, conflicts, program.firstFreeCell + program.vars))
      return {};
    tidy(program, GameLayout::cellsBesideTokens);
    while (mergeTails(program))
      simplifyFlow(program);
    addressCells(program, game.layout);
    tidy(program, 0);
    stepToConstants(program);
    skipSteps(program);
    simplifyFlow(program);
    std::vector<BlockId> order = layOutBlocks(program);
    if (keepsTime)
      shortLoops = keepTime(program, order, precision);
    Compiled compiled{emitCartridge(program, order, game, placement)};
    if (lacksCells && (game.isInAnnex || compiled.fits(cartridgeSize)))
      return {};
    return compiled;
  }

  Precision precision = Precision::Fine;
  ShortLoops shortLoops; ///< Of the last program.

private:
  const Game& game;
  const Placement& placement;
  bool keepsTime;
  RegisterSet available;
};

/// Tries other homes while that may make the game fit.
std::optional<Compiled> finishSmall(Finisher& finisher, const Program& program, size_t wantedSize) {
  constexpr unsigned mostSeeds = 12, mostGain = 120;
  std::optional<Compiled> best = finisher.finish(program, 0);
  auto mayGain = [&] { return !wantedSize || (!best->fits(wantedSize) && best->image.used < wantedSize + mostGain); };
  for (unsigned seed = 1; best && seed < mostSeeds && mayGain(); ++seed)
    if (std::optional<Compiled> other = finisher.finish(program, seed); other && other->image.used < best->image.used)
      best = std::move(other);
  return best;
}

llvm::Expected<Compiled> generateWith(Sharing& sharing, Game game, size_t wantedSize) {
  Program program = lower(game, sharing);
  if (llvm::Error error = measureAssembly(program, game))
    return error;
  optimize(program);
  llvm::Expected<Placement> placement = placePlanes(program, game);
  if (!placement)
    return placement.takeError();
  optimize(program);
  std::string listing = print(program);
  if (!linkCalls(program))
    return errorAt(game.module, {}, "the program has far too much code for a cartridge");
  pinDraws(program);
  pairLookUps(program);
  Finisher finisher(game, *placement);
  std::optional<Compiled> compiled = finishSmall(finisher, program, wantedSize);
  if (!compiled)
    return errorAt(game.module, {}, "the program has too many variables for a game", "give them types such as `u8`");
  // Without the counting, an update that runs such a loop is only too short.
  if (!finisher.shortLoops.empty() && (compiled->fits(wantedSize) || game.isInAnnex)) {
    countRounds(program, finisher.shortLoops);
    if (std::optional<Compiled> steadier = finishSmall(finisher, program, wantedSize);
        steadier && (steadier->fits(wantedSize) || game.isInAnnex))
      compiled = std::move(steadier);
  }
  constexpr size_t mostSavedByClock = 400;
  if (!compiled->fits(wantedSize) && !game.isInAnnex &&
      (!wantedSize || compiled->image.used < wantedSize + mostSavedByClock)) {
    finisher.precision = Precision::Coarse;
    if (std::optional<Compiled> coarse = finishSmall(finisher, program, wantedSize))
      compiled = std::move(coarse);
  }
  compiled->instructionSet = ir::print(game.module) + (game.tokens ? print(game.module, *game.tokens) : "") + listing;
  return std::move(*compiled);
}

} // namespace

ir::Support nativeSupport(ir::Op op, ir::Safety safety, llvm::ArrayRef<ir::Expr> operands) {
  using ir::Op;
  auto has = [](bool isNative) { return isNative ? ir::Support::Inline : ir::Support::Missing; };
  auto isNaturalConstant = [](const ir::Expr& expr) { return expr.isConstant() && expr.immediate >= 0; };
  switch (op) {
  case Op::Mul: return has(safety != ir::Safety::Checked);
  case Op::Shl: return has(safety != ir::Safety::Checked && isNaturalConstant(operands[1]));
  case Op::Shr:
  case Op::Within: return has(isNaturalConstant(operands[1]));
  case Op::DivMod:
    return has(ir::isNaturalDivision(operands) ||
               (operands[1].isConstant() && operands[1].immediate > 0 &&
                join(operands[0].range, operands[1].range).within(ir::Range::word(60))));
  case Op::Index: return has(operands[1].range.isNatural());
  default: return has(!llvm::is_contained(std::array{Op::Div, Op::Mod, Op::MulOrMax, Op::ReadInt, Op::WriteInt}, op));
  }
}

llvm::Expected<Compiled> generateCode(const Game& game, size_t wantedSize) {
  Sharing sharing;
  llvm::Expected<Compiled> compiled = generateWith(sharing, game, wantedSize);
  for (const auto& [formula, uses] : sharing.uses)
    if (uses > 1)
      sharing.wanted.insert(formula);
  if (!compiled || compiled->fits(wantedSize) || sharing.wanted.empty() ||
      compiled->image.used > size_t(3) * cartridgeSize)
    return compiled;
  llvm::Optional<Compiled> shared = llvm::expectedToOptional(generateWith(sharing, game, wantedSize));
  return std::move(shared && shared->image.used < compiled->image.used ? *shared : *compiled);
}

} // namespace nzc::click4
