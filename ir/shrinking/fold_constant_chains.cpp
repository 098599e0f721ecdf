// Assumes that expressions were folded, so that constants are on the right where they can be.
#include "ir/builder.h"
#include "ir/shrinking/shrinking.h"

namespace nzc::ir {
namespace {

/// Sums of such numbers fit any word.
bool isModest(const Expr& expr) { return expr.range.within({-(1 << 13), 1 << 13}); }
bool isExactSum(const Expr& expr, Op op) {
  return expr.op == op && expr.safety == Safety::Proven && llvm::all_of(expr.operands, isModest);
}

std::optional<Expr> simpler(Expr& node) {
  if (node.operands.size() != 2)
    return {};
  Expr &left = node.operands[0], &right = node.operands[1];
  if (node.op == Op::Index && node.safety == Safety::Proven && left.range.high < 0)
    return std::move(left) + std::move(right);
  if (node.op == Op::And && right.isConstant() && left.op == Op::And && left.operands[1].isConstant())
    return std::move(left.operands[0]) & (left.operands[1].immediate & right.immediate);
  if (isExactSum(node, Op::Add) && right.isConstant() && isExactSum(left, Op::Sub) && left.operands[0].isConstant())
    return left.operands[0].immediate + right.immediate - std::move(left.operands[1]);
  if (isExactSum(node, Op::Sub) && left.isConstant() && isExactSum(right, Op::Add) && right.operands[1].isConstant())
    return left.immediate - right.operands[1].immediate - std::move(right.operands[0]);
  if (node.op != Op::Lt && node.op != Op::Eq)
    return {};
  for (auto [sum, limit] : {std::pair(&left, &right), std::pair(&right, &left)})
    if (isExactSum(*sum, Op::Add) && sum->operands[1].isConstant() && limit->isConstant() && isModest(*limit)) {
      *limit = limit->immediate - sum->operands[1].immediate;
      *sum = Expr(std::move(sum->operands[0]));
      return std::move(node);
    }
  return {};
}

} // namespace

void foldConstantChains(Function& function) {
  forEachExpr(function.body, [](Expr& node) {
    Range range = node.range;
    if (std::optional<Expr> folded = simpler(node)) {
      node = std::move(*folded);
      node.range = range;
    }
  });
}

} // namespace nzc::ir
