#include "ir/lowering/reserved_memory.h"

#include "ir/builder.h"
#include "ir/liveness.h"
#include "ir/passes/passes.h"

#include <numeric>

namespace nzc::ir {
namespace {

std::vector<unsigned> byWeight(llvm::ArrayRef<double> weights) {
  std::vector<unsigned> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  llvm::stable_sort(order, [&](unsigned a, unsigned b) { return weights[a] > weights[b]; });
  return order;
}

int64_t reserveWord(Module& module) { return int64_t(module.data.size()) + module.reservedWords++; }

} // namespace

void moveGlobalsToMemory(Module& module, unsigned kept, double leastUses, Rounds rounds) {
  if (module.globals <= kept && leastUses == 0)
    return;
  std::vector<double> weights(module.globals), calls = estimateCalls(module, rounds);
  for (FunctionId id = 0; id < calls.size(); ++id)
    forEachStmtWithRuns(
        module.functions[id].body, calls[id],
        [&](const Stmt& stmt, double runs) {
          if (stmt.op == Op::SetGlobal)
            weights[stmt.immediate] += runs;
          forEachOperandNode(stmt, [&](const Expr& node) {
            if (node.op == Op::Global)
              weights[node.immediate] += runs;
          });
        },
        rounds);
  kept = std::min<unsigned>(kept, llvm::count_if(weights, [&](double uses) { return uses >= leastUses; }));
  std::vector<unsigned> rank(module.globals);
  for (const auto& ranked : llvm::enumerate(byWeight(weights)))
    rank[ranked.value()] = ranked.index();
  int64_t firstAddress = module.heapStart() - kept;
  module.reservedWords += std::exchange(module.globals, kept) - kept;
  for (Function& function : module.functions)
    forEachStmt(function.body, [&](Stmt& stmt) {
      forEachOperandNode(stmt, [&](Expr& node) {
        if (node.op != Op::Global || (node.immediate = rank[node.immediate]) < kept)
          return;
        Range range = node.range;
        node = load(firstAddress + node.immediate, anyRegion);
        node.range = range;
      });
      if (stmt.op == Op::SetGlobal && (stmt.immediate = rank[stmt.immediate]) >= kept) {
        stmt.operands.insert(stmt.operands.begin(), firstAddress + std::exchange(stmt.immediate, anyRegion));
        stmt.op = Op::Store;
      }
    });
}

void fixHeapStart(Module& module) {
  for (Function& function : module.functions)
    forEachExpr(function.body, [&](Expr& node) {
      if (node.op == Op::HeapStart)
        node = module.heapStart();
    });
  foldExpressions(module);
}

void addReservedWordsToRoots(Module& module) {
  for (auto span : {module.variablesInData, std::pair(int64_t(module.data.size()), module.reservedWords)}) {
    int64_t start = span.first, count = span.second;
    auto isRootNode = [&](const Expr& node) { return count && (node.op == Op::Root || node.op == Op::RootCount); };
    for (Function& function : module.functions)
      hoistNodes(module, function, isRootNode, [&](Builder& code, Expr node) -> Expr {
        if (node.op == Op::RootCount)
          return node + count;
        Expr index = code.share(std::move(node.operands[0]));
        Variable word = code.fresh();
        code.when(
            less(index, count), [&] { code.set(word, load(index + start, anyRegion)); },
            [&] { code.set(word, apply(Op::Root, index - count)); });
        return word;
      });
  }
}

void findRootsInMemory(Module& module, int64_t end) {
  Expr heapEnd(Op::HeapEnd, 0);
  for (Function& function : module.functions)
    forEachExpr(function.body, [&](Expr& node) {
      if (node.op == Op::RootCount)
        node = end - heapEnd;
      else if (node.op == Op::Root)
        node = load(heapEnd + node.operands[0], anyRegion);
    });
}

void moveLocalsToMemory(Module& module, Function& function, unsigned kept) {
  assert(kept > 0);
  if (function.locals <= kept)
    return;
  std::vector<double> weights(function.locals);
  forEachStmtWithRuns(function.body, 1, [&](const Stmt& stmt, double runs) {
    for (Local result : stmt.results)
      weights[result] += runs;
    forEachOperandNode(stmt, [&](const Expr& node) {
      if (node.isLocal())
        weights[node.immediate] += runs;
    });
  });
  std::vector<double> spans(function.locals, 1);
  forEachStmtWithLiveness(function, [&](Stmt&, const LiveSet& live) {
    for (Local local : live.set_bits())
      ++spans[local];
  });
  LiveSet moved(function.locals);
  forEachStmtWithLiveness(function, [&](Stmt&, const LiveSet& live) {
    for (LiveSet staying = LiveSet(live).reset(moved); staying.count() > kept; staying.reset(moved)) {
      std::optional<Local> cheapest;
      for (Local local : staying.set_bits())
        if (!cheapest || weights[local] / spans[local] < weights[*cheapest] / spans[*cheapest])
          cheapest = local;
      moved.set(*cheapest);
    }
  });
  std::vector<int64_t> addresses(function.locals);
  for (Local local : moved.set_bits())
    addresses[local] = reserveWord(module);
  rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
    forEachOperandNode(stmt, [&](Expr& node) {
      if (Range range = node.range; node.isLocal() && moved[node.immediate])
        (node = load(addresses[node.immediate], anyRegion)).range = range;
    });
    Builder code(module, function, out, stmt.place);
    auto results = stmt.results;
    out.push_back(std::move(stmt));
    for (Local result : results)
      if (moved[result])
        code.store(addresses[result], Variable{result}, anyRegion);
  });
  prepend(module, function, [&](Builder& code) {
    for (Local parameter = 0; parameter < function.parameters; ++parameter)
      if (moved[parameter])
        code.store(addresses[parameter], Variable{parameter}, anyRegion);
  });
}

} // namespace nzc::ir
