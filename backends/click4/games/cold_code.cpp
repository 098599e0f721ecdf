#include "backends/click4/games/cold_code.h"

#include "backends/click4/games/reach.h"
#include "ir/lowering/outline.h"
#include "ir/run_counts.h"

#include <cmath>

namespace nzc::click4 {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

// Rough sizes in nibbles.
constexpr double tokenSize = 3, crossingSize = 30, crossingSizePerValue = 45, roundsOfPlay = 100;

double nativeSize(const Expr& node) {
  auto digitsOf = [](const Expr& expr) { return std::min(double(llvm::divideCeil(expr.range.width(), 4)), 8.0); };
  double digits = digitsOf(node.op == Op::Lt || node.op == Op::Eq ? node.operands[0] : node);
  switch (node.op) {
  case Op::Const: return 2;
  case Op::Local:
  case Op::Global: return 6 * digits;
  case Op::Load: return 20 + 12 * digits;
  case Op::Mul: return 90 * digits;
  default: return 14 * digits + (node.canTrapItself() ? 50 : 0);
  }
}

double nativeSize(const Stmt& stmt) {
  return stmt.op == Op::DivMod ? 300 : stmt.op == Op::Store ? 70 : stmt.op == Op::Device ? 20 : 12;
}

class Separator {
public:
  Separator(ir::Module& module, double patience)
      : module(module), patience(patience), graph(module), frames(Reach::ofEffect(module, ir::DeviceEffect::Waits)),
        nativeSites(module.functions.size()) {
    std::vector<double> calls = ir::estimateCalls(module, rounds);
    for (ir::FunctionId id : llvm::reverse(graph.calleesFirst())) {
      ir::forEachStmtWithRuns(
          module.functions[id].body, calls[id],
          [&](const Stmt& stmt, double runs) { updates += stmt.op == Op::Device && frames.isIn(stmt) ? runs : 0; },
          rounds);
      separate(id, calls[id]);
    }
  }

  Separation result() const {
    constexpr double tokensPerUpdate = 10;
    return {saved, updates > 0 && tokensRun > tokensPerUpdate * updates};
  }

private:
  struct Cost {
    double instructionsRun = 0, saving = 0;
  };

  Cost costOf(llvm::ArrayRef<Stmt> body, double runs) const {
    Cost cost;
    auto count = [&](const auto& instruction, double times) {
      cost.instructionsRun += times;
      cost.saving += nativeSize(instruction) - tokenSize;
    };
    ir::forEachStmtWithRuns(
        body, runs,
        [&](const Stmt& stmt, double times) {
          count(stmt, times);
          ir::forEachOperandNode(stmt, [&](const Expr& node) { count(node, times); });
        },
        rounds);
    return cost;
  }

  /// What waits for frames keeps time, which only native code can.
  bool isCold(llvm::ArrayRef<Stmt> body, double runs) const {
    if (std::isinf(patience))
      return true;
    if (patience == 0 || frames.isIn(body))
      return false;
    Cost cost = costOf(body, runs);
    return cost.instructionsRun <= patience * std::abs(cost.saving);
  }

  bool pays(llvm::ArrayRef<Stmt> body, double runs, double crossings) {
    Cost cost = costOf(body, runs);
    if (cost.saving <= crossings)
      return false;
    saved += cost.saving - crossings;
    tokensRun += cost.instructionsRun;
    return true;
  }

  /// Its callers are done.
  void separate(ir::FunctionId id, double calls) {
    ir::Function& function = module.functions[id];
    function.isNative =
        !graph.isRecursive(id) &&
        !((id || std::isinf(patience)) && isCold(function.body, calls) &&
          pays(function.body, calls,
               nativeSites[id] * (crossingSize + crossingSizePerValue * (function.parameters + function.results))));
    if (!function.isNative)
      return;
    mentions = countMentions(function.body);
    for (ir::Local parameter = 0; parameter < function.parameters; ++parameter)
      ++mentions[parameter];
    ir::Label firstCold = function.labels;
    gatherColdRuns(function, function.body, calls);
    ir::outline(module, function, [&](const Stmt& block) { return block.immediate >= firstCold; });
    nativeSites.resize(module.functions.size());
    ir::forEachStmt(function.body, [&](const Stmt& stmt) { stmt.op == Op::Call && ++nativeSites[stmt.immediate]; });
  }

  static std::map<ir::Local, unsigned> countMentions(llvm::ArrayRef<Stmt> body) {
    std::map<ir::Local, unsigned> counts;
    ir::forEachStmt(body, [&](const Stmt& stmt) {
      for (ir::Local result : stmt.results)
        ++counts[result];
      ir::forEachOperandNode(stmt, [&](const Expr& node) { node.isLocal() && ++counts[node.immediate]; });
    });
    return counts;
  }

  /// Wraps each run of cold statements that is worth a call in a new block.
  void gatherColdRuns(ir::Function& function, ir::Body& body, double runs) {
    constexpr double branchShare = 0.25;
    ir::Body out, run;
    auto endRun = [&] {
      size_t values =
          llvm::count_if(countMentions(run), [&](auto counted) { return counted.second < mentions[counted.first]; });
      if (pays(run, runs, crossingSize + crossingSizePerValue * double(values)))
        out.push_back(
            {.op = Op::Block, .immediate = function.labels++, .place = run[0].place, .body = std::exchange(run, {})});
      else
        ir::append(out, std::exchange(run, {}));
    };
    for (Stmt& stmt : body) {
      if (ir::isSelfContained(stmt) && ir::info(stmt.op).kind != ir::OpKind::Terminator && isCold(stmt, runs)) {
        run.push_back(std::move(stmt));
        continue;
      }
      endRun();
      double inner = runs * (stmt.op == Op::Loop ? rounds(stmt, 1) : stmt.op == Op::If ? branchShare : 1);
      gatherColdRuns(function, stmt.body, inner);
      gatherColdRuns(function, stmt.otherwise, inner);
      out.push_back(std::move(stmt));
    }
    endRun();
    body = std::move(out);
  }

  ir::Module& module;
  double patience, saved = 0, tokensRun = 0, updates = 0;
  ir::CallGraph graph;
  Reach frames;
  std::function<double(const Stmt&, double)> rounds = [this](const Stmt& loop, double) {
    return frames.isIn(loop) ? roundsOfPlay : ir::roundsPerLoop;
  };
  std::vector<unsigned> nativeSites;
  std::map<ir::Local, unsigned> mentions; ///< In the whole of the current function.
};

} // namespace

Separation separateColdCode(ir::Module& module, double patience) { return Separator(module, patience).result(); }

} // namespace nzc::click4
