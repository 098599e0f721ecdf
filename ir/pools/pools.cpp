#include "ir/pools/pools.h"

#include "ir/call_graph.h"
#include "ir/passes/passes.h"
#include "ir/pools/holders.h"
#include "ir/pools/markers.h"
#include "ir/pools/slot_finder.h"
#include "ir/pools/start_up.h"
#include "ir/ranges/ranges.h"

namespace nzc::ir {
namespace {

class PoolLayout {
public:
  PoolLayout(Module& module, int64_t mostItems) : module(module), mostItems(mostItems) {}

  bool run() {
    module.allocator.reset();
    removeUnusedFunctions(module);
    if (CallGraph(module).hasRecursion())
      return false;
    inlineMakers();
    families = pairListsWithArrays(module);
    optimize(module, Goal::Size);
    for (const auto& [family, holders] : findHolders(module))
      if (holders.isEmpty())
        lone.insert(family);
    objects = makeStaticObjects(module, families, lone);
    for (const auto& [cell, word] : objects.cells)
      module.tables[cell.region].push_back(word);
    boundNewSlots();
    optimize(module, Goal::Size);
    refineRanges(module);
    if (needsHeap())
      return false;
    measureArrays();
    std::map<unsigned, Holders> holders = findHolders(module);
    countSlots(holders);
    findOverwrittenRegions();
    replaceMarkers(holders);
    fillTables();
    module.hasPools = false;
    module.poolOfRegion.clear();
    std::erase_if(module.deviceOperations,
                  [](const DeviceOperation& operation) { return llvm::is_contained(marker::operations(), operation); });
    return true;
  }

private:
  void forEachMarker(llvm::StringRef name, llvm::function_ref<void(const Stmt&)> visit) const {
    for (const Function& function : module.functions)
      forEachStmt(function.body, [&](const Stmt& stmt) {
        if (marker::is(module, stmt, name))
          visit(stmt);
      });
  }

  /// Brings the making of a list and that of its array into one function.
  void inlineMakers() {
    for (Function& function : module.functions)
      forEachStmt(function.body, [&](const Stmt& stmt) {
        function.isForDevice |= !isFromUser(function) && marker::is(module, stmt, marker::make);
      });
    optimize(module, Goal::Size);
  }

  int64_t staticSlots(unsigned pool) { return objects.pools[familyOf(families, pool)].slots; }

  /// What is made from now on lies after the static objects, so a store to it is seen to leave those alone.
  void boundNewSlots() {
    for (Function& function : module.functions)
      rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
        Builder code(module, function, out, stmt.place);
        if (!marker::is(module, stmt, marker::make))
          return code.emit(std::move(stmt));
        unsigned family = marker::poolOf(stmt);
        if (lone.contains(family))
          return code.set({stmt.results[0]}, 0);
        Local found = code.fresh().id, slot = std::exchange(stmt.results[0], found);
        code.emit(std::move(stmt));
        code.set({slot}, {Op::Local, found, {staticSlots(family), staticSlots(family) + mostItems}});
      });
  }

  bool needsHeap() const {
    bool needs = false;
    for (FunctionId id : CallGraph(module).calleesFirst().vec())
      forEachStmt(module.functions[id].body, [&](const Stmt& stmt) {
        needs |= marker::is(module, stmt, marker::heap) || (stmt.op == Op::Store && stmt.immediate <= textRegion);
        forEachOperandNode(stmt, [&](const Expr& node) { needs |= node.op == Op::Load && node.immediate == anyRegion; });
      });
    return needs;
  }

