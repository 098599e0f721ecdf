#include "ir/ranges/loop_facts.h"

#include "ir/reached.h"

namespace nzc::ir {
namespace {

bool reads(const Expr& expr, Local local) {
  bool found = false;
  forEachNode(expr, [&](const Expr& node) { found |= node.isLocal() && node.immediate == local; });
  return found;
}

bool reads(const LoopFacts::Test& test, Local local) { return reads(test.low, local) || reads(test.high, local); }

/// Whether the test reads a local that the loop assigns just once, and in every round.
bool hasCounter(const Stmt& loop, const LoopFacts::Test& test) {
  return llvm::any_of(loop.body, [&](const Stmt& step) {
    if (step.op != Op::SetLocal || !reads(test, step.results[0]) || !reads(step.operands[0], step.results[0]))
      return false;
    unsigned assignments = 0;
    forEachStmt(loop.body, [&](const Stmt& stmt) { assignments += llvm::is_contained(stmt.results, step.results[0]); });
    return assignments == 1;
  });
}

/// Of a loop that starts with a test, after loading what that needs.
std::optional<LoopFacts::Test> testOf(const Stmt& loop) {
  auto test = llvm::find_if(loop.body, [](const Stmt& stmt) { return stmt.op != Op::SetLocal; });
  if (test == loop.body.end() || test->op != Op::If || fallsThrough(test->body) == fallsThrough(test->otherwise))
    return {};
  Expr condition = test->operands[0];
  for (const Stmt& earlier : llvm::reverse(llvm::make_range(loop.body.begin(), test)))
    forEachNode(condition, [&](Expr& node) {
      if (node.isLocal() && node.immediate == earlier.results[0])
        node = earlier.operands[0];
    });
  bool goesOnIfTrue = fallsThrough(test->body);
  if (condition.op != Op::Lt && !(goesOnIfTrue && condition.operands.empty()))
    return {};
  LoopFacts::Test found = condition.operands.empty()
                              ? LoopFacts::Test{0, condition}
                              : LoopFacts::Test{condition.operands[!goesOnIfTrue], condition.operands[goesOnIfTrue]};
  found.hasCounter = hasCounter(loop, found);
  return found;
}

bool accumulates(const Module& module, const Stmt& loop, const LoopFacts& facts) {
  bool does = false;
  forEachStmt(loop.body, [&](const Stmt& stmt) {
    does |= stmt.op == Op::SetLocal && facts.liveAtHead[stmt.results[0]] &&
            !(facts.test && reads(*facts.test, stmt.results[0])) &&
            (reads(stmt.operands[0], stmt.results[0]) || stmt.operands[0].isLocal());
  });
  forEachStmtReached(module, loop, [&](const Stmt& stmt) {
    does |= (stmt.op == Op::SetGlobal || stmt.op == Op::Store) && stmt.operands.back().op == Op::Add;
  });
  return does;
}

} // namespace

std::map<Label, LoopFacts> findLoopFacts(const Module& module, Function function) {
  std::map<Label, LoopFacts> loops;
  // What is live after a statement that does nothing is what is live where it stands.
  forEachStmt(function.body, [](Stmt& stmt) {
    if (stmt.op == Op::Loop)
      stmt.body.insert(stmt.body.begin(), {Op::Label, stmt.immediate});
  });
  forEachStmtWithLiveness(function, [&](const Stmt& stmt, const LiveSet& live) {
    if (stmt.op == Op::Label)
      (loops[stmt.immediate].liveAtHead = live).resize(function.locals);
  });
  rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
    if (stmt.op == Op::Loop) {
      LoopFacts& facts = loops[stmt.immediate];
      facts.test = testOf(stmt);
      facts.accumulates = accumulates(module, stmt, facts);
      facts.divides = !contains(stmt.body, Op::Loop) && !contains(stmt.body, Op::Device) &&
                      (contains(stmt.body, Op::Div) || contains(stmt.body, Op::Shr));
      forEachStmt(stmt.body, [&](const Stmt& inner) {
        facts.hasLoopThatAccumulates |= inner.op == Op::Loop && loops[inner.immediate].accumulates;
      });
    }
    if (stmt.op != Op::Label)
      out.push_back(std::move(stmt));
  });
  return loops;
}

} // namespace nzc::ir
