#include "ir/builder.h"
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
  if (stmt.op != Op::SetLocal || stmt.operands[0].op != Op::Add || stmt.operands[0].safety == Safety::Wrapping)
    return {};
  const Expr &old = stmt.operands[0].operands[0], &step = stmt.operands[0].operands[1];
  if (!old.isLocal() || old.immediate != stmt.results[0] || !step.isConstant() ||
      countAssignments(loop.body, stmt.results[0]) != 1)
    return {};
  std::optional<int64_t> first = valueAfter(before, stmt.results[0]);
  return first ? std::optional(std::pair(*first, step.immediate)) : std::nullopt;
}

/// Sets `twin` on each way out of the statements. Most of those assignments are dead.
void setOnLeaving(Body& body, Local twin, const Expr& value) {
  std::set<int64_t> inner;
  forEachStmt(body, [&](const Stmt& stmt) {
    if (stmt.op == Op::Block || stmt.op == Op::Loop)
      inner.insert(stmt.immediate);
  });
  rewriteStmts(body, [&](Stmt& stmt, Body& out) {
    if (stmt.op == Op::Break && !inner.contains(stmt.immediate))
      out.push_back({Op::SetLocal, 0, {value}, {twin}, stmt.place});
    out.push_back(std::move(stmt));
  });
}

bool reads(llvm::ArrayRef<Stmt> body, Local local) {
  bool isFound = false;
  forEachExpr(body, [&](const Expr& node) { isFound |= node.isLocal() && node.immediate == local; });
  return isFound;
}

/// The counter that steps first goes. Between the two steps it is one step ahead, and must not be read.
void merge(Stmt& loop, Body::iterator early, Body::iterator late) {
  Local twin = early->results[0];
  Variable counter{late->results[0]};
  Body head(loop.body.begin(), early), between(early + 1, late), tail(late, loop.body.end());
  for (Body* part : {&head, &tail}) {
    renameLocals(*part, [&](Local local) { return local == twin ? counter.id : local; });
    setOnLeaving(*part, twin, counter);
  }
  setOnLeaving(between, twin, apply(Op::Add, counter, early->operands[0].operands[1], early->operands[0].safety));
  loop.body = std::move(head);
  append(loop.body, std::move(between));
  append(loop.body, std::move(tail));
}

bool mergePair(Stmt& loop, const Body& before) {
  for (auto early = loop.body.begin(); early != loop.body.end(); ++early) {
    auto progression = progressionOf(*early, loop, before);
    for (auto late = early + 1; progression && late != loop.body.end(); ++late) {
      if (progression == progressionOf(*late, loop, before)) {
        merge(loop, early, late);
        return true;
      }
      if (reads(*late, early->results[0]))
        break;
    }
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
