// Assumes nothing. Leaves each slow value that a loop cannot change computed in its first round only.
// Only innermost loops are treated: each cached value holds a local for as long as the loop runs.
#include "ir/builder.h"
#include "ir/liveness.h"
#include "ir/passes/effects.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

/// Wraps each run of invariant assignments in a loop in `if not done`, so that they trap or not exactly as before.
class InvariantCache {
public:
  InvariantCache(Module& module, const Effects& effects, Function& function)
      : module(module), effects(effects), function(function), assignments(function.locals) {
    forEachStmt(function.body, [&](const Stmt& stmt) {
      for (Local result : stmt.results)
        ++assignments[result];
    });
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      if (stmt.op == Op::Loop && !contains(stmt.body, Op::Loop))
        cacheIn(stmt, out);
      out.push_back(std::move(stmt));
    });
  }

private:
  void cacheIn(Stmt& loop, Body& before) {
    assert(loop.op == Op::Loop);
    varies = llvm::BitVector(effects.places(function));
    forEachStmt(loop.body,
                [&](const Stmt& stmt) { effects.forEachPlaceWritten(stmt, [&](size_t place) { varies.set(place); }); });
    Builder preamble(module, function, before, loop.place);
    cacheIn(loop.body, preamble);
  }

  bool isInvariant(const Stmt& stmt) const {
    if (stmt.op != Op::SetLocal || stmt.results[0] < function.parameters || assignments[stmt.results[0]] != 1 ||
        !isWorthKeeping(stmt.operands[0]))
      return false;
    bool invariant = true;
    forEachOperandNode(stmt, [&](const Expr& node) {
      if (std::optional<size_t> place = effects.placeRead(node))
        invariant &= !varies[*place];
    });
    return invariant;
  }

  void cacheIn(Body& body, Builder& preamble) {
    llvm::BitVector variesOutside = varies;
    Body out;
    bool inRun = false;
    for (Stmt& stmt : body) {
      if (!isInvariant(stmt)) {
        cacheIn(stmt.body, preamble);
        cacheIn(stmt.otherwise, preamble);
        out.push_back(std::move(stmt));
        inRun = false;
        continue;
      }
      if (!std::exchange(inRun, true)) {
        Variable pending = preamble.let(1);
        Builder builder(module, function, out, stmt.place);
        builder.when(pending, [&] { builder.set(pending, 0); });
      }
      preamble.set({stmt.results[0]}, 0);
      varies.reset(effects.placeOfLocal(stmt.results[0]));
      out.back().body.push_back(std::move(stmt));
    }
    body = std::move(out);
    varies = std::move(variesOutside);
  }

  Module& module;
  const Effects& effects;
  Function& function;
  std::vector<unsigned> assignments;
  llvm::BitVector varies;
};

} // namespace

void cacheLoopInvariants(Module& module) {
  reuseValues(module);
  Effects effects(module);
  for (Function& function : module.functions) {
    removeDeadAssignments(function);
    InvariantCache(module, effects, function);
  }
}

} // namespace nzc::ir
