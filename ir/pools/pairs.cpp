#include "ir/pools/pairs.h"

#include "ir/pools/markers.h"

namespace nzc::ir {
namespace {

/// A store of a new array in a new object.
struct Pair {
  Function* function;
  Local owner, array;
  unsigned arrayPool;
};

class Pairing {
public:
  Pairing(Module& module, const std::set<unsigned>& arrayPools) : module(module), arrayPools(arrayPools) {
    for (Function& function : module.functions) {
      std::vector<unsigned> assignments(function.locals);
      forEachStmt(function.body, [&](const Stmt& stmt) {
        for (Local result : stmt.results)
          ++assignments[result];
      });
      findPairs(function, function.body, assignments);
    }
  }

  void run() {
    for (const auto& [region, found] : pairs) {
      unsigned owners = module.poolOfRegion.at(region), arrays = found.front().arrayPool;
      if (!unpaired.contains(region) && arrayPools.contains(arrays) && !arrayPools.contains(owners) &&
          !ownersOfArrays.contains(arrays) && areOneToOne(found)) {
        ownersOfArrays[arrays] = owners;
        merge(region, found);
      }
    }
    for (unsigned& pool : llvm::make_second_range(module.poolOfRegion))
      pool = mergedPool(pool);
    for (Function& function : module.functions)
      forEachStmt(function.body, [&](Stmt& stmt) {
        if (marker::namesPool(module, stmt))
          stmt.operands[0] = mergedPool(marker::poolOf(stmt));
      });
  }

private:
  unsigned mergedPool(unsigned pool) const { return ownersOfArrays.contains(pool) ? ownersOfArrays.at(pool) : pool; }

  /// Both must be made in the very body that has the store, so that each runs as often as the others.
  void findPairs(Function& function, const Body& body, llvm::ArrayRef<unsigned> assignments) {
    std::map<Local, const Stmt*> made;
    auto makerOf = [&](const Expr& value) {
      auto found = value.isLocal() ? made.find(value.immediate) : made.end();
      return found == made.end() ? nullptr : found->second;
    };
    for (const Stmt& stmt : body) {
      if (marker::is(module, stmt, marker::make) && assignments[stmt.results[0]] == 1 &&
          stmt.results[0] >= function.parameters)
        made[stmt.results[0]] = &stmt;
      if (stmt.op == Op::Store) {
        const Stmt *owner = makerOf(stmt.operands[0]), *array = makerOf(stmt.operands[1]);
        if (owner && array)
          pairs[stmt.immediate].push_back({&function, owner->results[0], array->results[0], marker::poolOf(*array)});
        else
          unpaired.insert(stmt.immediate);
      }
      findPairs(function, stmt.body, assignments);
      findPairs(function, stmt.otherwise, assignments);
    }
  }

  static bool areOneToOne(llvm::ArrayRef<Pair> found) {
    std::set<std::pair<Function*, Local>> locals;
    for (const Pair& pair : found)
      locals.insert({{pair.function, pair.owner}, {pair.function, pair.array}});
    return locals.size() == 2 * found.size() &&
           llvm::all_of(found, [&](const Pair& pair) { return pair.arrayPool == found.front().arrayPool; });
  }

  void merge(Region region, llvm::ArrayRef<Pair> found) {
    for (const Pair& pair : found) {
      // An earlier merge may have given either of them the slot of a third.
      auto slotOf = [&](Local local) {
        while (sharedSlots.contains({pair.function, local}))
          local = sharedSlots[{pair.function, local}];
        return local;
      };
      Local owner = slotOf(pair.owner), array = slotOf(pair.array);
      std::optional<Local> first;
      forEachStmt(pair.function->body, [&](Stmt& stmt) {
        if (!marker::is(module, stmt, marker::make) || (stmt.results[0] != owner && stmt.results[0] != array))
          return;
        if (!first)
          return void(first = stmt.results[0]);
        sharedSlots[{pair.function, stmt.results[0]}] = *first;
        stmt = {Op::SetLocal, 0, {Expr(Op::Local, *first)}, stmt.results, stmt.place};
      });
    }
    for (Function& function : module.functions)
      rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
        forEachOperandNode(stmt, [&](Expr& node) {
          if (node.op == Op::Load && node.immediate == region)
            node = Expr(std::move(node.operands[0]));
        });
        if (stmt.op != Op::Store || stmt.immediate != region)
          out.push_back(std::move(stmt));
      });
  }

  Module& module;
  const std::set<unsigned>& arrayPools;
  std::map<Region, std::vector<Pair>> pairs;
  std::set<Region> unpaired;
  std::map<unsigned, unsigned> ownersOfArrays;
  std::map<std::pair<Function*, Local>, Local> sharedSlots;
};

} // namespace

void pairListsWithArrays(Module& module, const std::set<unsigned>& arrayPools) { Pairing(module, arrayPools).run(); }

} // namespace nzc::ir
