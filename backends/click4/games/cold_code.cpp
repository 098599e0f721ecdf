#include "backends/click4/games/cold_code.h"

#include "backends/click4/games/reach.h"
#include "ir/builder.h"
#include "ir/lowering/outline.h"

#include <set>

namespace nzc::click4 {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

// Rough sizes in nibbles.
constexpr double tokenSize = 3, crossingSize = 30, crossingSizePerValue = 45, roundsOfPlay = 100;

double nativeSize(const Expr& node) {
  auto digitsOf = [](const Expr& expr) { return std::min<double>(llvm::divideCeil(expr.range.width(), 4), 8); };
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
      : module(module), patience(patience), graph(module), frames(Reach::ofDevices(module, {"frame"})),
        nativeSites(module.functions.size()) {
    std::vector<double> calls = ir::estimateCalls(module, rounds);
    for (ir::FunctionId id : llvm::reverse(graph.calleesFirst()))
      separate(id, calls[id]);
  }

  double saved = 0;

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
    Cost cost = costOf(body, runs);
    return patience > 0 && cost.instructionsRun <= patience * std::abs(cost.saving) && !frames.isIn(body);
  }

  bool pays(llvm::ArrayRef<Stmt> body, unsigned crossings, size_t values) {
    double gain = costOf(body, 1).saving - crossings * (crossingSize + crossingSizePerValue * double(values));
    saved += std::max(gain, 0.0);
    return gain > 0;
  }

  /// Its callers are done.
  void separate(ir::FunctionId id, double calls) {
    ir::Function& function = module.functions[id];
    function.isNative =
        !graph.isRecursive(id) && !(id && isCold(function.body, calls) &&
                                    pays(function.body, nativeSites[id], function.parameters + function.results));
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
      if (pays(run, 1, values))
        out.push_back({.op = Op::Block, .immediate = function.labels++, .place = run[0].place, .body = std::move(run)});
      else
        ir::append(out, std::move(run));
      run = {};
    };
    for (Stmt& stmt : body) {
      if (ir::isSelfContained(stmt) && ir::info(stmt.op).kind != ir::OpKind::Terminator && isCold(stmt, runs)) {
        run.push_back(std::move(stmt));
        continue;
      }
      endRun();
      double inner = runs * (stmt.op == Op::Loop ? rounds(stmt) : stmt.op == Op::If ? branchShare : 1);
      gatherColdRuns(function, stmt.body, inner);
      gatherColdRuns(function, stmt.otherwise, inner);
      out.push_back(std::move(stmt));
    }
    endRun();
    body = std::move(out);
  }

  ir::Module& module;
  double patience;
  ir::CallGraph graph;
  Reach frames;
  std::function<double(const Stmt&)> rounds = [this](const Stmt& loop) {
    return frames.isIn(loop) ? roundsOfPlay : ir::roundsPerLoop;
  };
  std::vector<unsigned> nativeSites;
  std::map<ir::Local, unsigned> mentions; ///< In the whole of the current function.
};

constexpr ir::Range narrow{0, 0xFFFF};

bool areNarrow(llvm::ArrayRef<Expr> operands) {
  return llvm::all_of(operands, [](const Expr& operand) { return operand.range.within(narrow); });
}

/// One helper serves all the uses of an operation, or of a shift by one amount.
class Helpers {
public:
  explicit Helpers(ir::Module& module) : module(module) {}

  void callFrom(ir::Function& function) {
    ir::hoistNodes(
        module, function,
        [](const Expr& node) {
          return (node.op == Op::Mul || node.op == Op::Shl || node.op == Op::Shr) && areNarrow(node.operands) &&
                 areNarrow(node) && !node.canTrapItself();
        },
        [&](ir::Builder& code, Expr node) { return callArithmetic(code, std::move(node)); });
    ir::rewriteStmts(function.body, [&](Stmt& stmt, ir::Body& out) {
      Op op = stmt.op;
      if (op == Op::Device || op == Op::Trap || (op == Op::DivMod && areNarrow(stmt.operands))) {
        stmt.immediate = statementHelper(stmt);
        stmt.op = Op::Call;
      }
      out.push_back(std::move(stmt));
      if (op == Op::Trap)
        out.push_back({Op::Exit});
    });
  }

private:
  ir::FunctionId helper(Op op, int64_t variant, size_t parameters, size_t results,
                        llvm::function_ref<void(ir::Builder&)> build) {
    auto [entry, isNew] = made.try_emplace({op, variant}, module.functions.size());
    if (isNew) {
      ir::Function& function = module.functions[module.addFunction("helpers for tokens", parameters, results)];
      function.isNative = function.isLarge = true;
      ir::Builder code(module, function);
      build(code);
    }
    return entry->second;
  }

  Expr callArithmetic(ir::Builder& code, Expr node) {
    int64_t amount = node.op == Op::Mul ? 0 : node.operands[1].immediate;
    ir::FunctionId callee = helper(node.op, amount, 2, 1, [&](ir::Builder& inner) {
      Expr value =
          apply(node.op, {Op::Local, 0, narrow}, node.op == Op::Mul ? Expr(Op::Local, 1, narrow) : Expr(amount));
      value.range = narrow;
      inner.returnValues({std::move(value)});
    });
    return {Op::Local, code.call(callee, std::move(node.operands))[0].id, node.range};
  }

  ir::FunctionId statementHelper(const Stmt& stmt) {
    constexpr ir::Range nibble{0, 15};
    bool isDivision = stmt.op == Op::DivMod;
    return helper(
        stmt.op, stmt.op == Op::Device ? stmt.immediate : 0, stmt.operands.size(), stmt.results.size(),
        [&](ir::Builder& code) {
          std::vector<Expr> operands, results;
          for (int64_t index = 0; size_t(index) < stmt.operands.size(); ++index)
            operands.emplace_back(Op::Local, index, isDivision ? ir::Range{index, narrow.high} : module.word());
          code.place =
              stmt.op == Op::Device && module.texts[stmt.immediate].starts_with("asm") ? stmt.place : ir::Place();
          for (ir::Variable result : code.perform(stmt.op, stmt.immediate, std::move(operands), stmt.results.size()))
            results.emplace_back(Op::Local, result.id, isDivision ? narrow : nibble);
          if (stmt.op != Op::Trap)
            code.returnValues(std::move(results));
        });
  }

  ir::Module& module;
  std::map<std::pair<Op, int64_t>, ir::FunctionId> made;
};

} // namespace

double separateColdCode(ir::Module& module, double patience) { return Separator(module, patience).saved; }

void callNativeHelpers(ir::Module& module) {
  Helpers helpers(module);
  for (size_t id = 0, count = module.functions.size(); id < count; ++id)
    if (!module.functions[id].isNative)
      helpers.callFrom(module.functions[id]);
}

} // namespace nzc::click4