  void measureArrays() {
    bool addsChecks = false;
    for (Function& function : module.functions)
      rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
        if (marker::is(module, stmt, marker::room) && stmt.operands[1].range.high > module.addresses().high) {
          Builder code(module, function, out, stmt.place);
          stmt.operands[1] = code.let(std::move(stmt.operands[1]));
          code.trapIf(less(mostItems, stmt.operands[1]), "MemoryError");
          stmt.operands[1].range = {module.word().low, mostItems};
          addsChecks = true;
        }
        out.push_back(std::move(stmt));
      });
    if (addsChecks)
      refineRanges(module);
    for (const auto& [pool, made] : objects.pools)
      shapes[pool].items = std::max<int64_t>(made.longest, 1);
    forEachMarker(marker::room, [&](const Stmt& room) {
      int64_t& items = shapes[marker::poolOf(room)].items;
      items = std::max(items, room.operands[1].range.high);
    });
  }

  PoolShape shapeOf(unsigned pool) {
    return {std::max<int64_t>(staticSlots(pool) + newSlots[familyOf(families, pool)], 1), shapes[pool].items};
  }

  /// The locals that wait for one `make` marker can be kept where those of the others are.
  static int64_t countKeptLocals(const Holders& holders) {
    size_t acrossCalls = 0, atMarkers = 0;
    for (const auto& [stmt, locals] : holders.locals)
      stmt->op == Op::Call ? acrossCalls += locals.size() : atMarkers = std::max(atMarkers, locals.size());
    return int64_t(acrossCalls + atMarkers);
  }

  int64_t countHolders(const Holders& holders) {
    int64_t count = countKeptLocals(holders) + int64_t(holders.globals.size());
    for (Region region : holders.regions) {
      PoolShape shape = shapeOf(module.poolOfRegion.at(region));
      count += shape.slots * shape.items;
    }
    return count;
  }

  /// One more than all that may hold one is always enough. A holder may itself be in a pool that grows.
  void countSlots(const std::map<unsigned, Holders>& holders) {
    for (bool hasGrown = true; std::exchange(hasGrown, false);)
      for (const auto& [family, own] : holders) {
        int64_t needed = std::min(countHolders(own), mostItems) + 1;
        hasGrown |= std::exchange(newSlots[family], needed) != needed;
      }
  }

  void findOverwrittenRegions() {
    for (const Function& function : module.functions) {
      std::map<Local, Range> slotsOfItems;
      forEachStmt(function.body, [&](const Stmt& stmt) {
        if (marker::is(module, stmt, marker::item)) {
          Range& slots = slotsOfItems.try_emplace(stmt.results[0], Range::none()).first->second;
          slots = join(slots, stmt.operands[1].range);
        }
        if (stmt.op != Op::Store)
          return;
        const Expr& address = stmt.operands[0];
        Range slots = address.isLocal() && slotsOfItems.contains(address.immediate) ? slotsOfItems[address.immediate]
                                                                                    : address.range;
        if (slots.low < staticSlots(module.poolOfRegion.at(stmt.immediate)))
          overwritten.insert(stmt.immediate);
      });
    }
  }

  /// Of a pool whose arrays are long enough that a search should not look at all their room.
  std::optional<unsigned> globalForLongest(unsigned pool) {
    constexpr int64_t alwaysScanned = 16;
    if (shapes[pool].items <= alwaysScanned)
      return {};
    auto [entry, isNew] = longestGlobals.try_emplace(pool, module.globals);
    module.globals += isNew;
    return entry->second;
  }

  void planSearch(unsigned family, const Holders& holders) {
    SlotSearch search{{staticSlots(family), staticSlots(family) + newSlots[family] - 1},
                      {holders.globals.begin(), holders.globals.end()}};
    search.mayRunOut = countHolders(holders) >= newSlots[family];
    std::vector<unsigned> shared;
    for (const auto& [stmt, locals] : holders.locals)
      for (size_t index = 0; index < locals.size(); ++index) {
        bool isShared = stmt->op != Op::Call;
        if (!isShared || index == shared.size())
          search.globals.push_back(module.globals++);
        if (isShared && index == shared.size())
          shared.push_back(search.globals.back());
        kept[stmt].emplace_back(isShared ? shared[index] : search.globals.back(), locals[index]);
      }
    for (Region region : holders.regions) {
      unsigned pool = module.poolOfRegion.at(region);
      search.scans.push_back({region, shapeOf(pool), globalForLongest(pool)});
    }
    if (!search.slots.isConstant())
      finders[family] = addSlotFinder(module, search);
  }

  void replaceMarkers(const std::map<unsigned, Holders>& holders) {
    for (const auto& [family, own] : holders)
      planSearch(family, own);
    for (Function& function : module.functions)
      rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
        Builder code(module, function, out, stmt.place);
        for (auto [global, local] : kept.lookup(&stmt))
          code.setGlobal(global, Variable{local});
        kept.erase(&stmt);
        replaceMarker(code, stmt);
      });
  }

  void replaceMarker(Builder& code, Stmt& stmt) {
    if (marker::is(module, stmt, marker::make)) {
      auto finder = finders.find(marker::poolOf(stmt));
      code.set({stmt.results[0]},
               finder == finders.end() ? Expr(staticSlots(marker::poolOf(stmt))) : code.call(finder->second, {})[0]);
    } else if (marker::is(module, stmt, marker::item)) {
      PoolShape shape = shapeOf(marker::poolOf(stmt));
      Expr slot = code.let(std::move(stmt.operands[1])), index = code.let(std::move(stmt.operands[2]));
      slot.range = {0, shape.slots - 1};
      index.range = {0, shape.items - 1};
      code.set({stmt.results[0]}, shape.address(std::move(slot), std::move(index)));
    } else if (marker::is(module, stmt, marker::room)) {
      Variable length = code.let(std::move(stmt.operands[1]));
      if (auto longest = longestGlobals.find(marker::poolOf(stmt)); longest != longestGlobals.end())
        code.when(less({Op::Global, longest->second}, length), [&] { code.setGlobal(longest->second, length); });
    } else {
      code.emit(std::move(stmt));
    }
  }

  void fillTables() {
    module.tables.clear();
    for (const auto& [cell, word] : objects.cells) {
      Table& table = module.tables[cell.region];
      int64_t address = shapeOf(module.poolOfRegion.at(cell.region)).address(cell.slot, cell.index);
      table.resize(std::max<size_t>(table.size(), address + 1));
      table[address] = word;
    }
    prepend(module, module.functions[0], [&](Builder& code) {
      for (auto [pool, global] : longestGlobals)
        code.setGlobal(global, objects.pools[pool].longest);
      for (Region region : llvm::to_vector(llvm::make_first_range(module.tables)))
        if (needsCopy(region))
          copyAtStart(code, region);
    });
    if (!module.data.empty())
      module.tables[textRegion].assign(module.data.begin(), module.data.end());
  }

  /// The tables are part of the program, which must start the same way each time, and has no room for many new objects.
  /// A table of zeros is only a request to clear the region.
  bool needsCopy(Region region) {
    constexpr int64_t mostNewWords = 32;
    unsigned pool = module.poolOfRegion.at(region);
    return rangeOf(module.tables[region]) != Range::exactly(0) &&
           (overwritten.contains(region) || newSlots[familyOf(families, pool)] * shapes[pool].items > mostNewWords);
  }

  void copyAtStart(Builder& code, Region region) {
    constexpr ptrdiff_t mostSingleStores = 3;
    Table table = std::move(module.tables.extract(region).mapped());
    Range words = rangeOf(table);
    if (llvm::count_if(table, std::mem_fn(&Table::value_type::has_value)) <= mostSingleStores) {
      for (const auto& word : llvm::enumerate(table))
        if (word.value())
          code.store(int64_t(word.index()), *word.value(), region);
      return;
    }
    Region source = module.regions++;
    countUpTo(code, int64_t(table.size()), [&](const Expr& address) {
      code.store(address, words.isConstant() ? Expr(words.low) : load(address, source), region);
    });
    if (!words.isConstant())
      module.tables[source] = std::move(table);
  }

  Module& module;
  int64_t mostItems;
  Families families;
  std::set<unsigned> lone; ///< Families that never have two objects at a time.
  StaticObjects objects;
  std::map<unsigned, PoolShape> shapes; ///< Only their items.
  std::map<unsigned, int64_t> newSlots;
  std::set<Region> overwritten;
  std::map<unsigned, FunctionId> finders;
  std::map<unsigned, unsigned> longestGlobals;
  /// The globals that show a search these locals, which are set just before the statement.
  llvm::DenseMap<const Stmt*, std::vector<std::pair<unsigned, Local>>> kept;
};

} // namespace

bool layOutPools(Module& module, int64_t mostItems) { return PoolLayout(module, mostItems).run(); }

} // namespace nzc::ir
