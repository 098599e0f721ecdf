// The cheapest way to give an object its slot is tried first: while compiling, then by a counter, and last by a search.
#include "ir/pools/pools.h"

#include "ir/call_graph.h"
#include "ir/passes/inline_calls.h"
#include "ir/passes/passes.h"
#include "ir/pools/counted_slots.h"
#include "ir/pools/in_place.h"
#include "ir/pools/markers.h"
#include "ir/pools/object_use.h"
#include "ir/pools/pairs.h"
#include "ir/pools/recursion.h"
#include "ir/pools/short_lists.h"
#include "ir/pools/slot_finder.h"
#include "ir/pools/start_up.h"
#include "ir/ranges/ranges.h"
#include "ir/shrinking/shrinking.h"
#include "ir/tables/costs.h"
#include "ir/tables/tables.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::ir {
namespace {

class PoolLayout {
public:
  /// The regions that are `leftToCode` get no tables from running the top level.
  PoolLayout(Module& module, int64_t mostItems, std::vector<Region> leftToCode = {})
      : module(module), mostItems(mostItems), leftToCode(std::move(leftToCode)) {}

  /// Those that the program fills from a table when it starts.
  std::vector<Region> copied;

  bool run() {
    module.allocator.reset();
    removeUnusedFunctions(module);
    // The ranges that are found before a recursion becomes a loop are tighter.
    straighten(module);
    loopInsteadOfRecurring(module, mostItems);
    if (CallGraph(module).hasRecursion())
      return false;
    if (!module.data.empty())
      module.tables[textRegion].assign(module.data.begin(), module.data.end());
    module.data.clear();
    inlineHelpers();
    if (needsHeap())
      return false;
    pairArrays();
    straighten(module);
    removeUnusedFunctions(module);
    llvm::for_each(module.functions, splitLocals);
    makeConstantObjects(module, objects);
    showObjects();
    while (assignSlots())
      simplify();
    splitShortLists(module, itemRegions);
    optimize(module, Goal::Size);
    runTopLevel(module, objects, leftToCode);
    showObjects();
    do
      simplify();
    while (countOutSlots(module, shapes));
    planSearches();
    if (!fitsAddresses())
      return false;
    findOverwrittenRegions();
    replaceMarkers();
    fillTables();
    module.hasPools = false;
    module.poolOfRegion.clear();
    std::erase_if(module.deviceOperations,
                  [](const DeviceOperation& operation) { return llvm::is_contained(marker::operations(), operation); });
    return true;
  }

private:
  void forEachMarker(llvm::function_ref<void(const Stmt&)> visit) const {
    for (const Function& function : module.functions)
      forEachStmt(function.body, [&](const Stmt& stmt) {
        if (marker::namesPool(module, stmt))
          visit(stmt);
      });
  }

  /// Brings the making of a list and that of its array into one function. Subscripts, `min` and their like go too, as
  /// each use needs other digits and checks.
  void inlineHelpers() {
    constexpr size_t largestHelper = 24;
    for (Function& function : module.functions) {
      bool makes = false, isPlain = countInstructions(function.body) <= largestHelper;
      forEachStmt(function.body, [&](const Stmt& stmt) {
        makes |= marker::is(module, stmt, marker::make);
        isPlain &= stmt.op != Op::SetGlobal && (stmt.op != Op::Device || marker::is(module, stmt, marker::item));
      });
      function.isForDevice |= !isFromUser(function) && (makes || isPlain);
    }
    optimize(module, Goal::Size);
  }

  bool needsHeap() const {
    bool needs = contains(module, Op::HeapStart);
    for (const Function& function : module.functions)
      forEachStmt(function.body, [&](const Stmt& stmt) {
        needs |= marker::is(module, stmt, marker::heap) ||
                 (stmt.op == Op::Store && !module.poolOfRegion.contains(stmt.immediate));
        forEachOperandNode(stmt,
                           [&](const Expr& node) { needs |= node.op == Op::Load && node.immediate == anyRegion; });
      });
    return needs;
  }

  void pairArrays() {
    std::set<unsigned> arrayPools;
    forEachMarker([&](const Stmt& stmt) {
      shapes[marker::poolOf(stmt)];
      if (!marker::is(module, stmt, marker::make))
        arrayPools.insert(marker::poolOf(stmt));
    });
    for (auto [region, pool] : module.poolOfRegion) {
      shapes[pool];
      if (arrayPools.contains(pool))
        itemRegions.insert(region);
    }
    inlineMakersOfArrays(arrayPools);
    pairListsWithArrays(module, arrayPools);
  }

