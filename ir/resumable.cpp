// Structured code has no way into the middle of a loop, so resuming walks down from the top: while `skipping` holds
// the number of a yield, every statement that does not hold that yield is passed over.
#include "ir/resumable.h"

#include "ir/liveness.h"

namespace nzc::ir {
namespace {

constexpr int finishedState = 0, runningState = -1, retiredState = INT16_MAX;

class Resumer {
public:
  Resumer(Module& module, Function& function, unsigned yieldedWords, llvm::ArrayRef<Local> kept)
      : code(module, function), yieldedWords(yieldedWords) {
    for (Local parameter = 0; parameter < function.parameters; ++parameter)
      savedLocals.push_back(parameter);
    llvm::append_range(savedLocals, kept);
    forEachStmtWithLiveness(function, [&](Stmt& stmt, const LiveSet& live) {
      if (stmt.op != Op::Yield)
        return;
      for (Local local : live.set_bits())
        if (!llvm::is_contained(savedLocals, local))
          savedLocals.push_back(local);
    });
    Body original = std::exchange(function.body, {});
    frame = code.fresh();
    skipping = code.let(load(frame, anyRegion));
    code.when(equal(skipping, finishedState), [&] { finish(); });
    for (size_t index = 0; index < savedLocals.size(); ++index)
      code.set({savedLocals[index]}, load(frame + int64_t(index + 1), anyRegion));
    code.set(skipping, skipping - startState);
    code.block([&](Label label) {
      suspend = label;
      for (unsigned word = 0; word < yieldedWords; ++word)
        yielded.push_back(code.fresh());
      rewrite(original);
      finish();
    });
    for (size_t index = 0; index < savedLocals.size(); ++index)
      code.store(frame + int64_t(index + 1), Variable{savedLocals[index]}, anyRegion);
    std::vector<Expr> results{1};
    results.insert(results.end(), yielded.begin(), yielded.end());
    code.returnValues(std::move(results));
    renameLocals(function.body, [&](Local local) { return local == frame.id ? 0 : local ? local : frame.id; });
    function.parameters = 1;
    function.results = 1 + yieldedWords;
  }

  std::vector<Local> savedLocals;

private:
  void finish() {
    code.store(frame, finishedState, anyRegion);
    code.returnValues(std::vector<Expr>(1 + yieldedWords));
  }

  void rewrite(Body& body) {
    Body passedOver;
    for (Stmt& stmt : body) {
      if (stmt.op != Op::Yield && !contains(stmt.body, Op::Yield) && !contains(stmt.otherwise, Op::Yield)) {
        passedOver.push_back(std::move(stmt));
        continue;
      }
      if (!passedOver.empty())
        code.branch(skipping, {}, withoutReturns(std::exchange(passedOver, {})));
      code.place = stmt.place;
      rewriteHolder(stmt);
    }
    code.emit(withoutReturns(std::move(passedOver)));
  }

  Body withoutReturns(Body body) {
    rewriteStmts(body, [&](Stmt& stmt, Body& out) {
      if (stmt.op == Op::Return)
        append(out, code.capture([&] { finish(); }));
      else
        out.push_back(std::move(stmt));
    });
    return body;
  }

  void rewriteHolder(Stmt& stmt) {
    if (stmt.op == Op::Yield)
      return rewriteYield(stmt);
    stmt.body = code.capture([&] { rewrite(stmt.body); });
    if (stmt.op == Op::If) {
      Variable taken = code.let(less(skipping, yields + 1));
      code.when(!skipping, [&] { code.set(taken, !!std::move(stmt.operands[0])); });
      stmt.operands[0] = taken;
      stmt.otherwise = code.capture([&] { rewrite(stmt.otherwise); });
    }
    code.when(less(skipping, yields + 1), [&] { code.emit(std::move(stmt)); });
  }

  void rewriteYield(Stmt& stmt) {
    ++yields;
    code.when(!skipping, [&] {
      for (auto [variable, value] : llvm::zip(yielded, stmt.operands))
        code.set(variable, std::move(value));
      code.store(frame, yields + startState, anyRegion);
      code.leave(suspend);
    });
    code.when(equal(skipping, yields), [&] { code.set(skipping, 0); });
  }

  Builder code;
  unsigned yieldedWords;
  Variable frame{}, skipping{};
  std::vector<Variable> yielded;
  Label suspend = 0;
  int64_t yields = 0;
};

} // namespace

unsigned makeResumable(Module& module, Function& function, unsigned yieldedWords, llvm::ArrayRef<Local> kept) {
  return 1 + Resumer(module, function, yieldedWords, kept).savedLocals.size();
}

void refuseReentry(Module& module, Function& function) {
  // The first statement loads the state from the frame.
  Variable frame{0}, state{function.body[0].results[0]};
  Body guard;
  Builder code(module, function, guard);
  code.trapIf(less(state, 0), "ValueError: this generator is running, or another is yielding from it");
  code.store(frame, runningState, anyRegion);
  function.body.insert(function.body.begin() + 1, guard.begin(), guard.end());
}

void toggleLock(Builder& code, const Expr& frame) { code.store(frame, 0 - load(frame, anyRegion), anyRegion); }

void retire(Builder& code, const Expr& frame) { code.store(frame, retiredState, anyRegion); }

Expr isRetired(const Expr& frame) { return equal(load(frame, anyRegion), retiredState); }

} // namespace nzc::ir
