// Conditions, which end in `result()` and need no lane.
#include "backends/bf/bytes/expressions.h"
#include "ir/long_integers.h"

namespace nzc::bf::bytes {

using ir::Expr;
using ir::Op;

int Expressions::fewestPlanesFor(ir::Range range) const {
  int bytes = std::max(1, int(llvm::divideCeil(range.width(), byteBits)));
  return range.isNatural() && bytes < bf.allPlanes() && (bytes == 1 || bf.unrolls) ? bytes : planesFor(range);
}

/// Of a shift to the right by whole bytes, where code for each plane is wanted.
std::optional<int> Expressions::bytesShiftedOut(const Expr& expr) const {
  if (!bf.unrolls || expr.op != Op::Shr || expr.operands[1].immediate % byteBits ||
      expr.operands[1].immediate >= bf.wordBits)
    return {};
  return int(expr.operands[1].immediate) / byteBits;
}

/// Leaves 0 or 1 in `result()`, and returns whether that is the opposite of the comparison.
bool Expressions::testComparison(const Expr& expr) {
  const Expr &left = expr.operands[0], &right = expr.operands[1];
  bool isBelowZero = right.is(0), isNotBelowZero = left.is(-1);
  if (expr.op == Op::Lt && (isBelowZero || isNotBelowZero)) {
    Word word = evaluate(isBelowZero ? left : right, bf.allPlanes());
    bf.testNegative(word.lane);
    release(word);
    return !isBelowZero;
  }
  ir::Range both = join(left.range, right.range);
  int planes = fewestPlanesFor(both);
  withOperands(expr, planesFor(both), {},
               [&](Word a, Word b) { expr.op == Op::Eq ? bf.testDiffers(a, b, planes) : bf.testLess(a, b, planes); });
  return expr.op == Op::Eq;
}

bool Expressions::testOrOpposite(const Expr& expr) {
  if (expr.op == Op::Not)
    return !testOrOpposite(expr.operands[0]);
  if (expr.op == Op::Eq || expr.op == Op::Lt)
    return testComparison(expr);
  if (expr.isConstant()) {
    bf.add(bf.result(), expr.immediate != 0);
  } else if (expr.op == Op::Within) {
    Word word = evaluate(expr.operands[0], bf.allPlanes());
    bf.testTopByteWithin(word.lane, int(expr.operands[1].immediate / ir::topByteUnit));
    release(word);
  } else if (std::optional<Cell> flag = expr.isLocal() ? places.flag(expr.immediate) : std::nullopt) {
    bf.addTo(bf.result(), *flag, bf.at(bf.spare));
  } else if (evaluateInCell(expr)) {
    if (expr.range.isFlag())
      return false;
    bf.drain(bf.result(), bf.at(bf.spare));
    bf.whenAny(bf.at(bf.spare), [&] { bf.add(bf.result(), 1); });
  } else if (std::optional<int> bytes = bytesShiftedOut(expr)) {
    Word word = evaluate(expr.operands[0], bf.allPlanes());
    bf.testLongerThan(word.lane, *bytes);
    release(word);
  } else {
    Word word = evaluate(expr, planesFor(expr.range));
    bf.testDiffers(word, {bf.zero}, fewestPlanesFor(expr.range));
    release(word);
  }
  return false;
}

void Expressions::test(const Expr& expr) {
  if (testOrOpposite(expr))
    bf.invertResult();
}

} // namespace nzc::bf::bytes
