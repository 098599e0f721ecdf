// To the low digits of a number, a negative one looks like a large one. So one test of those digits can tell whether it
// lies from 0 to a limit, and the higher digits may then not be needed at all.
#include "ir/builder.h"
#include "ir/liveness.h"
#include "ir/shrinking/shrinking.h"

namespace nzc::ir {
namespace {

/// `0 <= value < limit`, or nothing if the value can have too many digits.
std::optional<Expr> isBelow(Expr value, int64_t limit, Range word) {
  for (int64_t modulus = 16; modulus <= word.high / 2; modulus *= 16)
    if (value.range.within({limit - modulus, modulus - 1}) && limit < modulus) {
      Expr low = std::move(value) & (modulus - 1);
      low.range = {0, modulus - 1};
      Expr test = less(std::move(low), limit);
      test.range = {0, 1};
      return test;
    }
  return {};
}

bool isSignTest(const Stmt& stmt) {
  return stmt.op == Op::If && stmt.operands[0].op == Op::Lt && stmt.operands[0].operands[0].isLocal() &&
         stmt.operands[0].operands[1].is(0);
}

/// A comparison of a local with a constant, as `local < limit` or its opposite.
struct UpperTest {
  int64_t limit;
  bool holdsBelow;
};

std::optional<UpperTest> matchUpperTest(const Expr& test, const Expr& local) {
  for (size_t side = 0; side < 2 && test.op == Op::Lt; ++side)
    if (const Expr& bound = test.operands[1 - side];
        test.operands[side].sameAs(local) && bound.isConstant() && Range{1, 1 << 12}.contains(bound.immediate))
      return UpperTest{bound.immediate + int64_t(side), side == 0};
  return {};
}

bool doTheSame(const Body& a, const Body& b) {
  return std::ranges::equal(a, b, [](const Stmt& x, const Stmt& y) {
    return x.op == y.op && x.immediate == y.immediate && x.results == y.results && x.body.empty() &&
           info(x.op).kind != OpKind::Structure &&
           std::ranges::equal(x.operands, y.operands,
                              [](const Expr& p, const Expr& q) { return p.isConstant() && p.sameAs(q); });
  });
}

/// `if x < 0: A elif x < limit: B else: A`
void mergeBothEnds(Stmt& sign, Range word) {
  const Expr& value = sign.operands[0].operands[0];
  if (sign.otherwise.empty() || sign.otherwise[0].op != Op::If)
    return;
  Stmt& upper = sign.otherwise[0];
  std::optional<UpperTest> test = matchUpperTest(upper.operands[0], value);
  if (!test || !doTheSame(sign.body, test->holdsBelow ? upper.otherwise : upper.body) ||
      (sign.otherwise.size() > 1 && fallsThrough(sign.body)))
    return;
  std::optional<Expr> isInside = isBelow(value, test->limit, word);
  if (!isInside)
    return;
  Body inside = std::move(test->holdsBelow ? upper.body : upper.otherwise);
  std::move(sign.otherwise.begin() + 1, sign.otherwise.end(), std::back_inserter(inside));
  sign.operands[0] = std::move(*isInside);
  sign.otherwise = std::exchange(sign.body, std::move(inside));
}

/// Makes one statement of `if x < 0: leave` and the test of `x` after it.
bool nestUpperTest(Stmt& sign, Stmt& next) {
  if (fallsThrough(sign.body) || !sign.otherwise.empty() || next.op != Op::If ||
      !matchUpperTest(next.operands[0], sign.operands[0].operands[0]))
    return false;
  sign.otherwise.push_back(std::move(next));
  return true;
}

/// The local that the statement sets to the absolute value of the one whose sign it tests.
std::optional<Expr> matchAbsolute(const Stmt& sign) {
  const Expr& value = sign.operands[0].operands[0];
  if (sign.body.size() != 1 || sign.body[0].op != Op::SetLocal)
    return {};
  const Expr& negated = sign.body[0].operands[0];
  Expr result(Op::Local, sign.body[0].results[0]);
  bool keepsOthers = sign.otherwise.empty() ? result.sameAs(value)
                                            : sign.otherwise.size() == 1 && sign.otherwise[0].op == Op::SetLocal &&
                                                  sign.otherwise[0].results == sign.body[0].results &&
                                                  sign.otherwise[0].operands[0].sameAs(value);
  bool negates = negated.op == Op::Sub && negated.safety == Safety::Proven && negated.operands[0].is(0) &&
                 negated.operands[1].sameAs(value);
  return keepsOthers && negates ? std::optional(result) : std::nullopt;
}

/// `abs(x) < limit` is `0 <= x + limit - 1 < 2 * limit - 1`. True if `next` no longer needs `sign`.
bool replaceAbsolute(const Stmt& sign, Stmt& next, Range word) {
  std::optional<Expr> absolute = matchAbsolute(sign);
  if (!absolute || (next.op != Op::If && next.op != Op::SetLocal))
    return false;
  Expr& condition = next.operands[0].op == Op::Not ? next.operands[0].operands[0] : next.operands[0];
  std::optional<UpperTest> test = matchUpperTest(condition, *absolute);
  const Expr& value = sign.operands[0].operands[0];
  if (!test || !condition.operands[!test->holdsBelow].isLastUse || !value.range.within({word.low / 2, word.high / 2}))
    return false;
  Expr raised = value + (test->limit - 1);
  raised.range = {value.range.low + test->limit - 1, value.range.high + test->limit - 1};
  std::optional<Expr> isNear = isBelow(std::move(raised), 2 * test->limit - 1, word);
  if (isNear) {
    condition = test->holdsBelow ? std::move(*isNear) : !std::move(*isNear);
    condition.range = {0, 1};
  }
  return isNear.has_value();
}

/// An index of either sign into 16 or 64 items is its low bits.
void maskIndices(Module& module, Function& function) {
  auto isWanted = [](const Expr& node) {
    return node.op == Op::Index && node.safety != Safety::Wrapping && !node.operands[0].range.isNatural() &&
           node.operands[1].isConstant() && node.operands[1].immediate > 0 &&
           llvm::isPowerOf2_64(node.operands[1].immediate);
  };
  hoistNodes(module, function, isWanted, [](Builder& code, Expr node) {
    Expr index = code.share(std::move(node.operands[0]));
    if (node.safety == Safety::Checked)
      code.trapIf(!apply(Op::Within, index, node.operands[1]), error::index);
    return std::move(index) & (node.operands[1].immediate - 1);
  });
}

} // namespace

void maskRangeTests(Module& module) {
  for (Function& function : module.functions) {
    markLastUses(function);
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      bool followsSign = !out.empty() && isSignTest(out.back());
      if (followsSign && replaceAbsolute(out.back(), stmt, module.word()))
        out.back() = std::move(stmt);
      else if (!followsSign || !nestUpperTest(out.back(), stmt))
        out.push_back(std::move(stmt));
    });
    forEachStmt(function.body, [&](Stmt& stmt) {
      if (isSignTest(stmt))
        mergeBothEnds(stmt, module.word());
    });
    maskIndices(module, function);
  }
}

} // namespace nzc::ir
