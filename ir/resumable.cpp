#include "ir/resumable.h"

#include "ir/liveness.h"
#include "ir/skipping.h"

namespace nzc::ir {
namespace {

constexpr int finishedState = 0, runningState = -1, retiredState = INT16_MAX;

class Resumer final : Skipper {
public:
  Resumer(Module& module, Function& function, const FrameLayout& layout, unsigned yieldedWords,
          llvm::ArrayRef<Local> kept)
      : Skipper({module, function}), layout(layout), yieldedWords(yieldedWords) {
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
    skipping = code.let(layout.load(frame));
    code.when(equal(skipping, finishedState), [&] { finish({}); });
    for (size_t index = 0; index < savedLocals.size(); ++index)
      code.set({savedLocals[index]}, layout.load(frame, int64_t(index + 1)));
    code.set(skipping, skipping - startState);
    code.block([&](Label label) {
      suspending = label;
      for (unsigned word = 0; word < yieldedWords; ++word)
        yielded.push_back(code.fresh());
      rewrite(original);
      finish({});
    });
    for (size_t index = 0; index < savedLocals.size(); ++index)
      layout.store(code, frame, int64_t(index + 1), Variable{savedLocals[index]});
    std::vector<Expr> results{1};
    results.insert(results.end(), yielded.begin(), yielded.end());
    code.returnValues(std::move(results));
    renameLocals(function.body, [&](Local local) { return local == frame.id ? 0 : local ? local : frame.id; });
    function.parameters = 1;
    function.results = 1 + yieldedWords;
  }

  std::vector<Local> savedLocals;

private:
  bool isPause(const Stmt& stmt) const override { return stmt.op == Op::Yield; }

  void finish(std::vector<Expr>) override {
    layout.store(code, frame, 0, finishedState);
    code.returnValues(std::vector<Expr>(1 + yieldedWords));
  }

  void suspend(Stmt& yield, int64_t number) override {
    for (auto [variable, value] : llvm::zip(yielded, yield.operands))
      code.set(variable, std::move(value));
    layout.store(code, frame, 0, number + startState);
    code.leave(suspending);
  }

  const FrameLayout& layout;
  unsigned yieldedWords;
  Variable frame{};
  std::vector<Variable> yielded;
  Label suspending = 0;
};

} // namespace

Expr FrameLayout::load(const Expr& frame, int64_t word) const {
  return regionOf ? ir::load(frame, regionOf(word)) : ir::load(word ? frame + word : frame, anyRegion);
}

void FrameLayout::store(Builder& code, const Expr& frame, int64_t word, Expr value) const {
  code.store(regionOf || !word ? frame : frame + word, std::move(value), regionOf ? regionOf(word) : anyRegion);
}

unsigned makeResumable(Module& module, Function& function, const FrameLayout& layout, unsigned yieldedWords,
                       llvm::ArrayRef<Local> kept) {
  return 1 + Resumer(module, function, layout, yieldedWords, kept).savedLocals.size();
}

void refuseReentry(Module& module, Function& function, const FrameLayout& layout) {
  // The first statement loads the state from the frame.
  Variable frame{0}, state{function.body[0].results[0]};
  Body guard;
  Builder code(module, function, guard);
  code.trapIf(less(state, 0), "ValueError: this generator is running, or another is yielding from it");
  layout.store(code, frame, 0, runningState);
  function.body.insert(function.body.begin() + 1, guard.begin(), guard.end());
}

void toggleLock(Builder& code, const Expr& frame, const FrameLayout& layout) {
  layout.store(code, frame, 0, 0 - layout.load(frame));
}

void retire(Builder& code, const Expr& frame, const FrameLayout& layout) { layout.store(code, frame, 0, retiredState); }

Expr isRetired(const Expr& frame, const FrameLayout& layout) { return equal(layout.load(frame), retiredState); }

} // namespace nzc::ir
