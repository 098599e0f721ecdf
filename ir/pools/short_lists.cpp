#include "ir/pools/short_lists.h"

#include "ir/passes/passes.h"
#include "ir/pools/markers.h"
#include "ir/shrinking/shrinking.h"

namespace nzc::ir {
namespace {

constexpr Range fewItems{0, 7}, unrolledItems{0, 3};

bool hasTables(const Module& module, unsigned pool, const std::set<Region>& itemRegions) {
  return llvm::any_of(itemRegions, [&](Region region) {
    return module.poolOfRegion.at(region) == pool && module.tables.contains(region);
  });
}

/// How the items of one pool are reached.
struct Indexing {
  unsigned constantIndices = 0;
  std::set<const Stmt*> shortLoops = {};
  bool hasOtherIndices = false;
};

void findIndexing(const Module& module, const Body& body, const Stmt* loop, std::map<unsigned, Indexing>& pools) {
  constexpr size_t largestLoop = 40;
  for (const Stmt& stmt : body) {
    findIndexing(module, stmt.body, stmt.op == Op::Loop ? &stmt : loop, pools);
    findIndexing(module, stmt.otherwise, loop, pools);
    if (!marker::is(module, stmt, marker::item))
      continue;
    Indexing& own = pools[marker::poolOf(stmt)];
    const Expr& index = stmt.operands[2];
    if (index.isConstant() && fewItems.contains(index.immediate))
      ++own.constantIndices;
    else if (loop && index.isLocal() && index.range.within(unrolledItems) && !contains(loop->body, Op::Loop) &&
             countInstructions(loop->body) <= largestLoop)
      own.shortLoops.insert(loop);
    else
      own.hasOtherIndices = true;
  }
}

std::map<unsigned, Indexing> findIndexing(const Module& module, const std::set<Region>& itemRegions) {
  std::map<unsigned, Indexing> pools;
  for (const Function& function : module.functions)
    findIndexing(module, function.body, nullptr, pools);
  std::erase_if(pools, [&](const auto& entry) {
    return entry.second.hasOtherIndices || hasTables(module, entry.first, itemRegions);
  });
  return pools;
}

/// Puts copies of the first rounds before the loop, which the optimiser then finds that nothing reaches.
Stmt peeled(Function& function, Stmt loop) {
  Stmt block{.op = Op::Block, .immediate = function.labels++, .place = loop.place};
  for (int64_t round = 0; round <= unrolledItems.high + 1; ++round) {
    Body copy = loop.body;
    std::map<int64_t, int64_t> labels{{loop.immediate, block.immediate}};
    forEachStmt(copy, [&](Stmt& stmt) {
      if (stmt.op == Op::Block)
        labels[stmt.immediate] = function.labels++;
      if ((stmt.op == Op::Block || stmt.op == Op::Break) && labels.contains(stmt.immediate))
        stmt.immediate = labels[stmt.immediate];
    });
    append(block.body, std::move(copy));
  }
  block.body.push_back(std::move(loop));
  return block;
}

/// True if it unrolled any.
bool unrollShortLoops(Module& module, const std::set<Region>& itemRegions) {
  // A list that is mostly looped over is better left as it is.
  constexpr unsigned constantsForEachLoop = 6;
  std::set<const Stmt*> loops;
  for (const auto& [pool, own] : findIndexing(module, itemRegions))
    if (own.constantIndices >= constantsForEachLoop * own.shortLoops.size())
      loops.insert(own.shortLoops.begin(), own.shortLoops.end());
  for (Function& function : module.functions)
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      out.push_back(loops.contains(&stmt) ? peeled(function, std::move(stmt)) : std::move(stmt));
    });
  return !loops.empty();
}

/// An access to an item of a pool that may be split, and the marker that gave its address.
template <class Visit> void forEachAccess(Module& module, const std::set<Region>& itemRegions, Visit visit) {
  for (Function& function : module.functions) {
    std::map<int64_t, const Stmt*> markers;
    forEachStmt(function.body, [&](const Stmt& stmt) {
      for (Local result : stmt.results)
        markers[result] = !markers.contains(result) && marker::is(module, stmt, marker::item) ? &stmt : nullptr;
    });
    auto visitOne = [&](auto& access) {
      if (itemRegions.contains(access.immediate))
        visit(access.immediate, access.operands[0].isLocal() ? markers[access.operands[0].immediate] : nullptr);
    };
    forEachStmt(function.body, [&](Stmt& stmt) {
      if (stmt.op == Op::Store)
        visitOne(stmt);
      forEachOperandNode(stmt, [&](Expr& node) { node.op == Op::Load ? visitOne(node) : void(); });
    });
  }
}

} // namespace

void splitShortLists(Module& module, const std::set<Region>& itemRegions) {
  if (unrollShortLoops(module, itemRegions))
    optimize(module, Goal::Size);
  llvm::for_each(module.functions, splitLocals);
  std::set<unsigned> split;
  for (const auto& [pool, own] : findIndexing(module, itemRegions))
    if (own.shortLoops.empty())
      split.insert(pool);
  forEachAccess(module, itemRegions, [&](int64_t region, const Stmt* item) {
    if (!item)
      split.erase(module.poolOfRegion.at(region));
  });
  std::map<std::pair<Region, int64_t>, Region> fields;
  forEachAccess(module, itemRegions, [&](int64_t& region, const Stmt* item) {
    unsigned pool = module.poolOfRegion.at(region);
    if (!item || !split.contains(pool))
      return;
    auto [field, isNew] = fields.try_emplace({region, item->operands[2].immediate}, module.regions);
    module.regions += isNew;
    module.poolOfRegion[region = field->second] = pool;
  });
  for (Function& function : module.functions)
    forEachStmt(function.body, [&](Stmt& stmt) {
      if (marker::is(module, stmt, marker::item) && split.contains(marker::poolOf(stmt)))
        stmt = {Op::SetLocal, 0, {stmt.operands[1]}, stmt.results, stmt.place};
    });
}

} // namespace nzc::ir
