// Removes values that cross from one function to another and are never read.
#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/liveness.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

/// Keeps the operands of `stmt` that `wanted` marks. If any of the others can trap, all are computed beforehand.
void keepOperands(Builder& builder, Stmt& stmt, const llvm::BitVector& wanted) {
  assert(wanted.size() >= stmt.operands.size());
  bool mustCompute = false;
  for (size_t index = 0; index < stmt.operands.size(); ++index)
    mustCompute |= !wanted[index] && stmt.operands[index].canTrap();
  std::vector<Expr> kept;
  for (size_t index = 0; index < stmt.operands.size(); ++index) {
    Expr operand = mustCompute ? builder.share(std::move(stmt.operands[index])) : std::move(stmt.operands[index]);
    if (wanted[index])
      kept.push_back(std::move(operand));
  }
  stmt.operands = std::move(kept);
}

struct Usage {
  llvm::BitVector parameters, results;
};

std::vector<Usage> findUsage(Module& module) {
  CallGraph graph(module);
  std::vector<Usage> usage(module.functions.size());
  for (FunctionId id = 0; id < usage.size(); ++id)
    usage[id].results.resize(module.functions[id].results, graph.isRoot(id));
  for (FunctionId id = 0; id < usage.size(); ++id) {
    usage[id].parameters = forEachStmtWithLiveness(module.functions[id], [&](Stmt& stmt, const LiveSet& live) {
      for (size_t index = 0; stmt.op == Op::Call && index < stmt.results.size(); ++index)
        if (live[stmt.results[index]])
          usage[stmt.immediate].results.set(index);
    });
    usage[id].parameters.resize(module.functions[id].parameters);
    if (graph.isRoot(id))
      usage[id].parameters.set();
  }
  return usage;
}

void dropParameters(Function& function, const llvm::BitVector& used) {
  assert(used.size() == function.parameters);
  std::vector<Local> newIds(function.parameters);
  Local nextUsed = 0, nextUnused = used.count();
  for (Local old = 0; old < function.parameters; ++old)
    newIds[old] = used[old] ? nextUsed++ : nextUnused++;
  renameLocals(function.body, [&](Local local) { return local < newIds.size() ? newIds[local] : local; });
  function.parameters = nextUsed;
}

} // namespace

void trimSignatures(Module& module) {
  std::vector<Usage> usage = findUsage(module);
  if (llvm::all_of(usage, [](const Usage& used) { return used.parameters.all() && used.results.all(); }))
    return;
  for (auto pair : llvm::zip(module.functions, usage)) {
    Function& function = std::get<0>(pair);
    const Usage& own = std::get<1>(pair);
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Builder builder(module, function, out, stmt.place);
      if (stmt.op == Op::Return)
        keepOperands(builder, stmt, own.results);
      if (stmt.op == Op::Call) {
        keepOperands(builder, stmt, usage[stmt.immediate].parameters);
        auto results = std::exchange(stmt.results, {});
        for (unsigned index : usage[stmt.immediate].results.set_bits())
          stmt.results.push_back(results[index]);
      }
      out.push_back(std::move(stmt));
    });
    function.results = own.results.count();
    dropParameters(function, own.parameters);
  }
}

void trimGlobals(Module& module) {
  llvm::BitVector readGlobals(module.globals), sharedGlobals(module.globals), readRegions(module.regions);
  readRegions.set(anyRegion);
  Function& entry = module.functions[0];
  for (Function& function : module.functions)
    forEachStmt(function.body, [&](const Stmt& stmt) {
      auto noteGlobal = [&](unsigned global) { sharedGlobals[global] = sharedGlobals[global] || &function != &entry; };
      if (stmt.op == Op::SetGlobal)
        noteGlobal(stmt.immediate);
      forEachOperandNode(stmt, [&](const Expr& node) {
        if (node.op == Op::Load)
          readRegions.set(node.immediate);
        if (node.op == Op::Global) {
          readGlobals.set(node.immediate);
          noteGlobal(node.immediate);
        }
      });
    });
  if (!readRegions[textRegion] && module.unsetData.empty())
    module.data.clear();
  else if (!readRegions[textRegion])
    module.unsetData = llvm::BitVector(module.data.size(), true);

  Body entryCode = std::exchange(entry.body, {});
  Builder entryBuilder(module, entry);
  std::vector<unsigned> homes; // The new number of each global, or its local.
  module.globals = 0;
  for (unsigned global = 0; global < readGlobals.size(); ++global)
    homes.push_back(!readGlobals[global] ? 0 : sharedGlobals[global] ? module.globals++ : entryBuilder.let(0).id);
  entryBuilder.emit(std::move(entryCode));

  for (Function& function : module.functions)
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      forEachOperandNode(stmt, [&](Expr& node) {
        if (node.op == Op::Global)
          node = Expr(sharedGlobals[node.immediate] ? Op::Global : Op::Local, homes[node.immediate], node.range);
      });
      Builder builder(module, function, out, stmt.place);
      if ((stmt.op == Op::SetGlobal && !readGlobals[stmt.immediate]) ||
          (stmt.op == Op::Store && !readRegions[stmt.immediate]))
        return keepOperands(builder, stmt, llvm::BitVector(2));
      if (stmt.op == Op::SetGlobal && !sharedGlobals[stmt.immediate])
        return builder.set({homes[stmt.immediate]}, std::move(stmt.operands[0]));
      if (stmt.op == Op::SetGlobal)
        stmt.immediate = homes[stmt.immediate];
      out.push_back(std::move(stmt));
    });
}

} // namespace nzc::ir
