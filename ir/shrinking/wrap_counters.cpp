// A count of updates is often used only as in `t % 15` or `t // 4 % 2`. It can then start again after a *period*.
#include "ir/builder.h"
#include "ir/ranges/value_flow.h"
#include "ir/shrinking/shrinking.h"

#include <llvm/ADT/DenseMap.h>

#include <numeric>

namespace nzc::ir {
namespace {

constexpr int64_t longestPeriod = 1 << 12;

/// The values of one class of copies.
struct Counter {
  int64_t period = 1; ///< 0 if some use needs the whole value.
  Range values = Range::none();
  std::vector<Expr*> constants = {}, sums = {};
  std::vector<Expr*> affected = {}; ///< Nodes whose values will be others.

  void repeatAfter(int64_t count) {
    period = std::lcm(period, count);
    period = period <= longestPeriod ? period : 0;
  }
};

/// After how many steps of its first operand the node's value repeats, or 0.
int64_t periodOf(const Expr& node) {
  if ((node.op != Op::Mod && node.op != Op::And) || !node.operands[1].isConstant() ||
      !Range{1, longestPeriod}.contains(node.operands[1].immediate))
    return 0;
  return node.op == Op::Mod ? node.operands[1].immediate : int64_t(llvm::NextPowerOf2(node.operands[1].immediate));
}

/// By how much the node divides its first operand, or 0.
int64_t divisorOf(const Expr& node) {
  if ((node.op != Op::Div && node.op != Op::Shr) || !node.operands[1].isConstant())
    return 0;
  int64_t right = node.operands[1].immediate;
  if (node.op == Op::Shr)
    return Range{0, 12}.contains(right) ? int64_t(1) << right : 0;
  return Range{1, longestPeriod}.contains(right) ? right : 0;
}

class CounterWrapping {
public:
  explicit CounterWrapping(Module& module) : module(module), flow(module) {
    for (function = 0; function < module.functions.size(); ++function)
      forEachStmt(module.functions[function].body, [&](Stmt& stmt) { inspect(stmt); });
    for (Region region = 0; region < module.regions; ++region)
      counterOf(flow.ofRegion(region)).repeatAfter(0);
  }

  void run() {
    for (Counter& counter : llvm::make_second_range(counters))
      if (canWrap(counter))
        wrap(counter);
    for (Function& each : module.functions)
      rewriteStmts(each.body, [&](Stmt& stmt, Body& out) {
        Builder code(module, each, out, stmt.place);
        if (!stmt.operands.empty())
          if (int64_t period = periodsOfSums.lookup(&stmt.operands.back()))
            reduce(code, stmt.operands.back(), period);
        out.push_back(std::move(stmt));
      });
  }

private:
  Counter& counterOf(ValueFlow::Node node) { return counters[flow.classOf(node)]; }

  void inspect(Stmt& stmt) {
    for (Expr& operand : stmt.operands) {
      std::optional<ValueFlow::Node> target = flow.targetOf(function, stmt, operand);
      if (!target) {
        inspect(operand, 0);
        continue;
      }
      Counter& counter = counterOf(*target);
      counter.values = join(counter.values, operand.range);
      std::optional<ValueFlow::Node> first =
          operand.op == Op::Add ? flow.readBy(function, operand.operands[0]) : std::nullopt;
      if (operand.isConstant()) {
        counter.constants.push_back(&operand);
      } else if (first && &counterOf(*first) == &counter && operand.operands[1].isConstant() &&
                 operand.safety != Safety::Wrapping && stmt.operands.size() == 1) {
        counter.sums.push_back(&operand);
        inspect(operand.operands[0], 1);
      } else {
        counter.repeatAfter(flow.readBy(function, operand).has_value());
        inspect(operand, flow.readBy(function, operand).has_value());
      }
    }
    for (Local result : stmt.results)
      counterOf(flow.ofLocal(function, result)).repeatAfter(stmt.op == Op::SetLocal || stmt.op == Op::Call);
  }

  /// Only the value modulo `period` matters, unless that is 0.
  void inspect(Expr& expr, int64_t period) {
    Expr& dividend = period && divisorOf(expr) ? expr.operands[0] : expr;
    if (std::optional<ValueFlow::Node> read = flow.readBy(function, dividend)) {
      Counter& counter = counterOf(*read);
      counter.repeatAfter(&dividend == &expr ? period : period * divisorOf(expr));
      counter.affected.insert(counter.affected.end(), {&expr, &dividend});
      for (Expr& address : dividend.operands)
        inspect(address, 0);
      return;
    }
    for (Expr& operand : expr.operands)
      inspect(operand, &operand == expr.operands.data() ? periodOf(expr) : 0);
  }

  static bool canWrap(const Counter& counter) {
    return counter.period > 1 && !counter.sums.empty() &&
           counter.values.width() > Range{0, counter.period - 1}.width() + 4;
  }

  void wrap(const Counter& counter) {
    auto modulo = [&](int64_t value) { return evaluate(Op::Mod, Safety::Proven, 64, value, counter.period).value; };
    for (Expr* node : counter.affected)
      node->range = {0, counter.period - 1};
    for (Expr* constant : counter.constants)
      *constant = modulo(constant->immediate);
    for (Expr* sum : counter.sums) {
      sum->operands[1] = modulo(sum->operands[1].immediate);
      sum->safety = Safety::Proven;
      sum->range = {};
      periodsOfSums[sum] = counter.period;
    }
  }

  static void reduce(Builder& code, Expr& sum, int64_t period) {
    if (llvm::isPowerOf2_64(period))
      return void(sum = std::move(sum) & (period - 1));
    bool stepsByOne = sum.operands[1].is(1);
    Variable next = code.let(std::exchange(sum, {}));
    code.when(stepsByOne ? equal(next, period) : !less(next, period),
              [&] { code.set(next, stepsByOne ? 0 : next - period); });
    sum = next;
  }

  Module& module;
  ValueFlow flow;
  FunctionId function = 0;
  std::map<ValueFlow::Node, Counter> counters;
  llvm::DenseMap<const Expr*, int64_t> periodsOfSums;
};

} // namespace

void wrapCounters(Module& module) { CounterWrapping(module).run(); }

} // namespace nzc::ir
