// Gathers a tree of additions and small multiples into one sum, which takes a single pass along the planes.
#include "backends/bf/bits/expressions.h"

namespace nzc::bf::bits {

using ir::Expr;
using ir::Op;
using ir::Safety;

namespace {

constexpr size_t mostAddends = 3;
/// Shifts that multiply by no more than `Words::largestCoefficient`.
constexpr ir::Range smallShifts{1, 3};

} // namespace

bool Expressions::hasMultiplier(llvm::ArrayRef<Addend> addends) {
  return llvm::any_of(addends, [](Addend addend) { return std::abs(addend.coefficient) > 1; });
}

std::optional<int64_t> Expressions::smallMultiplier(const Expr& expr) {
  int64_t largest = Words::largestCoefficient;
  if (expr.op == Op::Mul && isConstantIn(expr.operands[1], {-largest, largest}))
    return expr.operands[1].immediate;
  return {};
}

/// Takes in an inner sum only if leaving out its own check changes nothing.
void Expressions::gatherAddends(const Expr& expr, int64_t coefficient, const Expr& root,
                                std::vector<Addend>& addends) const {
  // If a sum of naturals is too large, so is the sum that it is a part of.
  bool overflowShows = root.safety == Safety::Checked && expr.safety == Safety::Checked && root.op == Op::Add &&
                       areNatural(root.operands) && &expr >= root.operands.data() && &expr <= &root.operands.back();
  bool bothWrap = expr.safety == Safety::Wrapping && root.safety == Safety::Wrapping;
  bool needsNoCheck = expr.safety == Safety::Proven || overflowShows || bothWrap;
  bool mayMerge = &expr == &root || (needsNoCheck && addends.size() + 1 < mostAddends && std::abs(coefficient) == 1);
  std::optional<int64_t> multiplier = smallMultiplier(expr);
  if (!multiplier && expr.op == Op::Shl && &expr != &root && isConstantIn(expr.operands[1], smallShifts))
    multiplier = 1 << expr.operands[1].immediate;
  if (mayMerge && multiplier && !hasMultiplier(addends)) {
    addends.push_back({expr.operands.data(), coefficient * *multiplier});
  } else if (mayMerge && (expr.op == Op::Add || expr.op == Op::Sub) &&
             (&expr == &root || &expr == root.operands.data())) {
    gatherAddends(expr.operands[0], coefficient, root, addends);
    gatherAddends(expr.operands[1], expr.op == Op::Add ? coefficient : -coefficient, root, addends);
  } else {
    addends.push_back({&expr, coefficient});
  }
}

Word Expressions::evaluateSum(const Expr& expr, std::optional<Lane> wanted) {
  std::vector<Addend> addends;
  gatherAddends(expr, 1, expr, addends);
  Sum sum;
  std::vector<Word> words;
  for (auto [addend, coefficient] : addends) {
    if (isConstantIn(*addend, {-largestCell, largestCell}) &&
        Words::smallConstants.contains(sum.constant + addend->immediate * coefficient)) {
      sum.constant += int(addend->immediate * coefficient);
      continue;
    }
    Word word = evaluate(*addend);
    auto* twin = llvm::find_if(sum.terms, [&](const Term& term) { return term.word.lane == word.lane; });
    if (twin != sum.terms.end()) {
      twin->coefficient += int(coefficient);
      continue;
    }
    sum.terms.push_back({word, int(coefficient)});
    words.push_back(word);
  }
  Word target{.lane = targetFor(words, wanted), .isSigned = isSigned(expr), .isOwned = true};
  bf.addUp(target, std::move(sum), expr.safety);
  return target;
}

} // namespace nzc::bf::bits
