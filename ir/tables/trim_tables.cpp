#include "ir/builder.h"
#include "ir/tables/costs.h"
#include "ir/tables/tables.h"

namespace nzc::ir {
namespace {

void forEachLoad(Module& module, Region region, llvm::function_ref<void(Expr&)> visit) {
  for (Function& function : module.functions)
    forEachExpr(function.body, [&](Expr& node) {
      if (node.op == Op::Load && node.immediate == region)
        visit(node);
    });
}

void keepOnly(Table& table, Range addresses) {
  for (size_t address = 0; address < table.size(); ++address)
    if (!addresses.contains(int64_t(address)))
      table[address].reset();
  while (!table.empty() && !table.back())
    table.pop_back();
}

/// The `offset` for which each word is `scale * address + offset`.
std::optional<int64_t> offsetOf(const Table& table, int64_t scale, Range word) {
  Range offsets = Range::none();
  for (int64_t address = 0; address < int64_t(table.size()); ++address)
    if (table[address])
      offsets = join(offsets, Range::exactly(int64_t(*table[address] - Wide(scale) * address)));
  bool fits = offsets.within({word.low / 2, word.high / 2}) && std::abs(scale) * int64_t(table.size()) < word.high / 2;
  return offsets.isConstant() && fits ? std::optional(offsets.low) : std::nullopt;
}

/// Only these factors cost no more than a load.
bool replaceBySum(Module& module, Region region) {
  for (int64_t scale : {1, -1, 16, 2})
    if (std::optional<int64_t> offset = offsetOf(module.tables[region], scale, module.word())) {
      forEachLoad(module, region, [&](Expr& load) {
        Range range = load.range;
        Expr address = std::move(load.operands[0]);
        load = scale < 0 ? *offset - std::move(address) : std::move(address) * scale + *offset;
        load.range = range;
      });
      return true;
    }
  return false;
}

/// The gap at the start goes if that saves more than it takes to subtract it.
void closeFirstGap(Module& module, Region region, const RegionUse& use) {
  Table& table = module.tables[region];
  int64_t gap = std::min(use.loaded.low, int64_t(table.size()));
  if (gap <= 0 || gap * digitsOf(rangeOf(table)) <= use.loads * costOfAdding(use.loaded))
    return;
  table.erase(table.begin(), table.begin() + gap);
  forEachLoad(module, region, [&](Expr& load) {
    Range old = load.operands[0].range;
    load.operands[0] = std::move(load.operands[0]) - gap;
    load.operands[0].range = {old.low - gap, old.high - gap};
  });
}

} // namespace

std::vector<RegionUse> findRegionUses(const Module& module) {
  std::vector<RegionUse> uses(module.regions);
  auto note = [&](const auto& access, Range RegionUse::*addresses) {
    RegionUse& use = uses[access.immediate];
    use.*addresses = join(use.*addresses, access.operands[0].range.isEmpty() ? Range() : access.operands[0].range);
    use.hasVaryingAddress |= !access.operands[0].isConstant();
  };
  for (const Function& function : module.functions)
    forEachStmt(function.body, [&](const Stmt& stmt) {
      if (stmt.op == Op::Store)
        note(stmt, &RegionUse::stored);
      forEachOperandNode(stmt, [&](const Expr& node) {
        if (node.op == Op::Load) {
          note(node, &RegionUse::loaded);
          ++uses[node.immediate].loads;
        }
      });
    });
  return uses;
}

bool replaceWordsByGlobals(Module& module) {
  std::vector<RegionUse> uses = findRegionUses(module);
  std::map<std::pair<Region, int64_t>, unsigned> globals;
  auto globalOf = [&](const auto& access) {
    auto [entry, isNew] = globals.try_emplace({access.immediate, access.operands[0].immediate}, module.globals);
    module.globals += isNew;
    return entry->second;
  };
  for (Function& function : module.functions)
    forEachStmt(function.body, [&](Stmt& stmt) {
      forEachOperandNode(stmt, [&](Expr& node) {
        if (node.op == Op::Load && !uses[node.immediate].hasVaryingAddress)
          node = Expr(Op::Global, globalOf(node), node.range);
      });
      if (stmt.op == Op::Store && !uses[stmt.immediate].hasVaryingAddress)
        stmt = {Op::SetGlobal, globalOf(stmt), {stmt.operands[1]}, {}, stmt.place};
    });
  prepend(module, module.functions[0], [&](Builder& code) {
    for (auto [word, global] : globals)
      if (auto table = module.tables.find(word.first); table != module.tables.end())
        if (Range first = rangeOf(table->second, Range::exactly(word.second)); !first.isEmpty())
          code.setGlobal(global, first.low);
  });
  std::erase_if(module.tables, [&](const auto& entry) { return !uses[entry.first].hasVaryingAddress; });
  return !globals.empty();
}

void trimTables(Module& module) {
  std::vector<RegionUse> uses = findRegionUses(module);
  std::map<Table, Region> constants;
  for (Region region : llvm::to_vector(llvm::make_first_range(module.tables))) {
    Table& table = module.tables[region];
    keepOnly(table, uses[region].loaded);
    if (table.empty() || (uses[region].isConstant() && replaceBySum(module, region))) {
      module.tables.erase(region);
    } else if (uses[region].isConstant()) {
      closeFirstGap(module, region, uses[region]);
      auto [twin, isNew] = constants.try_emplace(table, region);
      if (isNew)
        continue;
      forEachLoad(module, region, [twin = twin](Expr& load) { load.immediate = twin->second; });
      module.tables.erase(region);
    }
  }
}

} // namespace nzc::ir
