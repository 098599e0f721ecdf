#include "backends/bf/bytes/orders.h"

#include "ir/builder.h"
#include "ir/long_integers.h"
#include "ir/run_counts.h"

#include <llvm/ADT/DenseMap.h>

#include <climits>

namespace nzc::bf::bytes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

constexpr int64_t largestNumber = (int64_t(1) << numberBytes * CHAR_BIT) - 1;

bool isVariable(const Expr& expr) { return expr.op == Op::Global || (expr.isLocal() && !isFlagSlot(expr)); }

bool isNumber(const Expr& expr) {
  return expr.op == Op::HeapEnd || expr.op == Op::RootCount ||
         (expr.isConstant() && ir::Range{0, largestNumber}.contains(expr.immediate));
}

/// Turns one tree into orders. Each routine returns whether it could.
class Translator {
public:
  std::vector<Order> orders;

  bool assign(const Expr& target, const Expr& value) {
    if (!compute(value, 0))
      return false;
    orders.back().target = target;
    return true;
  }

  /// `isOpposite` is flipped if the verdict is the opposite of the condition.
  bool test(const Expr& condition, bool& isOpposite) {
    isOpposite ^= condition.op == Op::Not || condition.op == Op::Eq;
    if (condition.op == Op::Not)
      return test(condition.operands[0], isOpposite);
    if (condition.op == Op::Within)
      return condition.operands[1].is(ir::shortLimit) && change(condition.operands[0], Action::TestShort, 0, 0);
    if (condition.op != Op::Eq && condition.op != Op::Lt)
      return combine(condition, 0, Action::TestDiffers, 0);
    return combine(condition.operands[0], condition.operands[1],
                   condition.op == Op::Lt ? Action::TestLess : Action::TestDiffers, 0);
  }

private:
  /// `depth` values are held meanwhile.
  bool compute(const Expr& expr, unsigned depth) {
    if (isVariable(expr) || isNumber(expr)) {
      orders.push_back({expr});
      return true;
    }
    if (expr.isConstant())
      return expr.immediate >= -largestNumber && expr.immediate < 0 &&
             combine(0, -expr.immediate, Action::Subtract, depth);
    if (expr.operands.size() != 2)
      return false;
    const Expr &left = expr.operands[0], &right = expr.operands[1];
    bool isChecked = expr.safety == ir::Safety::Checked;
    Action subtract = isChecked ? Action::SubtractChecked : Action::Subtract;
    switch (expr.op) {
    case Op::Add:
      if (!isChecked && (right.is(1) || right.is(-1)))
        return change(left, right.is(1) ? Action::Increment : Action::Decrement, 0, depth);
      if (right.isConstant() && ir::Range{-INT16_MAX, -1}.contains(right.immediate))
        return combine(left, -right.immediate, subtract, depth);
      return combine(left, right, isChecked ? Action::AddChecked : Action::Add, depth);
    case Op::Sub: return combine(left, right, subtract, depth);
    case Op::And: return combine(left, right, Action::And, depth);
    case Op::Or: return combine(left, right, Action::Or, depth);
    case Op::Xor: return combine(left, right, Action::Xor, depth);
    case Op::Shl:
    case Op::Shr:
      return right.isConstant() && right.immediate <= UINT8_MAX &&
             change(left, expr.op == Op::Shl ? Action::ShiftLeft : Action::ShiftRight, right.immediate, depth);
    default: return false;
    }
  }

  /// Leaves a last order that gives the value, and has no action yet.
  bool start(const Expr& expr, bool needsNumber, unsigned depth) {
    if (!compute(expr, depth))
      return false;
    if (!isVariable(expr) && (needsNumber || !isNumber(expr)))
      orders.push_back({LastValue{}});
    return true;
  }

  bool change(const Expr& operand, Action action, unsigned shift, unsigned depth) {
    if (!start(operand, /*needsNumber=*/true, depth))
      return false;
    orders.back().action = action;
    orders.back().shift = shift;
    return true;
  }

