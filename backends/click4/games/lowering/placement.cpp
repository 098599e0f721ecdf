#include "backends/click4/games/lowering/placement.h"

#include "backends/click4/games/lowering/arithmetic.h"
#include "backends/click4/games/nibbles/flow.h"

namespace nzc::click4::nibbles {
namespace {

constexpr unsigned rowCells = 16, squareCells = 256;

bool usesPlane(const Instruction& instruction) {
  return instruction.action == Action::Read || instruction.action == Action::Write;
}

NumberRef addressOf(const Instruction& access) {
  return NumberRef(access.operands).drop_back(access.action == Action::Write);
}

bool canReach(NumberRef address, size_t cell) {
  return cell >> 4 * address.size() == 0 && llvm::all_of(llvm::enumerate(address), [&](auto digit) {
           return digit.value().canBe(cell >> 4 * digit.index());
         });
}

class Placer {
public:
  Placer(Program& program, Game& game) : program(program), game(game), flow(program) {
    if (!game.layout.hasSquares())
      return;
    freeRows[besideTables] = 16;
    for (unsigned page = GameLayout::firstPatchPage; page < 16; ++page)
      for (unsigned column = 0; column < 4; ++column)
        if (!game.hasPatchAt(page, column))
          freeRows[{page, column}] = 16;
  }

  llvm::Expected<Placement> run() {
    findUses();
    auto inOrder = llvm::to_vector(llvm::make_first_range(uses));
    // Those that are hard to fit come first, and then the busiest, which gets the square beside the tables.
    std::ranges::stable_sort(inOrder, std::greater(), [&](unsigned id) {
      return std::tuple(program.planes[id].divisor, program.planes[id].contents.size() > squareCells, uses[id].count);
    });
    for (unsigned id : inOrder)
      if (game.layout.isStrict && program.planes[id].isWritten)
        return errorAt(game.module, uses[id].place, "with --strict-ram, a list cannot change");
      else if (!place(id))
        return errorAt(game.module, uses[id].place,
                       uses[id].isInCartridge ? "the cartridge has no room left for this table"
                                              : "the lists and objects of this game take too much memory");
    for (BlockId id : flow.blocks)
      rewrite(id);
    program.planes.clear();
    placement.carried = program.carried();
    bool hasSecondSquare = !game.layout.isStrict && freeRows.try_emplace(besideTables, 16).first->second == 16;
    placement.cells = game.tokens ? GameLayout::cellsBesideTokens : hasSecondSquare ? 2 * squareCells : squareCells;
    return placement;
  }

private:
  struct Use {
    unsigned count = 0;
    ir::Place place;
    std::vector<bool> isReached;
    bool isInCartridge = false;
    unsigned x = 0, y = 0;
  };

  void findUses() {
    for (BlockId id : flow.blocks)
      for (const Instruction& instruction : llvm::make_filter_range(program.blocks[id].code, usesPlane)) {
        Use& use = uses[instruction.detail];
        ++use.count;
        use.place = use.place.line ? use.place : instruction.origin.place;
        use.isReached.resize(program.planes[instruction.detail].contents.size());
        for (size_t cell = 0; cell < use.isReached.size(); ++cell)
          use.isReached[cell] = use.isReached[cell] || canReach(addressOf(instruction), cell);
      }
  }

  bool place(unsigned id) {
    const Plane& plane = program.planes[id];
    Use& use = uses[id];
    use.isInCartridge = !plane.divisor &&
                        (!plane.isWritten || llvm::any_of(plane.contents, [](auto cell) { return cell.value_or(0); }));
    return use.isInCartridge ? placeInCartridge(plane, use)
           : plane.divisor   ? placeDivision(plane, use)
                             : placeInSquares(plane, use);
  }

  bool placeInCartridge(const Plane& plane, Use& use) {
    std::vector<std::optional<uint8_t>> needed(plane.contents.size());
    for (size_t cell = 0; cell < needed.size(); ++cell)
      if (use.isReached[cell])
        needed[cell] = plane.isWritten ? plane.contents[cell].value_or(0) : plane.contents[cell];
    // An x past 63 spills into the next row, so the low two digits of an address can be the x.
    // At the left edge, they need no addition.
    bool isBusy = needed.size() > rowCells && use.count > 2;
    unsigned mostX = isBusy || needed.size() > squareCells ? 0 : squareCells - llvm::alignTo(needed.size(), rowCells);
    std::optional<unsigned> address = game.sprites.placeTable(needed, plane.isWritten, mostX);
    use.x = address.value_or(0) % side;
    use.y = address.value_or(0) / side;
    return address.has_value();
  }