  /// Those of the library that make an array for a list that their caller makes.
  void inlineMakersOfArrays(const std::set<unsigned>& arrayPools) {
    for (FunctionId id : CallGraph(module).calleesFirst().drop_back().vec()) {
      bool makesArray = false, makesOwner = false;
      forEachStmt(module.functions[id].body, [&](const Stmt& stmt) {
        if (marker::is(module, stmt, marker::make))
          (arrayPools.contains(marker::poolOf(stmt)) ? makesArray : makesOwner) = true;
      });
      if (makesArray && !makesOwner && !isFromUser(module.functions[id]))
        inlineEveryCall(module, id);
    }
    optimize(module, Goal::Size);
  }

  /// Tells the optimiser of the static objects. An item has no address yet, so its table only says which words there
  /// are.
  void showObjects() {
    for (Region region : llvm::make_first_range(module.poolOfRegion))
      module.tables.erase(region);
    for (const auto& [cell, word] : objects.cells)
      put(cell.region, itemRegions.contains(cell.region) ? module.tables[cell.region].size() : cell.slot, word);
  }

  void put(Region region, size_t address, int64_t word) {
    Table& table = module.tables[region];
    table.resize(std::max(table.size(), address + 1));
    table[address] = word;
  }

  /// False if no more pools can do without a search.
  bool assignSlots() {
    removeUnusedFunctions(module);
    filterInPlace(module, shapes, itemRegions);
    return countOutSlots(module, shapes);
  }

  /// The fields of an object with a constant slot become variables, whose ranges follow the control flow.
  void simplify() {
    straighten(module);
    refineRanges(module);
    optimize(module, Goal::Size);
    if (replaceWordsByGlobals(module))
      optimize(module, Goal::Size);
  }

  void measureArrays() {
    refineRanges(module);
    bool addsChecks = false;
    for (Function& function : module.functions)
      rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
        if (marker::is(module, stmt, marker::room) && !stmt.operands[1].range.isConstant() &&
            stmt.operands[1].range.high >= module.addresses().high) {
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
    forEachMarker([&](const Stmt& stmt) {
      int64_t& items = shapes[marker::poolOf(stmt)].items;
      items = std::max(items, marker::is(module, stmt, marker::room) ? stmt.operands[1].range.high : 0);
    });
  }

  PoolShape shapeOfPool(unsigned pool) {
    return {std::max<int64_t>(shapes[pool].slots + searchedSlots[pool], 1), shapes[pool].items};
  }

  PoolShape shapeOf(Region region) {
    PoolShape shape = shapeOfPool(module.poolOfRegion.at(region));
    return {shape.slots, itemRegions.contains(region) ? shape.items : 1};
  }

  bool fitsAddresses() {
    const int64_t mostWords = std::min<int64_t>(module.word().high, 1 << 20);
    return llvm::all_of(llvm::make_first_range(shapes), [&](unsigned pool) {
      return shapes[pool].items <= mostWords && shapeOfPool(pool).words() <= mostWords;
    });
  }

  int64_t countHolders(const Holders& holders) {
    // The locals that wait for one `make` marker can be kept where those of the others are.
    size_t acrossCalls = 0, atMarkers = 0;
    for (const auto& [stmt, locals] : holders.locals)
      stmt->op == Op::Call ? acrossCalls += locals.size() : atMarkers = std::max(atMarkers, locals.size());
    auto count = int64_t(acrossCalls + atMarkers + holders.globals.size());
    for (Region region : holders.regions)
      count += shapeOf(region).slots * std::min(shapeOf(region).items, mostItems + 1);
    return count;
  }

  /// Of a pool whose objects have no bound. They get a few times the room of a list that has none.
  int64_t mostSearchedSlots(unsigned pool) {
    constexpr int64_t listsOfRoom = 4, fewest = 8;
    int64_t slots = std::min(mostItems + 1, listsOfRoom * (mostItems + 1) /
                                                std::max<int64_t>(int64_t(llvm::PowerOf2Ceil(shapes[pool].items)), 1));
    // A few other objects should not cost every slot another digit.
    return std::max(fewest, slots - (shapes[pool].slots < slots / 2 ? shapes[pool].slots : 0));
  }

  /// One slot more than all that may hold one is always enough. A holder may itself be in a pool that grows.
  void planSearches() {
    boundSearchedSlots();
    measureArrays();
    removeUnusedFunctions(module);
    ObjectUse use(module, shapes);
    std::map<unsigned, Holders> holders;
    for (const ObjectUse::Maker& maker : use.makers())
      if (!holders.contains(maker.pool))
        holders[maker.pool] = use.holdersOf(maker.pool);
    for (const ObjectUse::Maker& maker : use.makers())
      if (!use.outlasts(maker.pool, maker))
        makersOfOnlyObject.insert(maker.stmt);
    for (bool hasGrown = true; std::exchange(hasGrown, false);)
      for (const auto& [pool, own] : holders) {
        int64_t count = countHolders(own), needed = count < mostItems ? count + 1 : mostSearchedSlots(pool);
        hasGrown |= needed > searchedSlots[pool];
        searchedSlots[pool] = std::max(searchedSlots[pool], needed);
      }
    for (const auto& [pool, own] : holders)
      planSearch(pool, own);
  }

  /// What is searched for lies after the other objects, so a store to it is seen to leave those alone.
  void boundSearchedSlots() {
    for (Function& function : module.functions)
      rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
        Builder code(module, function, out, stmt.place);
        if (!marker::is(module, stmt, marker::make))
          return code.emit(std::move(stmt));
        int64_t first = shapes[marker::poolOf(stmt)].slots;
        Local found = code.fresh().id, slot = std::exchange(stmt.results[0], found);
        code.emit(std::move(stmt));
        code.set({slot}, {Op::Local, found, {first, first + mostItems}});
      });
  }