  /// The right may come first, as all that either can raise is an overflow.
  bool combine(const Expr& left, const Expr& right, Action action, unsigned depth) {
    Operand second = right;
    if (!isVariable(right) && !isNumber(right)) {
      if (!compute(right, depth))
        return false;
      orders.back().target = second = Held{depth++};
    }
    if (!start(left, isNumber(right), depth))
      return false;
    orders.back().second = second;
    orders.back().action = action;
    return true;
  }
};

class Orderer {
public:
  Orderer(ir::Module& module, const Expr& verdict, double mostRuns) : module(module), verdict(verdict) {
    std::vector<double> calls = ir::estimateCalls(module, ir::roundsOnLargeInput);
    for (auto [function, count] : llvm::zip(module.functions, calls))
      // What all accesses share is never cold.
      if (!contains(function.body, Op::Device))
        ir::forEachStmtWithRuns(
            function.body, count,
            [&](const Stmt& stmt, double runs) {
              if (runs <= mostRuns)
                cold[&stmt] = runs;
            },
            ir::roundsOnLargeInput);
    for (ir::Function& function : module.functions)
      rewrite(function.body);
  }

  Orders given;

private:
  /// An order is obeyed when its piece ends, which a call does anyway.
  void rewrite(ir::Body& body) {
    ir::Body out;
    bool isWaiting = false;
    auto endPiece = [&] {
      if (std::exchange(isWaiting, false))
        out.push_back({.op = Op::Yield, .place = out.back().place});
    };
    for (Stmt& stmt : body) {
      rewrite(stmt.body);
      rewrite(stmt.otherwise);
      auto found = cold.find(&stmt);
      bool staysInPlace = true;
      if (found != cold.end())
        for (Order& order : translate(stmt, staysInPlace)) {
          endPiece();
          out.push_back({Op::Device, module.internText(orderDevice), {int64_t(given.all.size())}, {}, stmt.place});
          given.all.push_back(std::move(order));
          given.runs += found->second;
          isWaiting = true;
        }
      if (!staysInPlace)
        continue;
      isWaiting &= stmt.op != Op::Call;
      if (!isIndependentOfOrders(stmt))
        endPiece();
      out.push_back(std::move(stmt));
    }
    endPiece();
    body = std::move(out);
  }

  /// Gives no orders if the statement cannot have any. Of a test, a branch on the verdict stays in place.
  std::vector<Order> translate(Stmt& stmt, bool& staysInPlace) const {
    if (stmt.op != Op::SetLocal && stmt.op != Op::SetGlobal && stmt.op != Op::If)
      return {};
    Translator translator;
    const Expr& value = stmt.operands[0];
    Expr target = stmt.op == Op::SetLocal ? Expr(Op::Local, stmt.results[0]) : Expr(Op::Global, stmt.immediate);
    if (stmt.op != Op::If && !isFlagSlot(target)) {
      staysInPlace = value.sameAs(target) || !translator.assign(target, value);
      return staysInPlace ? std::vector<Order>() : std::move(translator.orders);
    }
    bool isOpposite = false;
    if (value.isConstant() || !translator.test(value, isOpposite))
      return {};
    if (stmt.op == Op::SetLocal) {
      auto setTo = [&](int flag) { return ir::Body{{Op::SetLocal, 0, {flag}, stmt.results, stmt.place}}; };
      stmt = {.op = Op::If, .place = stmt.place, .body = setTo(1), .otherwise = setTo(0)};
    }
    stmt.operands = {verdict};
    if (isOpposite)
      std::swap(stmt.body, stmt.otherwise);
    return std::move(translator.orders);
  }

  static bool isIndependentOfOrders(const Stmt& stmt) {
    if (stmt.op != Op::SetLocal)
      return false;
    const Expr target(Op::Local, stmt.results[0]), &value = stmt.operands[0];
    return value.sameAs(target) || (isFlagSlot(target) && (value.isConstant() || isFlagSlot(value)));
  }

  ir::Module& module;
  const Expr& verdict;
  llvm::DenseMap<const Stmt*, double> cold; ///< With their runs.
};

} // namespace

Orders giveOrders(ir::Module& module, const Expr& verdict, double mostRuns) {
  return std::move(Orderer(module, verdict, mostRuns).given);
}

} // namespace nzc::bf::bytes