  /// Takes whole squares, so many pages up and so many columns across. Several start from the last page if they can,
  /// as the page is then the inverse of the address's top digit.
  std::optional<SquareAt> takeSquares(unsigned pages, unsigned columns) {
    auto candidates = llvm::to_vector(llvm::make_first_range(freeRows));
    if (pages > 1)
      std::ranges::reverse(candidates);
    for (SquareAt first : candidates) {
      std::vector<SquareAt> wanted;
      for (unsigned index = 0; index < pages * columns; ++index)
        wanted.push_back({first.page - index / columns, first.column + index % columns});
      if (!llvm::all_of(wanted, [&](SquareAt square) { return freeRows.contains(square) && freeRows[square] == 16; }))
        continue;
      for (SquareAt square : wanted)
        freeRows[square] = 0;
      return first;
    }
    return {};
  }

  bool placeDivision(const Plane& plane, Use& use) {
    if (!placement.divisors.contains(plane.divisor))
      placement.divisors[plane.divisor] = takeSquares(1, 2).value();
    use.x = 16 * (placement.divisors[plane.divisor].column + plane.holdsQuotients);
    use.y = 16 * placement.divisors[plane.divisor].page;
    return true;
  }

  /// A plane of one row may take any, and a larger one starts at the top of a square.
  bool placeInSquares(const Plane& plane, Use& use) {
    unsigned rows = llvm::divideCeil(plane.contents.size(), rowCells), pages = llvm::divideCeil(rows, 16), row = 0;
    std::optional<SquareAt> first;
    if (rows == 1) {
      auto found = llvm::find_if(freeRows, [](const auto& square) { return square.second > 0; });
      if (found != freeRows.end()) {
        first = found->first;
        row = 16 - found->second--;
      }
    } else if ((first = takeSquares(pages, 1))) {
      freeRows[{first->page - pages + 1, first->column}] = 16 * pages - rows;
    }
    if (!first)
      return false;
    use.x = 16 * first->column;
    use.y = 16 * first->page + row;
    for (SquareAt square = *first; square.page > first->page - pages; --square.page)
      if (llvm::is_contained(plane.contents, 0) && !llvm::is_contained(placement.cleared, square))
        placement.cleared.push_back(square);
    return true;
  }

  Number cellOf(Number address, const Use& use) {
    address.resize(3);
    if (!use.isInCartridge)
      return {use.x / 16, address[0], code.sum(code.invert(address[2]), use.y / 16 + 1), code.sum(address[1], use.y)};
    auto rowOf = [&](unsigned squares) { return use.y + squares * squareCells / side; };
    return {code.sum(address[1], use.x / 16), address[0],
            lookUpByTests(address[2], [&](unsigned top) { return rowOf(top) / 16; }), lookUpByTests(address[2], rowOf)};
  }

  /// No table can be added now. Few tables have a third digit in their addresses, and it has few values.
  Value lookUpByTests(Value value, llvm::function_ref<unsigned(unsigned)> function) {
    Value result = function(0);
    for (unsigned nibble = 1; nibble <= value.highest(); ++nibble) {
      Value isReached = code.carry(value, 16 - nibble);
      for (unsigned steps = (function(nibble) - function(nibble - 1)) % 16; steps--;)
        result = code.incIf(result, isReached);
    }
    return result;
  }

  void rewrite(BlockId id) {
    BlockId scratch = code.newBlock();
    code.begin(scratch);
    for (Instruction& instruction : std::exchange(program.blocks[id].code, {})) {
      code.origin = instruction.origin;
      placement.needsExtraRow |= instruction.action == Action::SumWith || instruction.action == Action::CarryWith;
      if (usesPlane(instruction)) {
        Number operands = cellOf(llvm::to_vector<4>(addressOf(instruction)), uses[instruction.detail]);
        if (instruction.action == Action::Write)
          operands.push_back(instruction.operands.back());
        instruction = {instruction.action == Action::Write ? Action::Store : Action::Load, instruction.result,
                       operands};
      }
      code.emit(std::move(instruction));
    }
    code.end({});
    program.blocks[id].code = std::move(program.blocks[scratch].code);
    program.blocks.pop_back();
  }

  static constexpr SquareAt besideTables{tablePage, 3};

  Program& program;
  Game& game;
  Flow flow;
  Builder code{program};
  std::map<unsigned, Use> uses;
  std::map<SquareAt, unsigned> freeRows;
  Placement placement;
};

} // namespace

llvm::Expected<Placement> placePlanes(Program& program, Game& game) { return Placer(program, game).run(); }

} // namespace nzc::click4::nibbles
