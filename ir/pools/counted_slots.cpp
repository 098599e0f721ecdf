#include "ir/pools/counted_slots.h"

#include "ir/passes/passes.h"
#include "ir/pools/markers.h"
#include "ir/pools/object_use.h"
#include "ir/ranges/ranges.h"

namespace nzc::ir {
namespace {

/// Counts the objects of some makers of one pool. Makers are numbered as `ObjectUse` lists them.
struct Counter {
  unsigned pool;
  std::vector<size_t> makers, resets = {};
  unsigned global = 0;
  int64_t firstSlot = 0, slots = 0;
};

/// One for each pool, and one for each maker of a pool that has several.
std::vector<Counter> planCounters(const ObjectUse& use) {
  llvm::ArrayRef<ObjectUse::Maker> makers = use.makers();
  std::map<unsigned, std::vector<size_t>> makersOfPool;
  for (size_t index = 0; index < makers.size(); ++index)
    makersOfPool[makers[index].pool].push_back(index);
  std::vector<Counter> counters;
  for (const auto& [pool, own] : makersOfPool) {
    size_t first = counters.size();
    counters.push_back({pool, own});
    for (size_t maker : llvm::ArrayRef(own).take_front(own.size() > 1 ? own.size() : 0))
      counters.push_back({pool, {maker}});
    for (size_t index = 0; index < makers.size(); ++index) {
      if (!use.holds(makers[index].pool, pool))
        continue;
      for (Counter& counter : llvm::drop_begin(counters, first))
        if (llvm::none_of(counter.makers,
                          [&](size_t maker) { return ObjectUse::outlasts(makers[maker], makers[index]); }))
          counter.resets.push_back(index);
    }
  }
  return counters;
}

/// A counter whose slots are not known yet leaves the markers where they are.
void addCounters(Module& module, llvm::MutableArrayRef<Counter> counters) {
  for (Counter& counter : counters)
    counter.global = module.globals++;
  // The number of each maker rides in its marker, as statements move while they are rewritten.
  int64_t makers = 0;
  for (Function& function : module.functions)
    forEachStmt(function.body, [&](Stmt& stmt) {
      if (marker::is(module, stmt, marker::make))
        stmt.operands.emplace_back(makers++);
    });
  for (Function& function : module.functions)
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Builder code(module, function, out, stmt.place);
      if (!marker::is(module, stmt, marker::make))
        return code.emit(std::move(stmt));
      size_t maker = stmt.operands.back().immediate;
      stmt.operands.pop_back();
      bool isReplaced = false;
      for (const Counter& counter : counters) {
        if (llvm::is_contained(counter.resets, maker))
          code.setGlobal(counter.global, 0);
        if (!llvm::is_contained(counter.makers, maker))
          continue;
        Expr count(Op::Global, counter.global, counter.slots ? Range{0, counter.slots - 1} : Range());
        if (counter.slots)
          code.set({stmt.results[0]}, count + counter.firstSlot);
        code.setGlobal(counter.global, count + 1);
        isReplaced |= counter.slots > 0;
      }
      if (!isReplaced)
        code.emit(std::move(stmt));
    });
}

void measure(Module trial, llvm::MutableArrayRef<Counter> counters) {
  unsigned firstGlobal = trial.globals;
  addCounters(trial, counters);
  refineRanges(trial);
  for (const Function& function : trial.functions)
    forEachExpr(function.body, [&](const Expr& node) {
      if (node.op == Op::Global && node.immediate >= firstGlobal) {
        int64_t& slots = counters[node.immediate - firstGlobal].slots;
        slots = std::max(slots, std::min<int64_t>(node.range.high, INT32_MAX) + 1);
      }
    });
  for (Counter& counter : counters)
    counter.slots = std::max<int64_t>(counter.slots, 1);
}

int64_t totalSlots(llvm::ArrayRef<Counter> counters) {
  int64_t total = 0;
  for (const Counter& counter : counters)
    total += counter.slots;
  return total;
}

} // namespace

bool countOutSlots(Module& module, PoolShapes& shapes) {
  // Where only variables hold the objects, a search needs so few slots that counting is worth fewer too.
  constexpr int64_t mostInRegions = 256, mostInVariables = 16;
  removeUnusedFunctions(module);
  ObjectUse use(module, shapes);
  std::vector<Counter> counters = planCounters(use), chosen;
  if (counters.empty())
    return false;
  measure(module, counters);
  for (llvm::ArrayRef<Counter> rest = counters; !rest.empty();) {
    unsigned pool = rest.front().pool;
    llvm::ArrayRef<Counter> own = rest.take_while([&](const Counter& counter) { return counter.pool == pool; });
    rest = rest.drop_front(own.size());
    own = own.size() > 1 && totalSlots(own.drop_front()) < own.front().slots ? own.drop_front() : own.take_front();
    if (totalSlots(own) > (use.holdersOf(pool).regions.empty() ? mostInVariables : mostInRegions))
      continue;
    for (const Counter& counter : own) {
      chosen.push_back(counter);
      chosen.back().firstSlot = std::exchange(shapes[pool].slots, shapes[pool].slots + counter.slots);
    }
  }
  addCounters(module, chosen);
  return !chosen.empty();
}

} // namespace nzc::ir
