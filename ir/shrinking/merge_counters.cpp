#include "ir/shrinking/shrinking.h"

#include <set>

namespace nzc::ir {
namespace {

unsigned countAssignments(llvm::ArrayRef<Stmt> body, Local local) {
  unsigned count = 0;
  forEachStmt(body, [&](const Stmt& stmt) { count += llvm::is_contained(stmt.results, local); });
  return count;
}

/// The constant that the local has after these statements.
std::optional<int64_t> valueAfter(const Body& body, Local local) {
  for (const Stmt& stmt : llvm::reverse(body))
    if (countAssignments(stmt, local))
      return stmt.op == Op::SetLocal && stmt.operands[0].isConstant() ? std::optional(stmt.operands[0].immediate)
                                                                      : std::nullopt;
  return {};
}

/// The first value and the step of the local that the statement counts on, if nothing else in the loop assigns it.
std::optional<std::pair<int64_t, int64_t>> progressionOf(const Stmt& stmt, const Stmt& loop, const Body& before) {
  if (stmt.op != Op::SetLocal || stmt.operands[0].op != Op::Add || stmt.operands[0].safety != Safety::Proven)
    return {};
  const Expr &old = stmt.operands[0].operands[0], &step = stmt.operands[0].operands[1];
  if (!old.isLocal() || old.immediate != stmt.results[0] || !step.isConstant() ||
      countAssignments(loop.body, stmt.results[0]) != 1)
    return {};
  std::optional<int64_t> first = valueAfter(before, stmt.results[0]);
  return first ? std::optional(std::pair(*first, step.immediate)) : std::nullopt;
}

/// Sets `twin` to `counter` on each way out of the loop. Most of those copies are dead.
void copyOnLeaving(Stmt& loop, Local twin, Local counter) {
  std::set<int64_t> inner;
  forEachStmt(loop.body, [&](const Stmt& stmt) {
    if (stmt.op == Op::Block || stmt.op == Op::Loop)
      inner.insert(stmt.immediate);
  });
  rewriteStmts(loop.body, [&](Stmt& stmt, Body& out) {
    if (stmt.op == Op::Break && !inner.contains(stmt.immediate))
      out.push_back({Op::SetLocal, 0, {Expr(Op::Local, counter)}, {twin}, stmt.place});
    out.push_back(std::move(stmt));
  });
}

/// Merges one pair whose steps stand next to each other.
bool mergePair(Stmt& loop, const Body& before) {
  for (size_t index = 0; index + 1 < loop.body.size(); ++index) {
    auto progression = progressionOf(loop.body[index], loop, before);
    if (!progression || progression != progressionOf(loop.body[index + 1], loop, before))
      continue;
    Local twin = loop.body[index].results[0], counter = loop.body[index + 1].results[0];
    loop.body.erase(loop.body.begin() + ptrdiff_t(index));
    renameLocals(loop.body, [&](Local local) { return local == twin ? counter : local; });
    copyOnLeaving(loop, twin, counter);
    return true;
  }
  return false;
}

} // namespace

void mergeCounters(Function& function) {
  rewriteStmts(function.body, [](Stmt& stmt, Body& out) {
    while (stmt.op == Op::Loop && mergePair(stmt, out)) {
    }
    out.push_back(std::move(stmt));
  });
}

} // namespace nzc::ir
