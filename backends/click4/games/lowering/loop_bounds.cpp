#include "backends/click4/games/lowering/loop_bounds.h"

#include <set>

namespace nzc::click4::nibbles {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

unsigned countAssignments(llvm::ArrayRef<Stmt> body, ir::Local local) {
  unsigned count = 0;
  ir::forEachStmt(body, [&](const Stmt& stmt) { count += llvm::is_contained(stmt.results, local); });
  return count;
}

bool startsConstant(llvm::ArrayRef<Stmt> before, ir::Local local) {
  for (const Stmt& stmt : llvm::reverse(before))
    if (countAssignments(stmt, local))
      return stmt.op == Op::SetLocal && stmt.operands[0].isConstant();
  return false;
}

/// How often the statement can run, if it alone changes its variable and does so by a constant step.
std::optional<int64_t> mostSteps(const Stmt& stmt) {
  constexpr ir::Range small{-(1 << 16), 1 << 16};
  if (stmt.op != Op::SetLocal || stmt.operands[0].operands.size() != 2)
    return {};
  const Expr &value = stmt.operands[0], &counter = value.operands[0], &step = value.operands[1];
  if ((value.op != Op::Add && value.op != Op::Sub) || !counter.isLocal() || counter.immediate != stmt.results[0] ||
      !step.isConstant() || step.is(0) || !join(counter.range, step.range).within(small) || counter.range.isEmpty())
    return {};
  return (counter.range.high - counter.range.low) / std::abs(step.immediate) + 1;
}

/// Whether all ways out of the loop are tests of the counter alone.
bool endsOnlyBy(const Stmt& loop, ir::Local counter) {
  std::set<int64_t> innerLabels;
  ir::forEachStmt(loop.body, [&](const Stmt& stmt) {
    if (stmt.op == Op::Block || stmt.op == Op::Loop)
      innerLabels.insert(stmt.immediate);
  });
  return llvm::all_of(loop.body, [&](const Stmt& stmt) {
    bool leaves = false, testsCounter = stmt.op == Op::If;
    llvm::ArrayRef<Stmt> alone(stmt);
    ir::forEachStmt(alone, [&](const Stmt& inner) {
      leaves |= inner.op == Op::Return || (inner.op == Op::Break && !innerLabels.contains(inner.immediate));
      testsCounter &= &inner == &stmt || ir::info(inner.op).kind != ir::OpKind::Structure;
    });
    ir::forEachOperandNode(stmt, [&](const Expr& node) {
      testsCounter &= node.isConstant() || isArithmetic(node.op) || (node.isLocal() && node.immediate == counter);
    });
    return !leaves || testsCounter;
  });
}

} // namespace

Loop boundsOf(const Stmt& loop, llvm::ArrayRef<Stmt> before) {
  Loop bounds;
  for (const Stmt& stmt : loop.body)
    if (std::optional<int64_t> steps = mostSteps(stmt);
        steps && countAssignments(loop.body, stmt.results[0]) == 1 && *steps <= bounds.mostRepeats.value_or(*steps)) {
      bounds.mostRepeats = steps;
      bounds.isExact = startsConstant(before, stmt.results[0]) && endsOnlyBy(loop, stmt.results[0]);
    }
  return bounds;
}

} // namespace nzc::click4::nibbles
