// Conditions, which end in `result()` and need no lane.
#include "backends/bf/bits/expressions.h"

namespace nzc::bf::bits {

using ir::Expr;
using ir::Op;

/// Leaves 0 or 1 in `result()`, and returns whether that is the opposite of the comparison.
bool Expressions::testComparison(const Expr& expr) {
  // A longer constant takes fewer bytes as a word of its own.
  constexpr size_t longestInlineConstant = 2;
  const Expr& left = expr.operands[0];
  const Expr right = expr.operands[1].op == Op::HeapEnd ? Expr(places.heapEnd) : expr.operands[1];
  auto testOne = [&](const Expr& operand, auto run) {
    Word word = evaluate(operand);
    run(word);
    discard(word);
  };
  if (expr.op == Op::Eq && right.isConstant() && bf.cellsOf(right.immediate).size() <= longestInlineConstant) {
    testOne(left, [&](Word word) { bf.testDiffersFrom(word.lane, right.immediate); });
    return true;
  }
  if (expr.op == Op::Lt && (left.isConstant() || right.isConstant())) {
    // As `x < bound` or its opposite.
    bool isOpposite = !right.isConstant();
    const Expr& subject = isOpposite ? right : left;
    ir::Wide bound = isOpposite ? ir::Wide(left.immediate) + 1 : right.immediate;
    if (bound == 0) {
      testOne(subject, [&](Word word) { bf.testNegative(word.lane); });
      return isOpposite;
    }
    // Below a power of the radix, only the length counts.
    for (int planes = 0; planes < bf.digits() - 1; ++planes)
      if (bound == ir::Wide(1) << planes) {
        testOne(subject, [&](Word word) { bf.testLongerThan(word, planes); });
        return !isOpposite;
      }
  }
  Word a = evaluate(left), b = evaluate(right);
  expr.op == Op::Eq ? bf.testDiffers(a, b) : bf.testLess(a, b);
  discard(a);
  discard(b);
  return expr.op == Op::Eq;
}

bool Expressions::testOrOpposite(const Expr& expr) {
  if (expr.op == Op::Not)
    return !testOrOpposite(expr.operands[0]);
  if (expr.op == Op::Eq || expr.op == Op::Lt)
    return testComparison(expr);
  if (expr.isConstant()) {
    bf.add(bf.result(), expr.immediate != 0);
  } else if (std::optional<Cell> flag = expr.isLocal() ? flagSlot(expr.immediate) : std::nullopt) {
    expr.isLastUse ? bf.drain(*flag, bf.result()) : bf.copyCell(*flag, Share(bf.result()));
  } else if (std::optional<int> bound = evaluateInCell(expr)) {
    if (*bound == 1)
      return false;
    Cell isZero = bf.at(bf.flag);
    bf.add(isZero, 1);
    bf.whenAny(bf.result(), [&] { bf.add(isZero, -1); });
    bf.drain(isZero, bf.result());
    return true;
  } else {
    Word word = evaluate(expr);
    bf.testNonZero(word.lane);
    discard(word);
  }
  return false;
}

void Expressions::test(const Expr& expr) {
  if (testOrOpposite(expr))
    bf.invertResult();
}

} // namespace nzc::bf::bits