  /// Of a pool whose arrays are long enough that a search should not look at all their room.
  std::optional<unsigned> globalForLongest(Region region) {
    constexpr int64_t alwaysScanned = 16;
    if (shapeOf(region).items <= alwaysScanned)
      return {};
    auto [entry, isNew] = longestGlobals.try_emplace(module.poolOfRegion.at(region), module.globals);
    module.globals += isNew;
    return entry->second;
  }

  void planSearch(unsigned pool, const Holders& holders) {
    SlotSearch search{{shapes[pool].slots, shapes[pool].slots + searchedSlots[pool] - 1}, holders.globals};
    search.mayRunOut = countHolders(holders) >= searchedSlots[pool];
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
      search.scans.push_back({region, shapeOf(region), globalForLongest(region)});
      scanned.insert(region);
    }
    if (!search.slots.isConstant())
      finders[pool] = addSlotFinder(module, search);
  }

  void findOverwrittenRegions() {
    std::map<Region, Range> staticSlots;
    for (const PoolCell& cell : llvm::make_first_range(objects.cells)) {
      Range& slots = staticSlots.try_emplace(cell.region, Range::none()).first->second;
      slots = join(slots, Range::exactly(cell.slot));
    }
    for (const Function& function : module.functions) {
      std::map<Local, Range> slotsOfItems;
      forEachStmt(function.body, [&](const Stmt& stmt) {
        if (marker::is(module, stmt, marker::item)) {
          Range& slots = slotsOfItems.try_emplace(stmt.results[0], Range::none()).first->second;
          slots = join(slots, stmt.operands[1].range);
        }
        if (stmt.op != Op::Store || !staticSlots.contains(stmt.immediate))
          return;
        const Expr& address = stmt.operands[0];
        Range slots = address.isLocal() && slotsOfItems.contains(address.immediate) ? slotsOfItems[address.immediate]
                                                                                    : address.range;
        if (!meet(slots, staticSlots[stmt.immediate]).isEmpty())
          overwritten.insert(stmt.immediate);
      });
    }
  }

  void replaceMarkers() {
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
    if (!marker::namesPool(module, stmt))
      return code.emit(std::move(stmt));
    unsigned pool = marker::poolOf(stmt);
    if (marker::is(module, stmt, marker::make)) {
      bool takesFirst = makersOfOnlyObject.contains(&stmt) || !finders.contains(pool);
      code.set({stmt.results[0]}, takesFirst ? Expr(shapes[pool].slots) : code.call(finders[pool], {})[0]);
    } else if (marker::is(module, stmt, marker::item)) {
      PoolShape shape = shapeOfPool(pool);
      Expr slot = code.let(std::move(stmt.operands[1])), index = code.let(std::move(stmt.operands[2]));
      slot.range = {0, shape.slots - 1};
      index.range = {0, shape.items - 1};
      code.set({stmt.results[0]}, shape.address(std::move(slot), std::move(index)));
    } else {
      Variable length = code.let(std::move(stmt.operands[1]));
      if (auto longest = longestGlobals.find(pool); longest != longestGlobals.end())
        code.when(less({Op::Global, longest->second}, length), [&] { code.setGlobal(longest->second, length); });
    }
  }

  void fillTables() {
    std::erase_if(objects.cells, [&](const auto& entry) { return !module.tables.contains(entry.first.region); });
    for (Region region : llvm::make_first_range(module.poolOfRegion))
      module.tables.erase(region);
    std::map<unsigned, int64_t> longest;
    for (const auto& [cell, word] : objects.cells) {
      put(cell.region, shapeOf(cell.region).address(cell.slot, cell.index), word);
      int64_t& length = longest[module.poolOfRegion.at(cell.region)];
      length = std::max(length, cell.index + 1);
    }
    prepend(module, module.functions[0], [&](Builder& code) {
      for (auto [pool, global] : longestGlobals)
        code.setGlobal(global, longest[pool]);
      for (Region region : llvm::make_first_range(module.poolOfRegion)) {
        if (module.tables.contains(region) && needsCopy(region))
          copyAtStart(code, region);
        if (scanned.contains(region))
          clearUnsetWords(region);
      }
    });
    boundFieldAddresses();
  }

  /// The tables are part of the program, which must start the same way each time, and has no room for many new objects.
  /// A table of zeros is only a request to clear the region.
  bool needsCopy(Region region) {
    constexpr int64_t mostNewWords = 32;
    const Table& table = module.tables[region];
    return rangeOf(table) != Range::exactly(0) &&
           (overwritten.contains(region) || shapeOf(region).words() > int64_t(table.size()) + mostNewWords);
  }

  void copyAtStart(Builder& code, Region region) {
    constexpr ptrdiff_t mostSingleStores = 3;
    Table table = std::move(module.tables.extract(region).mapped());
    Range words = rangeOf(table);
    if (llvm::count_if(table, [](std::optional<int64_t> word) { return word.value_or(0); }) <= mostSingleStores) {
      for (size_t address = 0; address < table.size(); ++address)
        if (table[address].value_or(0))
          code.store(int64_t(address), *std::exchange(table[address], std::nullopt), region);
      if (!rangeOf(table).isEmpty())
        module.tables[region] = std::move(table);
      return;
    }
    copied.push_back(region);
    Region source = module.regions++;
    countUpTo(code, int64_t(table.size()), [&](const Expr& address) {
      code.store(address, words.isConstant() ? Expr(words.low) : load(address, source), region);
    });
    if (words.isConstant())
      return;
    for (std::optional<int64_t>& word : table)
      word = word.value_or(words.low);
    module.tables[source] = std::move(table);
  }

  /// A search reads all the words.
  void clearUnsetWords(Region region) {
    Table& table = module.tables[region];
    table.resize(shapeOf(region).words());
    for (std::optional<int64_t>& word : table)
      word = word.value_or(0);
  }

  /// A slot may have come through a variable that holds other things too.
  void boundFieldAddresses() {
    auto bound = [&](Expr& address, Region region) {
      Range words{0, module.poolOfRegion.contains(region) ? shapeOf(region).words() - 1
                                                          : int64_t(module.tables[region].size()) - 1};
      if (Range narrower = meet(address.range, words); !narrower.isEmpty())
        address.range = narrower;
    };
    for (Function& function : module.functions)
      forEachStmt(function.body, [&](Stmt& stmt) {
        forEachOperandNode(stmt, [&](Expr& node) {
          if (node.op == Op::Load)
            bound(node.operands[0], node.immediate);
        });
        if (stmt.op == Op::Store)
          bound(stmt.operands[0], stmt.immediate);
      });
  }

  Module& module;
  int64_t mostItems;
  std::vector<Region> leftToCode;
  StaticObjects objects;
  PoolShapes& shapes = objects.shapes; ///< Without the slots that are searched for.
  std::map<unsigned, int64_t> searchedSlots;
  std::set<Region> itemRegions, overwritten, scanned;
  std::map<unsigned, FunctionId> finders;
  std::map<unsigned, unsigned> longestGlobals;
  std::set<const Stmt*> makersOfOnlyObject;
  /// The globals that show a search these locals, which are set just before the statement.
  llvm::DenseMap<const Stmt*, std::vector<std::pair<unsigned, Local>>> kept;
};

} // namespace

bool layOutPools(Module& module, int64_t mostItems) {
  Module other = module;
  PoolLayout layout(module, mostItems);
  if (!layout.run())
    return false;
  // The code that first filled a region may be needed anyway, or be smaller than a table and its copying.
  if (layout.copied.empty() || !PoolLayout(other, mostItems, layout.copied).run())
    return true;
  narrow(module);
  narrow(other);
  if (costOf(other) < costOf(module))
    module = std::move(other);
  return true;
}

} // namespace nzc::ir
