#include "ir/pools/object_use.h"

#include "ir/call_graph.h"
#include "ir/liveness.h"
#include "ir/pools/markers.h"
#include "ir/reached.h"

#include <llvm/ADT/SetVector.h>

namespace nzc::ir {
namespace {

/// A copy of the function for liveness analysis, with a local for each global after its own. A call reads the globals
/// that its callee may read before it writes them, and a return reads those that a caller needs.
Function withGlobalsAsLocals(Function function, unsigned globals, llvm::ArrayRef<LiveSet> readFirst,
                             const LiveSet& readLater) {
  Local first = std::exchange(function.locals, function.locals + globals);
  forEachStmt(function.body, [&](Stmt& stmt) {
    forEachOperandNode(stmt, [&](Expr& node) {
      if (node.op == Op::Global)
        node = Expr(Op::Local, first + node.immediate);
    });
    if (stmt.op == Op::SetGlobal)
      stmt.results = {Local(first + stmt.immediate)};
    if (stmt.op == Op::Call || stmt.op == Op::Return)
      for (unsigned global : (stmt.op == Op::Call ? readFirst[stmt.immediate] : readLater).set_bits())
        stmt.operands.emplace_back(Op::Local, first + global);
  });
  return function;
}

LiveSet globalsAmong(LiveSet live, const Function& function, unsigned globals) {
  live >>= function.locals;
  live.resize(globals);
  return live;
}

} // namespace

ObjectUse::ObjectUse(const Module& module, const PoolShapes& shapes) : module(module), flow(module) {
  findPauses();
  for (const Pause& pause : pauses)
    if (pause.stmt->op != Op::Call) {
      all.push_back({pause.stmt, marker::poolOf(*pause.stmt),
                     flow.reachedFrom(flow.ofLocal(pause.function, pause.stmt->results[0])), pause.needed});
      reached[all.back().pool] |= all.back().reached;
    }
  for (Maker& maker : all)
    addRegionsInUse(maker.needed, shapes);
}

void ObjectUse::findPauses() {
  CallGraph graph(module);
  assert(!graph.hasRecursion());
  std::vector<LiveSet> readFirst(module.functions.size());
  for (FunctionId id : graph.calleesFirst()) {
    Function copy = withGlobalsAsLocals(module.functions[id], module.globals, readFirst, {});
    readFirst[id] = globalsAmong(markLastUses(copy), module.functions[id], module.globals);
  }
  std::vector<llvm::BitVector> neededByCallers(module.functions.size(), llvm::BitVector(flow.size()));
  for (FunctionId id : llvm::reverse(graph.calleesFirst())) {
    const Function& function = module.functions[id];
    LiveSet readLater = neededByCallers[id];
    readLater.resize(module.globals);
    Function copy = withGlobalsAsLocals(function, module.globals, readFirst, readLater);
    llvm::DenseMap<const Stmt*, LiveSet> liveAfter;
    forEachStmtWithLiveness(copy, [&](const Stmt& stmt, const LiveSet& live) {
      if (stmt.op == Op::Call || marker::is(module, stmt, marker::make))
        liveAfter[&stmt] = live;
    });
    std::vector<const Stmt*> twins;
    forEachStmt(copy.body, [&](const Stmt& stmt) { twins.push_back(&stmt); });
    auto twin = twins.begin();
    forEachStmt(function.body, [&](const Stmt& stmt) {
      auto live = liveAfter.find(*twin++);
      if (live == liveAfter.end())
        return;
      llvm::BitVector needed = neededByCallers[id];
      needed.reset(0, module.globals);
      for (Local local : live->second.set_bits())
        if (!llvm::is_contained(stmt.results, local))
          needed.set(local < function.locals ? flow.ofLocal(id, local) : ValueFlow::ofGlobal(local - function.locals));
      if (stmt.op == Op::Call)
        neededByCallers[stmt.immediate] |= needed;
      pauses.push_back({id, &stmt, std::move(needed)});
    });
  }
  llvm::stable_sort(pauses, [](const Pause& a, const Pause& b) { return a.function < b.function; });
}

void ObjectUse::addRegionsInUse(llvm::BitVector& needed, const PoolShapes& shapes) const {
  for (size_t count = SIZE_MAX; std::exchange(count, needed.count()) != needed.count();)
    for (auto [region, pool] : module.poolOfRegion)
      if (shapes.at(pool).slots || (reached.contains(pool) && reached.at(pool).anyCommon(needed)))
        needed.set(flow.ofRegion(region));
}

bool ObjectUse::holds(unsigned owner, unsigned pool) const {
  llvm::SetVector<unsigned> held;
  held.insert(pool);
  for (size_t next = 0; next < held.size(); ++next)
    for (auto [region, poolOfRegion] : module.poolOfRegion)
      if (reached.contains(held[next]) && reached.at(held[next])[flow.ofRegion(region)])
        held.insert(poolOfRegion);
  return held.contains(owner);
}

bool ObjectUse::isCompared(unsigned pool) const {
  bool isFound = false;
  for (FunctionId id = 0; id < module.functions.size(); ++id)
    forEachExpr(module.functions[id].body, [&](const Expr& node) {
      for (const Expr& operand : node.operands)
        if (node.op == Op::Eq)
          flow.forEachSource(id, operand, [&](ValueFlow::Node source) { isFound |= reached.at(pool)[source]; });
    });
  return isFound;
}

Holders ObjectUse::holdersOf(unsigned pool) const {
  llvm::BitVector holding;
  for (const Maker& maker : all)
    if (maker.pool == pool)
      holding |= maker.needed;
  holding &= reached.at(pool);
  Holders holders;
  for (unsigned global = 0; global < module.globals; ++global)
    if (holding[ValueFlow::ofGlobal(global)])
      holders.globals.push_back(global);
  for (Region region = 0; region < module.regions; ++region)
    if (holding[flow.ofRegion(region)])
      holders.regions.push_back(region);
  for (const Pause& pause : pauses) {
    bool makesOne = false;
    forEachStmtReached(module, *pause.stmt, [&](const Stmt& stmt) {
      makesOne |= marker::is(module, stmt, marker::make) && marker::poolOf(stmt) == pool;
    });
    for (Local local = 0; makesOne && local < module.functions[pause.function].locals; ++local)
      if (ValueFlow::Node node = flow.ofLocal(pause.function, local); pause.needed[node] && holding[node])
        holders.locals[pause.stmt].push_back(local);
  }
  return holders;
}

} // namespace nzc::ir
