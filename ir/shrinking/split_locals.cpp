// Each assignment is a *version* of its local, and so is each place where versions meet. Those that some read cannot
// tell apart stay one local.
#include "ir/passes/passes.h"
#include "ir/shrinking/shrinking.h"

#include <llvm/ADT/IntEqClasses.h>

#include <numeric>

namespace nzc::ir {
namespace {

class LocalSplitter {
public:
  explicit LocalSplitter(Function& function) : function(function), inputs(function.locals), arrivals(function.labels) {}

  void run() {
    State state = Versions(function.locals);
    std::iota(state->begin(), state->end(), 0);
    walk(function.body, state);
    llvm::IntEqClasses webs(inputs.size());
    for (llvm::BitVector isDone(inputs.size()); !read.empty();) {
      Local version = read.pop_back_val();
      if (isDone[version])
        continue;
      isDone.set(version);
      for (Local input : inputs[version]) {
        webs.join(version, input);
        read.push_back(input);
      }
    }
    // A class is named after its lowest member, so each parameter keeps its number.
    renameLocals(function.body, [&](Local version) { return webs.findLeader(version); });
    function.locals = inputs.size();
  }

private:
  using Versions = std::vector<Local>;
  using State = std::optional<Versions>; ///< Empty where control cannot be.

  Local addVersion(llvm::SmallVector<Local, 2> from = {}) {
    inputs.push_back(std::move(from));
    return inputs.size() - 1;
  }

  void merge(State& state, State other) {
    if (!state)
      state = std::move(other);
    else if (other)
      for (Local local = 0; local < state->size(); ++local)
        if ((*state)[local] != (*other)[local])
          (*state)[local] = addVersion({(*state)[local], (*other)[local]});
  }

  void walk(Body& body, State& state) {
    auto stmt = body.begin();
    for (; stmt != body.end() && state; ++stmt)
      walk(*stmt, state);
    if (stmt != body.end()) {
      body.erase(stmt, body.end());
      body.push_back({Op::Exit});
    }
  }

  void walk(Stmt& stmt, State& state) {
    forEachOperandNode(stmt, [&](Expr& node) {
      if (node.isLocal())
        read.push_back(node.immediate = (*state)[node.immediate]);
    });
    for (Local& result : stmt.results)
      result = (*state)[result] = addVersion();
    if (stmt.op == Op::If) {
      State otherwise = state;
      walk(stmt.body, state);
      walk(stmt.otherwise, otherwise);
      merge(state, std::move(otherwise));
    } else if (stmt.op == Op::Block || stmt.op == Op::Loop) {
      stmt.op == Op::Block ? walk(stmt.body, state) : walkLoop(stmt, state);
      merge(state, std::move(arrivals[stmt.immediate]));
    } else if (stmt.op == Op::Break) {
      merge(arrivals[stmt.immediate], std::exchange(state, {}));
    } else if (info(stmt.op).kind == OpKind::Terminator) {
      state.reset();
    }
  }

  void walkLoop(Stmt& loop, State& state) {
    std::map<Local, Local> atHead;
    forEachStmt(loop.body, [&](const Stmt& stmt) {
      for (Local result : stmt.results)
        if (!atHead.contains(result))
          atHead[result] = (*state)[result] = addVersion({(*state)[result]});
    });
    walk(loop.body, state);
    for (auto [local, version] : atHead)
      if (state)
        inputs[version].push_back((*state)[local]);
    state.reset();
  }

  Function& function;
  std::vector<llvm::SmallVector<Local, 2>> inputs; ///< For each version, those that meet in it.
  std::vector<State> arrivals;                     ///< For each label.
  llvm::SmallVector<Local> read;
};

} // namespace

void splitLocals(Function& function) {
  LocalSplitter(function).run();
  compactLocals(function);
}

} // namespace nzc::ir
