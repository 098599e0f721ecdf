// Two passes over loops that count up by one, for machines on which an operation costs by the digit. They assume that
// ranges are final.
#include "ir/builder.h"
#include "ir/passes/effects.h"
#include "ir/passes/passes.h"

#include <llvm/ADT/DenseSet.h>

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

/// What a round of a loop does to the variables.
class Round {
public:
  Round(const Stmt& loop, const Effects& effects) : effects(effects) {
    forEachStmt(loop.body,
                [&](const Stmt& stmt) { effects.forEachPlaceWritten(stmt, [&](size_t place) { ++writes[place]; }); });
    for (const Stmt& stmt : loop.body)
      if (const Expr* next = stmt.op == Op::SetLocal ? &stmt.operands[0] : nullptr;
          next && next->op == Op::Add && next->safety != Safety::Wrapping && next->operands[0].isLocal() &&
          next->operands[0].immediate == stmt.results[0] && next->operands[1].is(1))
        counters.insert(stmt.results[0]);
  }

  /// Whether each whole round adds exactly 1 to it.
  bool counts(const Expr& leaf) const {
    return leaf.isLocal() && counters.contains(leaf.immediate) && writesTo(leaf) == 1;
  }
  bool keeps(const Expr& leaf) const { return info(leaf.op).kind == OpKind::Leaf && writesTo(leaf) == 0; }

private:
  unsigned writesTo(const Expr& leaf) const {
    std::optional<size_t> place = effects.placeRead(leaf);
    return place ? writes.lookup(*place) : 0;
  }

  const Effects& effects;
  llvm::DenseMap<size_t, unsigned> writes;
  llvm::DenseSet<int64_t> counters;
};

/// How much a product grows from one round to the next, if that is known.
std::optional<Expr> growthOf(const Expr& product, const Round& round) {
  if (product.op != Op::Mul)
    return {};
  const Expr &left = product.operands[0], &right = product.operands[1];
  // Twice the counter fits, as its last square did.
  Safety safety = product.safety == Safety::Wrapping ? Safety::Wrapping : Safety::Proven;
  if (round.counts(left) && left.sameAs(right))
    return apply(Op::Add, apply(Op::Add, left, -1, safety), left, safety);
  // A small constant factor is only a few additions as it is.
  if (round.counts(left) && round.keeps(right) && !right.range.within({0, 10}))
    return right;
  if (round.counts(right) && round.keeps(left))
    return left;
  return {};
}

/// Rewrites statements that each whole round runs. `before` writes to the place before the loop.
void addUpProducts(Body& body, const Round& round, Builder& before, bool isTop) {
  bool runsAlways = true;
  for (Stmt& stmt : std::exchange(body, {})) {
    Builder code(before.module, before.function, body, stmt.place);
    // A product moves ahead of its statement, and must not overtake an error.
    bool isMovable = runsAlways;
    forEachOperandNode(stmt, [&](Expr& node) {
      std::optional<Expr> growth = isMovable ? growthOf(node, round) : std::nullopt;
      if (!growth) {
        isMovable &= !node.canTrapItself();
        return;
      }
      Variable isKnown = before.let(0), kept = before.let(0);
      Expr product(Op::Local, kept.id, node.range), sum = apply(Op::Add, product, *growth, node.safety);
      sum.range = node.range;
      code.when(
          {Op::Local, isKnown.id, {0, 1}}, [&] { code.set(kept, sum); },
          [&] {
            code.set(kept, node);
            code.set(isKnown, 1);
          });
      node = product;
    });
    if (stmt.op == Op::Block && runsAlways)
      addUpProducts(stmt.body, round, before, /*isTop=*/false);
    // Only at the top of the loop does a break end the rounds.
    runsAlways &= isTop || !contains(llvm::ArrayRef(stmt), Op::Break);
    body.push_back(std::move(stmt));
  }
}

} // namespace

void multiplyByAdding(Module& module) {
  Effects effects(module);
  for (Function& function : module.functions)
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      if (stmt.op == Op::Loop && contains(stmt.body, Op::Mul)) {
        Builder before(module, function, out, stmt.place);
        addUpProducts(stmt.body, Round(stmt, effects), before, /*isTop=*/true);
      }
      out.push_back(std::move(stmt));
    });
}

void countByEquality(Module& module) {
  Effects effects(module);
  for (Function& function : module.functions)
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Expr* test = findTest(stmt);
      if (!test)
        return out.push_back(std::move(stmt));
      if (Round round(stmt, effects); !round.counts(test->operands[0]) || !round.keeps(test->operands[1]))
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
