#include "backends/bf/bits/expressions.h"

#include "ir/lowering/slots.h"

namespace nzc::bf::bits {

using ir::Expr;
using ir::Op;
using ir::Safety;

ir::Capabilities capabilitiesFor(ir::Goal goal) {
  int64_t coefficient = Words::largestCoefficient, divisor = Words::largestDivisor;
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
    case Op::Index:
    case Op::Within:
    case Op::MulOrMax:
    case Op::ReadHead: return Missing;
    case Op::ReadInt:
    case Op::ReadByte:
    case Op::WriteInt: return Shared;
    default: return Inline;
    }
  };
}

Lane Expressions::slot(ir::Local local) const {
  assert(local < places.slots && "the local has no lane");
  return bf.word(places.temporaries + local);
}

Lane Expressions::global(unsigned index) const {
  assert(index < places.globals && "the global has no lane");
  return bf.word(places.temporaries + places.slots + index);
}

std::optional<Cell> Expressions::flagSlot(ir::Local local) const {
  if (ir::kindOfSlot(local) != ir::SlotKind::Flag)
    return {};
  return bf.header(places.firstFlag + ir::indexOfSlot(local));
}

/// A draft does not know yet how many it needs. Those that it has no room for lie beyond the plane, where at least they
/// are not mistaken for variables.
Lane Expressions::temporaryLane(unsigned index) const {
  return bf.word(index < places.temporaries ? index : places.slots + places.globals + index);
}

Lane Expressions::temporary() {
  unsigned index = llvm::find(busy, false) - busy.begin();
  busy.resize(std::max<size_t>(busy.size(), index + 1));
  busy[index] = true;
  return temporaryLane(index);
}

void Expressions::used(Word word) {
  for (unsigned index = 0; word.isOwned && index < busy.size(); ++index)
    if (temporaryLane(index) == word.lane)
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
    return ownedNatural(lane);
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
  case Op::Shl:
  case Op::Shr:
  case Op::Div: return evaluateByConstant(expr, wanted);
  default: llvm_unreachable("the plan leaves no other operation");
  }
}

Word Expressions::evaluateByConstant(const Expr& expr, std::optional<Lane> wanted) {
  assert(expr.operands[1].isConstant() && "the plan replaces the others");
  Word word = own(evaluate(expr.operands[0], wanted), wanted);
  auto amount = unsigned(std::min<int64_t>(expr.operands[1].immediate, bf.wordBits + 1));
  if (expr.op == Op::Shl) {
    bf.shiftLeft(word, amount, expr.safety);
  } else if (expr.op == Op::Shr) {
    bf.shiftRight(word, amount);
  } else {
    bf.divideByConstant(word, int(expr.operands[1].immediate), /*keepsQuotient=*/true);
    bf.clear(bf.result());
  }
  return {word.lane, isSigned(expr), true};
}

std::optional<int> Expressions::evaluateInCell(const Expr& expr) {
  if (expr.op == Op::Eq || expr.op == Op::Lt || expr.op == Op::Not || (expr.isLocal() && flagSlot(expr.immediate))) {
    test(expr);
    return 1;
  }
  bool isLowestBit = expr.op == Op::And && expr.operands[1].is(1);
  if (expr.op != Op::Mod && !isLowestBit)
    return {};
  assert(expr.operands[1].isConstant() && "the plan replaces the others");
  int operand = int(expr.operands[1].immediate);
  Word word = evaluate(expr.operands[0]);
  if (isLowestBit) {
    bf.lowestBit(word);
    discard(word);
    return operand;
  }
  bf.divideByConstant(word, operand, /*keepsQuotient=*/false);
  used(word);
  return operand - 1;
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

/// The roots are the slots, and then the globals.
Word Expressions::evaluateRoot(const Expr& index) {
  Word number = evaluate(index);
  bf.toResult(number);
  used(number);
  Lane target = temporary();
  bf.switchOnResult(places.slots + places.globals, [&](unsigned root) {
    bf.assign(target, {root < places.slots ? slot(root) : global(root - places.slots)});
  });
  return {.lane = target, .isSigned = true, .isOwned = true};
}

} // namespace nzc::bf::bits
