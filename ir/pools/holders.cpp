#include "ir/pools/holders.h"

#include "ir/liveness.h"
#include "ir/lowering/outline.h"
#include "ir/pools/markers.h"
#include "ir/ranges/value_flow.h"

#include <llvm/ADT/SetVector.h>

namespace nzc::ir {
namespace {

/// For each pool, all that its objects can flow into.
std::map<unsigned, llvm::BitVector> followObjects(const Module& module, const ValueFlow& flow) {
  std::map<unsigned, std::vector<ValueFlow::Node>> starts;
  for (FunctionId id = 0; id < module.functions.size(); ++id)
    forEachStmt(module.functions[id].body, [&](const Stmt& stmt) {
      if (marker::is(module, stmt, marker::make))
        starts[marker::poolOf(stmt)].push_back(flow.ofLocal(id, stmt.results[0]));
    });
  std::map<unsigned, llvm::BitVector> reached;
  for (const auto& [pool, nodes] : starts)
    reached[pool] = flow.reachedFrom(nodes);
  return reached;
}

/// As in `items = []`. `rest` is what follows in the same body.
bool isWrittenBeforeRead(const Module& module, unsigned global, llvm::ArrayRef<Stmt> rest) {
  for (const Stmt& next : rest) {
    bool mayBeSeen = !isSelfContained(next);
    forEachStmtReached(module, next, [&](const Stmt& stmt) {
      forEachOperandNode(stmt, [&](const Expr& node) { mayBeSeen |= node.op == Op::Global && node.immediate == global; });
    });
    if (mayBeSeen || (next.op == Op::SetGlobal && next.immediate == global))
      return !mayBeSeen;
  }
  return false;
}

void forEachBody(const Body& body, llvm::function_ref<void(llvm::ArrayRef<Stmt>)> visit) {
  visit(body);
  for (const Stmt& stmt : body) {
    forEachBody(stmt.body, visit);
    forEachBody(stmt.otherwise, visit);
  }
}

} // namespace

void forEachStmtReached(const Module& module, const Stmt& start, llvm::function_ref<void(const Stmt&)> visit) {
  llvm::SetVector<FunctionId> callees;
  auto visitAll = [&](llvm::ArrayRef<Stmt> body) {
    forEachStmt(body, [&](const Stmt& stmt) {
      visit(stmt);
      if (stmt.op == Op::Call)
        callees.insert(stmt.immediate);
    });
  };
  visitAll(start);
  for (size_t next = 0; next < callees.size(); ++next)
    visitAll(module.functions[callees[next]].body);
}

std::map<unsigned, Holders> findHolders(Module& module) {
  ValueFlow flow(module);
  std::map<unsigned, llvm::BitVector> reached = followObjects(module, flow);
  std::map<unsigned, Holders> holders;
  for (const auto& [pool, nodes] : reached) {
    Holders& own = holders[pool];
    for (Region region = 0; region < module.regions; ++region)
      if (nodes[flow.ofRegion(region)])
        own.regions.insert(region);
  }
  for (FunctionId id = 0; id < module.functions.size(); ++id) {
    forEachStmtWithLiveness(module.functions[id], [&](const Stmt& stmt, const LiveSet& live) {
      std::set<unsigned> made;
      if (stmt.op == Op::Call || stmt.op == Op::Device)
        forEachStmtReached(module, stmt, [&](const Stmt& inner) {
          if (marker::is(module, inner, marker::make))
            made.insert(marker::poolOf(inner));
        });
      for (unsigned pool : made)
        for (Local local : live.set_bits())
          if (reached[pool][flow.ofLocal(id, local)] && !llvm::is_contained(stmt.results, local) &&
              !llvm::is_contained(holders[pool].locals[&stmt], local))
            holders[pool].locals[&stmt].push_back(local);
    });
    forEachBody(module.functions[id].body, [&](llvm::ArrayRef<Stmt> body) {
      for (const Stmt& stmt : body)
        for (unsigned global = 0; marker::is(module, stmt, marker::make) && global < module.globals; ++global)
          if (reached[marker::poolOf(stmt)][ValueFlow::ofGlobal(global)] &&
              !isWrittenBeforeRead(module, global, body.drop_front(&stmt - body.data())))
            holders[marker::poolOf(stmt)].globals.insert(global);
    });
  }
  return holders;
}

std::set<unsigned> findComparedPools(const Module& module) {
  ValueFlow flow(module);
  std::set<unsigned> compared;
  for (const auto& entry : followObjects(module, flow))
    for (FunctionId id = 0; id < module.functions.size(); ++id)
      forEachExpr(module.functions[id].body, [&](const Expr& node) {
        for (const Expr& operand : node.operands)
          if (node.op == Op::Eq)
            flow.forEachSource(id, operand, [&](ValueFlow::Node source) {
              if (entry.second[source])
                compared.insert(entry.first);
            });
      });
  return compared;
}

} // namespace nzc::ir
