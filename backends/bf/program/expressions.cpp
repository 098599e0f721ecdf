#include "backends/bf/program/expressions.h"

#include "ir/lowering/slots.h"

namespace nzc::bf {

using ir::Expr;
using ir::Op;
using ir::Safety;

namespace {

bool isSigned(const Expr& expr) { return !expr.range.isNatural() || expr.safety == Safety::Wrapping; }

bool isConstantIn(const Expr& expr, ir::Range range) { return expr.isConstant() && range.contains(expr.immediate); }

} // namespace

ir::Capabilities capabilitiesOf(const TapeLayout& layout, ir::Goal goal) {
  int64_t coefficient = Words::largestCoefficient, divisor = Words(layout).largestDivisor();
  bool sharesBits = goal == ir::Goal::Size;
  return [=](Op op, Safety, llvm::ArrayRef<Expr> operands) {
    using enum ir::Support;
    switch (op) {
    case Op::Mul: return isConstantIn(operands[1], {-coefficient, coefficient}) ? Inline : Shared;
    case Op::Div:
    case Op::Mod: return isConstantIn(operands[1], {2, divisor}) ? Inline : Missing;
    case Op::DivMod: return isNaturalDivision(operands) ? Shared : Missing;
    case Op::Shl:
    case Op::Shr: return isConstantIn(operands[1], {0, ir::Range().high}) ? Inline : Missing;
    case Op::And:
    case Op::Or:
    case Op::Xor: return sharesBits && !operands[1].is(1) ? Shared : Inline;
    case Op::Index: return Missing;
    case Op::ReadInt:
    case Op::ReadByte:
    case Op::WriteInt: return Shared;
    default: return Inline;
    }
  };
}

std::optional<Cell> Expressions::flagSlot(ir::Local local) const {
  if (local < ir::firstFlagSlot)
    return {};
  return bf.header(places.firstFlag + local - ir::firstFlagSlot);
}

Lane Expressions::temporary() {
  unsigned index = llvm::find(busy, false) - busy.begin();
  busy.resize(std::max<size_t>(busy.size(), index + 1));
  busy[index] = true;
  mostTemporaries = std::max(mostTemporaries, index + 1);
  return bf.word(index);
}

void Expressions::used(Word word) {
  for (unsigned index = 0; word.isOwned && index < busy.size(); ++index)
    if (bf.word(index) == word.lane)
      busy[index] = false;
}

void Expressions::discard(Word word) {
  bf.release(word);
  used(word);
}

Word Expressions::own(Word word, std::optional<Lane> wanted) {
  if (word.isOwned)
    return word;
  Lane lane = wanted ? *wanted : temporary();
  bf.assign(lane, word);
  return {lane, word.isSigned, true};
}

/// For an operation that may write over an operand that it uses up. The other operands are released.
Lane Expressions::targetFor(llvm::ArrayRef<Word> operands, std::optional<Lane> wanted) {
  const auto* owned = llvm::find_if(operands, std::mem_fn(&Word::isOwned));
  Lane target = wanted ? *wanted : owned != operands.end() ? owned->lane : temporary();
  for (Word operand : operands)
    if (operand.lane != target)
      used(operand);
  return target;
}

Word Expressions::constant(int64_t value, std::optional<Lane> wanted) {
  Lane lane = wanted ? *wanted : temporary();
  bf.setConstant(lane, value);
  return {lane, value < 0, true};
}

void Expressions::evaluateInto(const Expr& expr, Lane target) {
  Word value = evaluate(expr, target);
  bf.assign(target, value);
  used(value);
}

Word Expressions::evaluate(const Expr& expr, std::optional<Lane> wanted) {
  if (std::optional<int> bound = evaluateInCell(expr)) {
    Lane lane = wanted ? *wanted : temporary();
    bf.fromResult(lane, *bound);
    return {lane, false, true};
  }
  if (expr.op == Op::Add || expr.op == Op::Sub || smallMultiplier(expr))
    return evaluateSum(expr, wanted);
  switch (expr.op) {
  case Op::Const: return constant(expr.immediate, wanted);
  case Op::HeapEnd: return constant(places.heapEnd, wanted);
  case Op::RootCount: return constant(places.slots + places.globals, wanted);
  case Op::Root: return evaluateRoot(expr.operands[0]);
  case Op::Local: return {slot(expr.immediate), isSigned(expr), expr.isLastUse};
  case Op::Global: return {global(expr.immediate), isSigned(expr), expr.isLastUse};
  case Op::Mul: return evaluateProduct(expr, wanted);
  case Op::And:
  case Op::Or:
  case Op::Xor: return evaluateBits(expr, wanted);
  default: break;
  }
  Word word = own(evaluate(expr.operands[0], wanted), wanted);
  auto amount = unsigned(std::min<int64_t>(expr.operands[1].immediate, bf.wordBits + 1));
  if (expr.op == Op::Shl) {
    bf.shiftLeft(word, isSigned(expr), amount, expr.safety);
  } else if (expr.op == Op::Shr) {
    bf.shiftRight(word, amount);
  } else {
    bf.divideByConstant(word, int(expr.operands[1].immediate), true);
    bf.clear(bf.result());
  }
  return {word.lane, isSigned(expr), true};
}

std::optional<int> Expressions::evaluateInCell(const Expr& expr) {
  if (expr.op == Op::Eq || expr.op == Op::Lt || expr.op == Op::Not || (expr.isLocal() && flagSlot(expr.immediate))) {
    test(expr);
    return 1;
  }
  bool isLowBits = expr.op == Op::And && isConstantIn(expr.operands[1], {1, bf.radix() - 1}) &&
                   llvm::isMask_64(expr.operands[1].immediate);
  if (expr.op != Op::Mod && !isLowBits)
    return {};
  int operand = int(expr.operands[1].immediate);
  Word word = evaluate(expr.operands[0]);
  if (isLowBits) {
    bf.lowBits(word, llvm::countTrailingOnes(unsigned(operand)));
    discard(word);
    return operand;
  }
  bf.divideByConstant(word, operand, false);
  used(word);
  return operand - 1;
}

std::optional<int64_t> Expressions::smallMultiplier(const Expr& expr) const {
  int64_t largest = Words::largestCoefficient;
  if (expr.op == Op::Mul && isConstantIn(expr.operands[1], {-largest, largest}))
    return expr.operands[1].immediate;
  // Whole planes are quicker to shift.
  if (expr.op == Op::Shl && isConstantIn(expr.operands[1], {1, 3}) && bf.usesIdioms())
    return 1 << expr.operands[1].immediate;
  return {};
}

/// Takes in an inner sum only if leaving out its own check changes nothing.
void Expressions::gatherAddends(const Expr& expr, int64_t coefficient, const Expr& root,
                                std::vector<Addend>& addends) const {
  constexpr size_t mostAddends = 3;
  bool overflowShows = root.safety == Safety::Checked && expr.safety == Safety::Checked && root.op == Op::Add &&
                       areNatural(root.operands) && &expr >= root.operands.data() && &expr <= &root.operands.back();
  bool mayMerge = &expr == &root || ((expr.safety == Safety::Proven || overflowShows ||
                                      (expr.safety == Safety::Wrapping && root.safety == Safety::Wrapping)) &&
                                     addends.size() + 1 < mostAddends && std::abs(coefficient) == 1);
  std::optional<int64_t> multiplier = smallMultiplier(expr);
  if (!multiplier && expr.op == Op::Shl && &expr != &root && isConstantIn(expr.operands[1], {1, 3}))
    multiplier = 1 << expr.operands[1].immediate;
  bool hasMultiplier = llvm::any_of(addends, [](Addend addend) { return std::abs(addend.coefficient) > 1; });
  if (mayMerge && multiplier && !hasMultiplier) {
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
  ir::Range smallConstants =
      bf.smallConstants(llvm::any_of(addends, [](Addend addend) { return std::abs(addend.coefficient) > 1; }));
  Sum sum;
  std::vector<Word> words;
  for (auto [addend, coefficient] : addends) {
    if (isConstantIn(*addend, {-255, 255}) && smallConstants.contains(sum.constant + addend->immediate * coefficient)) {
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
  Word target{targetFor(words, wanted), isSigned(expr), true};
  bf.addUp(target, std::move(sum), expr.safety);
  return target;
}

Word Expressions::evaluateProduct(const Expr& expr, std::optional<Lane> wanted) {
  Word a = own(evaluate(expr.operands[0])), b = own(evaluate(expr.operands[1]));
  bool isWantedFree = wanted && *wanted != a.lane && *wanted != b.lane;
  Word product{isWantedFree ? *wanted : temporary(), isSigned(expr), true};
  bf.multiply(product.lane, a, b, expr.safety);
  used(a);
  used(b);
  return product;
}

Word Expressions::evaluateBits(const Expr& expr, std::optional<Lane> wanted) {
  Word a = evaluate(expr.operands[0]), b = evaluate(expr.operands[1]);
  a = a.isSigned || a.lane == b.lane ? own(a) : a;
  b = b.isSigned ? own(b) : b;
  bool mayBeNegative = expr.op == Op::And ? a.isSigned && b.isSigned : a.isSigned || b.isSigned;
  Word target{targetFor({a, b}, wanted), mayBeNegative, true};
  bf.combineBits(expr.op, target, a, b);
  return target;
}

Word Expressions::evaluateRoot(const Expr& index) {
  Word number = evaluate(index);
  bf.toResult(number);
  used(number);
  Lane target = temporary();
  bf.switchOnResult(places.slots + places.globals, [&](unsigned root) { bf.assign(target, {slot(root)}); });
  return {target, true, true};
}

bool Expressions::testComparison(const Expr& expr) {
  const Expr& left = expr.operands[0];
  const Expr right = expr.operands[1].op == Op::HeapEnd ? Expr(places.heapEnd) : expr.operands[1];
  auto testOne = [&](const Expr& operand, auto run) {
    Word word = evaluate(operand);
    run(word);
    discard(word);
  };
  if (expr.op == Op::Eq && right.isConstant() && bf.cellsOf(right.immediate).size() <= 2) {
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
    for (int planes = 0; planes < bf.digits() - 1; ++planes)
      if (bound == ir::Wide(1) << planes * bf.digitBits) {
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
    bf.add(bf.at(bf.flag), 1);
    bf.loop(bf.result(), [&] {
      bf.clear(bf.result());
      bf.add(bf.at(bf.flag), -1);
    });
    bf.drain(bf.at(bf.flag), bf.result());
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

} // namespace nzc::bf
