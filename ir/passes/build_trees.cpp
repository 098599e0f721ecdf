// Turns `t = e; ... t ...` into `... e ...` where that is the last use of `t`, so that the value stays on the stack.
#include "ir/liveness.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

constexpr size_t statementsSearched = 6;
constexpr unsigned deepestTree = 12;

unsigned depth(const Expr& expr) {
  unsigned deepest = 0;
  for (const Expr& operand : expr.operands)
    deepest = std::max(deepest, depth(operand));
  return deepest + 1;
}

unsigned countReads(const Stmt& stmt, Local local) {
  unsigned reads = 0;
  forEachOperandNode(stmt, [&](const Expr& node) { reads += node.isLocal() && node.immediate == local; });
  return reads;
}

/// Whether `assignment` may run after `other` instead of before it.
bool canMovePast(const Stmt& assignment, const Stmt& other) {
  return other.op == Op::SetLocal && other.results != assignment.results && !countReads(other, assignment.results[0]) &&
         !countReads(assignment, other.results[0]) &&
         !(assignment.operands[0].canTrap() && other.operands[0].canTrap());
}

/// The read in `user` that can take the value of `assignment` in its place.
Expr* findUse(const Stmt& assignment, Stmt& user) {
  assert(assignment.op == Op::SetLocal);
  Local local = assignment.results[0];
  const Expr& value = assignment.operands[0];
  bool canTrap = value.canTrap();
  if (countReads(user, local) != 1 || (canTrap && !assignment.place.isOnLineOf(user.place)) ||
      llvm::any_of(user.operands, [&](const Expr& operand) { return depth(operand) + depth(value) > deepestTree; }))
    return nullptr;
  Expr* use = nullptr;
  bool trapComesFirst = false;
  forEachOperandNode(user, [&](Expr& node) {
    if (node.isLocal() && node.immediate == local && node.isLastUse && !(canTrap && trapComesFirst))
      use = &node;
    trapComesFirst |= node.canTrapItself();
  });
  return use;
}

bool absorbOne(Body& earlier, Stmt& user) {
  for (size_t distance = 1; distance <= std::min(earlier.size(), statementsSearched); ++distance) {
    auto assignment = earlier.end() - ptrdiff_t(distance);
    if (assignment->op != Op::SetLocal)
      return false;
    Expr* use = findUse(*assignment, user);
    auto between = llvm::make_range(assignment + 1, earlier.end());
    if (!use || !llvm::all_of(between, [&](const Stmt& other) { return canMovePast(*assignment, other); }))
      continue;
    // The moved reads come later now, so the reads that they pass are no longer last.
    auto unmark = [&](Expr& node) { node.isLastUse &= !(node.isLocal() && countReads(*assignment, node.immediate)); };
    for (Stmt& other : between)
      forEachOperandNode(other, unmark);
    Range known = use->range;
    *use = std::move(assignment->operands[0]);
    if (!use->isConstant() && !use->canTrap())
      use->range = meet(use->range, known);
    earlier.erase(assignment);
    return true;
  }
  return false;
}

/// `t = call(); x = t` becomes `x = call()`.
bool renameResult(Body& earlier, const Stmt& copy) {
  if (copy.op != Op::SetLocal || !copy.operands[0].isLocal() || !copy.operands[0].isLastUse || earlier.empty())
    return false;
  auto& results = earlier.back().results;
  auto* result = llvm::find(results, copy.operands[0].immediate);
  if (result == results.end() || llvm::is_contained(results, copy.results[0]))
    return false;
  *result = copy.results[0];
  return true;
}

} // namespace

void buildTrees(Function& function) {
  markLastUses(function);
  rewriteStmts(function.body, [](Stmt& stmt, Body& out) {
    while (!stmt.operands.empty() && absorbOne(out, stmt)) {
    }
    if (!renameResult(out, stmt))
      out.push_back(std::move(stmt));
  });
}

} // namespace nzc::ir
