#include "ir/pools/markers.h"
#include "ir/pools/start_up.h"

namespace nzc::ir {
namespace {

/// A store of a new array in a new object.
struct Pair {
  Function* function;
  Local owner, array;
  bool ownerIsFirst;
  unsigned arrayPool;
};

class Pairing {
public:
  explicit Pairing(Module& module) : module(module) {
    for (Function& function : module.functions) {
      std::vector<unsigned> assignments(function.locals);
      forEachStmt(function.body, [&](const Stmt& stmt) {
        for (Local result : stmt.results)
          ++assignments[result];
        if (marker::is(module, stmt, marker::room))
          arrayPools.insert(marker::poolOf(stmt));
      });
      findPairs(function, function.body, assignments);
    }
  }

  Families run() {
    for (const auto& [region, found] : pairs) {
      unsigned owners = module.poolOfRegion.at(region), arrays = found.front().arrayPool;
      if (!unpaired.contains(region) && arrayPools.contains(arrays) && !arrayPools.contains(owners) &&
          !paired.contains(owners) && !paired.contains(arrays) && areOneToOne(found)) {
        paired.insert({owners, arrays});
        families[arrays] = owners;
        merge(region, found);
      }
    }
    for (Function& function : module.functions)
      forEachStmt(function.body, [&](Stmt& stmt) {
        if (marker::is(module, stmt, marker::make))
          stmt.operands[0] = familyOf(families, marker::poolOf(stmt));
      });
    return families;
  }

private:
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
          pairs[stmt.immediate].push_back(
              {&function, owner->results[0], array->results[0], owner < array, marker::poolOf(*array)});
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
    return locals.size() == 2 * found.size();
  }

  void merge(Region region, llvm::ArrayRef<Pair> found) {
    for (const Pair& pair : found) {
      Local first = pair.ownerIsFirst ? pair.owner : pair.array, second = pair.ownerIsFirst ? pair.array : pair.owner;
      forEachStmt(pair.function->body, [&](Stmt& stmt) {
        if (marker::is(module, stmt, marker::make) && stmt.results[0] == second)
          stmt = {Op::SetLocal, 0, {Expr(Op::Local, first)}, {second}, stmt.place};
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
  std::map<Region, std::vector<Pair>> pairs;
  std::set<Region> unpaired;
  std::set<unsigned> arrayPools, paired;
  Families families;
};

} // namespace

Families pairListsWithArrays(Module& module) { return Pairing(module).run(); }

} // namespace nzc::ir
