#include "ir/run_counts.h"

#include "ir/call_graph.h"

namespace nzc::ir {
namespace {

constexpr double shareOfBranch = 0.6, shareOfSeldom = 1e-5, callsOfCold = 1e-7;

bool mayLeave(const Stmt& stmt) {
  auto leaves = [](const Body& body) {
    return (!fallsThrough(body) && body.back().op != Op::Trap) || (!body.empty() && mayLeave(body.back()));
  };
  return stmt.op == Op::If && (leaves(stmt.body) || leaves(stmt.otherwise));
}

/// The first statement from which control must come to a seldom one, or else the end.
const Stmt* findSeldomPart(llvm::ArrayRef<Stmt> body) {
  const Stmt* start = body.begin();
  for (const Stmt& stmt : body) {
    if (stmt.isSeldom || (stmt.op == Op::Block && !stmt.body.empty() && findSeldomPart(stmt.body) == stmt.body.data()))
      return start;
    if (mayLeave(stmt))
      start = &stmt + 1;
  }
  return body.end();
}

class Counter {
public:
  Counter(llvm::function_ref<void(const Stmt&, double)> visit, Rounds rounds) : visit(visit), rounds(rounds) {}

  /// `isCounted` says that `runs` allows for a seldom start of the body already.
  void walk(llvm::ArrayRef<Stmt> body, double runs, bool isCounted = false) const {
    const Stmt* seldomPart = findSeldomPart(body);
    for (const Stmt& stmt : body) {
      if (&stmt == seldomPart && !(isCounted && seldomPart == body.begin()))
        runs *= shareOfSeldom;
      visit(stmt, runs);
      // This tests for a short integer, which nearly all are.
      if (stmt.op == Op::If && stmt.operands[0].op == Op::Within) {
        walk(stmt.body, runs);
        walk(stmt.otherwise, runs * shareOfSeldom);
        continue;
      }
      double times = stmt.op == Op::If     ? shareOfBranch
                     : stmt.op != Op::Loop ? 1
                     : rounds              ? rounds(stmt, runs)
                                           : roundsPerLoop;
      walk(stmt.body, runs * times, stmt.op == Op::Block);
      walk(stmt.otherwise, runs * times);
    }
  }

private:
  llvm::function_ref<void(const Stmt&, double)> visit;
  Rounds rounds;
};

/// How many values the statement's local can pass through, if it adds a constant to it.
std::optional<double> stepsOfCounter(const Stmt& stmt) {
  if (stmt.op != Op::SetLocal || stmt.operands[0].op != Op::Add)
    return {};
  const Expr &counter = stmt.operands[0].operands[0], &step = stmt.operands[0].operands[1];
  if (!counter.isLocal() || counter.immediate != stmt.results[0] || !step.isConstant() || step.is(0))
    return {};
  return (double(counter.range.high) - double(counter.range.low)) / std::abs(double(step.immediate)) + 1;
}

} // namespace

double roundsOnLargeInput(const Stmt& loop, double runs) {
  // One that is seldom reached from such a loop catches up with it, as growing an array does.
  constexpr double fewestRuns = 0.01, mostRuns = 200;
  double rounds = runs < fewestRuns || runs > mostRuns ? roundsPerLoop : runsForEachItem / std::max(runs, 1.0);
  for (const Stmt& stmt : loop.body) {
    std::optional<double> steps = stepsOfCounter(stmt);
    if (!steps || *steps >= rounds)
      continue;
    // A counter that is also set otherwise starts again and again, as that of the bytes in a word does.
    unsigned assignments = 0;
    forEachStmt(loop.body, [&](const Stmt& inner) {
      assignments += llvm::is_contained(inner.results, stmt.results[0]) &&
                     !(inner.op == Op::SetLocal && inner.operands[0].sameAs({Op::Local, stmt.results[0]}));
    });
    if (assignments == 1)
      rounds = std::max(*steps, 1.0);
  }
  return rounds;
}

void forEachStmtWithRuns(llvm::ArrayRef<Stmt> body, double runs, llvm::function_ref<void(const Stmt&, double)> visit,
                         Rounds rounds) {
  Counter(visit, rounds).walk(body, runs);
}

bool fillsMemory(const Module& module) {
  constexpr double manyStores = 100;
  double stores = 0;
  std::vector<double> calls = estimateCalls(module, roundsOnLargeInput);
  for (auto [function, runs] : llvm::zip(module.functions, calls))
    forEachStmtWithRuns(
        function.body, runs, [&](const Stmt& stmt, double count) { stores += stmt.op == Op::Store ? count : 0; },
        roundsOnLargeInput);
  return stores > manyStores;
}

std::vector<double> estimateCalls(const Module& module, Rounds rounds) {
  CallGraph graph(module);
  std::vector<double> calls(module.functions.size());
  calls[0] = 1;
  for (FunctionId id : llvm::reverse(graph.calleesFirst())) {
    // A recursion is like two loops, one within the other.
    const Stmt loop{Op::Loop};
    double depth = !graph.isRecursive(id) ? 1 : roundsPerLoop * (rounds ? rounds(loop, calls[id]) : roundsPerLoop);
    calls[id] = module.functions[id].isCold ? callsOfCold : calls[id] * depth;
    forEachStmtWithRuns(
        module.functions[id].body, calls[id],
        [&](const Stmt& stmt, double runs) {
          if (stmt.op == Op::Call && stmt.immediate != id)
            calls[stmt.immediate] += graph.inOneCycle(id, stmt.immediate) ? runs / depth : runs;
        },
        rounds);
  }
  return calls;
}

} // namespace nzc::ir
