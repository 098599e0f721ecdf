#include "ir/pools/recursion.h"

#include "ir/call_graph.h"
#include "ir/liveness.h"
#include "ir/pools/markers.h"
#include "ir/skipping.h"

namespace nzc::ir {
namespace {

/// Each call is a pause. The loop starts once for each call, and once for each return.
class CallLoop final : Skipper {
public:
  CallLoop(Module& module, FunctionId self, int64_t deepest)
      : Skipper({module, module.functions[self]}), self(self), deepest(deepest), pool(firstPool + self) {}

  void run() {
    Function& function = code.function;
    forEachStmtWithLiveness(function, [&](const Stmt& stmt, const LiveSet& live) {
      for (Local local : live.set_bits())
        if (isPause(stmt) && !llvm::is_contained(stmt.results, local) && !regionsOfLocals.contains(local))
          regionsOfLocals[local] = addRegion();
    });
    regionOfPauses = addRegion();
    Body original = std::exchange(function.body, {});
    stack = code.useDevice(marker::make, {pool})[0];
    depth = code.let(0);
    skipping = code.let(0);
    for (unsigned index = 0; index < function.results; ++index)
      results.push_back(code.let(0));
    code.loop([&](Label) {
      code.block([&](Label afterCalling) {
        calling = afterCalling;
        code.block([&](Label afterBody) {
          returning = afterBody;
          rewrite(original);
        });
        returnToCaller();
      });
    });
    // A call saves the locals of all calls, and a search for a slot looks at those that only seem to be needed.
    LiveSet unset = markLastUses(function);
    prepend(code.module, function, [&](Builder& start) {
      for (Local local : unset.set_bits())
        if (local >= function.parameters)
          start.set({local}, 0);
    });
  }

private:
  /// The front end counts its pools from 0.
  static constexpr int64_t firstPool = 1 << 14;

  Region addRegion() {
    code.module.poolOfRegion[code.module.regions] = pool;
    return code.module.regions++;
  }

  Expr top() { return code.useDevice(marker::item, {pool, stack, depth})[0]; }

  bool isPause(const Stmt& stmt) const override { return stmt.op == Op::Call && stmt.immediate == self; }

  void suspend(Stmt& call, int64_t number) override {
    std::vector<Variable> arguments;
    for (Expr& argument : call.operands)
      arguments.push_back(code.let(std::move(argument)));
    code.trapIf(!less(depth, deepest), error::recursion);
    code.useDevice(marker::room, {pool, deepest});
    Expr address = top();
    code.store(address, number, regionOfPauses);
    for (auto [local, region] : regionsOfLocals)
      code.store(address, Variable{local}, region);
    code.set(depth, depth + 1);
    for (Local parameter = 0; parameter < arguments.size(); ++parameter)
      code.set({parameter}, arguments[parameter]);
    code.leave(calling);
  }

  void resume(const Stmt& call) override {
    for (auto [local, result] : llvm::zip(call.results, results))
      code.set({local}, result);
  }

  void finish(std::vector<Expr> values) override {
    for (auto [result, value] : llvm::zip(results, values))
      code.set(result, std::move(value));
    code.leave(returning);
  }

  void returnToCaller() {
    code.when(!depth, [&] { code.returnValues({results.begin(), results.end()}); });
    code.set(depth, depth - 1);
    Expr address = top();
    code.set(skipping, load(address, regionOfPauses));
    for (auto [local, region] : regionsOfLocals)
      code.set({local}, load(address, region));
  }

  FunctionId self;
  int64_t deepest, pool;
  std::map<Local, Region> regionsOfLocals;
  Region regionOfPauses = 0;
  Variable stack{}, depth{};
  std::vector<Variable> results;
  Label calling = 0, returning = 0;
};

} // namespace

void loopInsteadOfRecurring(Module& module, int64_t deepest) {
  CallGraph graph(module);
  for (FunctionId id : graph.calleesFirst())
    if (llvm::is_contained(graph.callees(id), id))
      CallLoop(module, id, deepest).run();
}

} // namespace nzc::ir
