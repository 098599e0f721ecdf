// Two locals can be one if neither is assigned while the other holds another value that is still needed.
#include "ir/liveness.h"
#include "ir/passes/passes.h"
#include "ir/shrinking/shrinking.h"
#include "ir/tables/costs.h"

#include <llvm/ADT/IntEqClasses.h>

namespace nzc::ir {
namespace {

bool isCopy(const Stmt& stmt) { return stmt.op == Op::SetLocal && stmt.operands[0].isLocal(); }

struct Usage {
  Range values = Range::none();
  unsigned reads = 0;
};

std::vector<Usage> findUsage(const Function& function) {
  std::vector<Usage> usage(function.locals);
  forEachStmt(function.body, [&](const Stmt& stmt) {
    if (stmt.op == Op::SetLocal)
      usage[stmt.results[0]].values = join(usage[stmt.results[0]].values, stmt.operands[0].range);
    forEachOperandNode(stmt, [&](const Expr& node) {
      if (node.isLocal())
        usage[node.immediate] = {join(usage[node.immediate].values, node.range), usage[node.immediate].reads + 1};
    });
  });
  return usage;
}

std::vector<LiveSet> findClashes(Function& function) {
  std::vector<LiveSet> clashes(function.locals, LiveSet(function.locals));
  auto assign = [&](Local local, const LiveSet& others) {
    clashes[local] |= others;
    for (Local other : others.set_bits())
      clashes[other].set(local);
  };
  LiveSet onEntry = forEachStmtWithLiveness(function, [&](const Stmt& stmt, const LiveSet& live) {
    if (stmt.results.empty())
      return;
    LiveSet others = live;
    if (isCopy(stmt))
      others.reset(stmt.operands[0].immediate);
    for (Local result : stmt.results)
      others.set(result);
    for (Local result : stmt.results)
      assign(result, others);
  });
  onEntry.set(0, function.parameters);
  for (Local parameter = 0; parameter < function.parameters; ++parameter)
    assign(parameter, onEntry);
  return clashes;
}

void coalesce(Function& function, llvm::function_ref<bool(const Usage& target, const Usage& source)> isWanted) {
  std::vector<Usage> usage = findUsage(function);
  std::vector<LiveSet> clashes = findClashes(function);
  llvm::IntEqClasses merged(function.locals);
  forEachStmt(function.body, [&](const Stmt& stmt) {
    if (!isCopy(stmt))
      return;
    Local target = merged.findLeader(stmt.results[0]), source = merged.findLeader(stmt.operands[0].immediate);
    if (target == source || !isWanted(usage[target], usage[source]))
      return;
    for (Local other : clashes[target].set_bits())
      if (merged.findLeader(other) == source)
        return;
    // The leader is the lower, so a parameter keeps its number.
    Local leader = merged.join(target, source);
    clashes[leader] |= clashes[target + source - leader];
    usage[leader] = {join(usage[target].values, usage[source].values), usage[target].reads + usage[source].reads - 1};
  });
  renameLocals(function.body, [&](Local local) { return merged.findLeader(local); });
  simplifyControl(function);
  compactLocals(function);
}

} // namespace

void coalesceTemporaries(Function& function) {
  coalesce(function, [](const Usage&, const Usage& source) { return source.reads == 1; });
}

void coalesceCopies(Function& function) {
  coalesce(function, [](const Usage& target, const Usage& source) {
    int64_t digits = digitsOf(join(target.values, source.values));
    return digits == digitsOf(target.values) && (source.reads == 1 || digits == digitsOf(source.values));
  });
}

} // namespace nzc::ir
