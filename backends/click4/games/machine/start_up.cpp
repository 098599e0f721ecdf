#include "backends/click4/games/machine/start_up.h"

#include "backends/click4/games/machine/clock_code.h"
#include "backends/click4/tables.h"

namespace nzc::click4::nibbles {
namespace {

/// Counts through the bytes, without any addition.
struct DivisionCounter {
  Register remainder, quotient, untilNext;
};
constexpr std::array<DivisionCounter, 3> counters{{{R5, R6, R9}, {R10, R11, R12}, {R13, R14, R15}}};

void pointAt(Assembler& code, SquareAt square) {
  code.set(R3, square.page);
  code.set(R1, square.column);
}

void saveDivision(Assembler& code, unsigned divisor, SquareAt square, DivisionCounter counter) {
  pointAt(code, square);
  code.save(counter.remainder);
  code.inc(R1);
  code.save(counter.quotient);
  code.inc(counter.remainder);
  code.dec(counter.untilNext);
  code.ifZero(counter.untilNext, [&] {
    code.set(counter.remainder, 0U);
    code.set(counter.untilNext, divisor);
    code.inc(counter.quotient);
  });
}

/// A few are painted along with the tables, which takes less code than a loop over the colours.
bool hasFewPatches(const Game& game) { return game.layout.hasSquares() && std::popcount(game.colours) <= 6; }

void fillSquares(Assembler& code, const Game& game, const Placement& placement) {
  code.mark("tables");
  for (auto [division, counter] : llvm::zip(placement.divisors, counters))
    code.set(counter.untilNext, division.first);
  auto inEachCell = [&] {
    for (SquareAt square : placement.cleared) {
      pointAt(code, square);
      code.save();
    }
    forEachMember(hasFewPatches(game) ? game.colours : 0, [&](unsigned colour) {
      pointAt(code, {15 - colour % 8, colour / 8});
      code.set(R0, colour);
      code.save();
    });
    for (auto [division, counter] : llvm::zip(placement.divisors, counters))
      saveDivision(code, division.first, division.second, counter);
    code.set(R3, game.layout.page());
  };
  buildTables(code, {game.layout.page(), true, placement.carried, placement.needsExtraRow, inEachCell});
  if (placement.divisors.size() == counters.size())
    runClockOut(code);
}

/// R0 goes in every cell of the row, or of the square. The code at `again` must set it anew for each row.
void saveEverywhere(Assembler& code, std::optional<Label> again = {}) {
  Label cell = code.here();
  code.save();
  code.inc(R2);
  code.jumpIfNonZero(R2, cell);
  code.inc(R4);
  code.jumpIfNonZero(R4, again.value_or(cell));
}

/// From the last colour down to 0.
void paintSquares(Assembler& code, unsigned lastColour) {
  code.set(R0, (lastColour + 1) % 16);
  code.set(R1, lastColour / 8);
  Label colour = code.here();
  code.dec(R0);
  if (lastColour < 8) {
    code.invert(R3, R0);
  } else {
    code.set(R3, 7U);
    code.nand(R3, R3, R0);
  }
  saveEverywhere(code);
  if (lastColour >= 8) {
    code.inc(R3);
    code.ifZero(R3, [&] { code.dec(R1); });
  }
  code.jumpIfNonZero(R0, colour);
}

void paintLastSquares(Assembler& code, const GameLayout& layout) {
  code.set(R1, 3U);
  if (layout.isStrict) {
    Label row = code.here();
    code.copy(R0, R4);
    return saveEverywhere(code, row);
  }
  code.set(R3, GameLayout::firstPatchPage);
  Label row = code.here();
  // The page's number, without its top bit in the upper half of the page.
  code.invert(R0, R4);
  code.set(R5, 8U);
  code.nand(R0, R0, R5);
  code.combine(ir::Op::And, R0, R0, R3, R5);
  saveEverywhere(code, row);
  code.inc(R3);
  code.jumpIfNonZero(R3, row);
}

} // namespace

void emitStartUp(Assembler& code, const Game& game, const Placement& placement) {
  fillSquares(code, game, placement);
  code.mark("colour patches");
  if (game.colours && !game.layout.hasSquares())
    paintLastSquares(code, game.layout);
  else if (game.colours && !hasFewPatches(game))
    paintSquares(code, std::bit_width(game.colours) - 1);
}

} // namespace nzc::click4::nibbles
