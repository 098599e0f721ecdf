// Assumes that ranges are final. Turns the test `i < n` of a loop that counts up by one into `i != n`, which a machine
// can decide from the lowest digit.
#include "ir/builder.h"
#include "ir/passes/effects.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

/// The `i < n` of a loop that starts by leaving unless it holds.
Expr* findTest(Stmt& loop) {
  if (loop.op != Op::Loop || loop.body.empty() || loop.body.front().op != Op::If)
    return nullptr;
  Stmt& first = loop.body.front();
  Expr& test = first.operands[0];
  bool leaves = first.body.empty() && first.otherwise.size() == 1 && first.otherwise[0].op == Op::Break &&
                first.otherwise[0].immediate == loop.immediate;
  return leaves && test.op == Op::Lt && test.operands[0].isLocal() && info(test.operands[1].op).kind == OpKind::Leaf
             ? &test
             : nullptr;
}

/// Whether each round adds at most 1 to the counter, and leaves the bound alone.
bool countsByOne(const Stmt& loop, const Expr& test, const Effects& effects) {
  const Expr& counter = test.operands[0];
  unsigned writes = 0;
  forEachStmt(loop.body, [&](const Stmt& stmt) {
    effects.forEachPlaceWritten(stmt, [&](size_t place) {
      writes += place == effects.placeRead(counter);
      writes += place == effects.placeRead(test.operands[1]) ? 2 : 0;
    });
  });
  return writes == 1 && llvm::any_of(loop.body, [&](const Stmt& stmt) {
           if (stmt.op != Op::SetLocal || stmt.results[0] != counter.immediate)
             return false;
           const Expr& next = stmt.operands[0];
           return next.op == Op::Add && next.operands[0].sameAs(counter) && next.operands[1].is(1);
         });
}

} // namespace

void countByEquality(Module& module) {
  Effects effects(module);
  for (Function& function : module.functions)
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Expr* test = findTest(stmt);
      if (!test || !countsByOne(stmt, *test, effects))
        return out.push_back(std::move(stmt));
      Expr isBelow = *test;
      test->op = Op::Eq;
      std::swap(stmt.body.front().body, stmt.body.front().otherwise);
      // The counter must not start beyond the bound.
      bool startsWithin = !out.empty() && out.back().op == Op::SetLocal &&
                          out.back().results[0] == isBelow.operands[0].immediate &&
                          out.back().operands[0].range.high <= isBelow.operands[1].range.low;
      Place place = stmt.place;
      if (startsWithin)
        out.push_back(std::move(stmt));
      else
        out.push_back({.op = Op::If, .operands = {std::move(isBelow)}, .place = place, .body = {std::move(stmt)}});
    });
}

} // namespace nzc::ir
