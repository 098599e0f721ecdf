#include "ir/tables/costs.h"

namespace nzc::ir {
namespace {

// For each digit.
constexpr int64_t move = 6, logic = 8, lookUp = 10, sum = 15, shiftRight = 25, division = 30;
// For each time.
constexpr int64_t jump = 8, call = 25, loop = 60;

int64_t costOfShift(const Expr& shift, int64_t digits) {
  const Expr& count = shift.operands[1];
  if (!count.isConstant())
    return loop + sum * digits;
  return digits * (count.immediate % 4 == 0 ? 0 : shift.op == Op::Shl ? count.immediate % 4 * sum : shiftRight);
}

int64_t costOfProduct(const Expr& factor, int64_t digits) {
  if (!factor.isConstant() || factor.immediate <= 0)
    return loop + 2 * sum * digits;
  return (llvm::Log2_64(factor.immediate) + llvm::countPopulation(uint64_t(factor.immediate)) - 1) * sum * digits;
}

int64_t costOfNode(const Expr& node) {
  if (node.operands.empty())
    return 0;
  int64_t digits = digitsOf(node.range),
          taken = digitsOf(join(node.operands.front().range, node.operands.back().range));
  switch (node.op) {
  case Op::Load: return lookUp * digits + move * taken + jump;
  case Op::Add:
  case Op::Sub: return sum * digits;
  case Op::And: return node.operands[1].is(15) || node.operands[1].is(255) ? 0 : logic * digits;
  case Op::Or:
  case Op::Xor: return logic * digits;
  case Op::Not: return logic * taken;
  case Op::Shl:
  case Op::Shr: return costOfShift(node, std::max(digits, digitsOf(node.operands[0].range)));
  case Op::Mul: return costOfProduct(node.operands[1], digits);
  case Op::Div:
  case Op::Mod: return loop + division * taken;
  default: return sum * taken;
  }
}

} // namespace

int64_t costOfAdding(Range range) { return sum * digitsOf(range); }

int64_t costOf(const Expr& expr) {
  int64_t cost = 0;
  forEachNode(expr, [&](const Expr& node) { cost += costOfNode(node); });
  return cost;
}

int64_t costOf(llvm::ArrayRef<Stmt> body) {
  int64_t cost = 0;
  forEachStmt(body, [&](const Stmt& stmt) {
    for (const Expr& operand : stmt.operands)
      cost += costOf(operand) + (stmt.op == Op::If ? 0 : move * digitsOf(operand.range));
    cost += stmt.op == Op::Call ? call : stmt.op == Op::SetLocal || stmt.op == Op::Block ? 0 : jump;
  });
  return cost;
}

int64_t costOfCalling(const Stmt& stmt) {
  int64_t cost = call + move * int64_t(stmt.results.size());
  for (const Expr& argument : stmt.operands)
    cost += move * digitsOf(argument.range);
  return cost;
}

int64_t costOf(const Module& module) {
  int64_t cost = 0;
  for (const Function& function : module.functions)
    cost += costOf(function.body);
  for (const Table& table : llvm::make_second_range(module.tables))
    cost += rangeOf(table) == Range::exactly(0) ? 0 : int64_t(table.size()) * digitsOf(rangeOf(table));
  return cost;
}

} // namespace nzc::ir
