#include "backends/bf/bytes/expressions.h"

namespace nzc::bf::bytes {

using ir::Expr;
using ir::Op;
using ir::Safety;

void Expressions::startStatement(llvm::ArrayRef<Expr> operands) {
  busy.assign(busy.size(), false);
  readTwice.clear();
  llvm::SmallVector<ir::Local> read;
  for (const Expr& operand : operands)
    ir::forEachNode(operand, [&](const Expr& node) {
      if (node.isLocal())
        (llvm::is_contained(read, node.immediate) ? readTwice : read).push_back(node.immediate);
    });
}

Lane Expressions::temporary() {
  unsigned index = llvm::find(busy, false) - busy.begin();
  needTemporaries(index + 1);
  busy[index] = true;
  return places.temporary(index);
}

void Expressions::release(Word word) {
  for (unsigned index = 0; index < busy.size(); ++index)
    if (places.temporary(index) == word.lane)
      busy[index] = false;
}

int Expressions::planesFor(ir::Range range) const {
  return range.within(shortValuesOf(bf.wordBits)) ? bf.shortPlanes() : bf.allPlanes();
}

/// How many planes the operation must write, however few are asked for.
int Expressions::planesNeeded(const Expr& expr) const {
  if (expr.op == Op::Shr)
    return planesFor(expr.operands[0].range);
  return expr.op == Op::Mul || expr.op == Op::MulOrMax || expr.op == Op::Root || expr.safety == Safety::Checked
             ? bf.allPlanes()
             : 0;
}

std::optional<Home> Expressions::homeOf(const Expr& expr) const {
  if (expr.op == Op::Global)
    return places.global(expr.immediate);
  if (expr.isLocal() && !places.flag(expr.immediate))
    return places.slot(expr.immediate);
  return {};
}

std::optional<int64_t> Expressions::constantOf(const Expr& expr) const {
  switch (expr.op) {
  case Op::Const: return expr.immediate;
  case Op::HeapEnd: return heapEnd;
  case Op::RootCount: return places.variables().size();
  default: return {};
  }
}

bool Expressions::reads(const Expr& expr, Lane lane) const {
  std::optional<Home> home = homeOf(expr);
  return (home && home->lane == lane) || expr.op == Op::Root ||
         llvm::any_of(expr.operands, [&](const Expr& operand) { return reads(operand, lane); });
}

Word Expressions::evaluate(const Expr& expr, int planes) {
  if (std::optional<Home> home = homeOf(expr))
    return {home->lane, expr.isLocal() && expr.isLastUse && planes <= home->planes &&
                            !llvm::is_contained(readTwice, expr.immediate)};
  if (expr.is(0))
    return {bf.zero};
  Lane lane = temporary();
  evaluateInto(expr, lane, std::max(planes, planesNeeded(expr)));
  return {lane, true};
}

Factor Expressions::evaluateFactor(const Expr& expr) {
  int planes = planesFor(expr.range);
  Word word = evaluate(expr, planes);
  if (expr.range.isNatural() || word.isOwned)
    return {word, planes, !expr.range.isNatural()};
  Lane copy = temporary();
  bf.assign(copy, word, planes);
  return {{copy, true}, planes, true};
}

/// Evaluates both operands, the first in `spare` if that saves a temporary, and has `operate` use them up.
void Expressions::withOperands(const Expr& expr, int planes, std::optional<Lane> spare, OnWords operate) {
  const Expr &left = expr.operands[0], &right = expr.operands[1];
  // One constant that fits a byte needs no lane of its own.
  bool isRightSmall = isConstantIn(right, {1, largestCell}) && !left.isConstant();
  bool isLeftSmall = isConstantIn(left, {1, largestCell}) && !right.isConstant();
  Word a{bf.zero}, b{bf.zero};
  if (spare && !homeOf(left) && !left.isConstant() && !reads(right, *spare)) {
    evaluateInto(left, *spare, planes);
    a = {*spare, true};
  } else if (!isLeftSmall) {
    a = evaluate(left, planes);
  }
  if (!isRightSmall)
    b = evaluate(right, planes);
  int small = int(isRightSmall ? right.immediate : isLeftSmall ? left.immediate : 0);
  bf.addLarge(bf.at(bf.zero), small, bf.at(bf.sixth));
  operate(a, b);
  small > nibbleValues ? bf.clear(bf.at(bf.zero)) : bf.add(bf.at(bf.zero), -small);
  if (a.lane != spare)
    release(a);
  release(b);
}

void Expressions::evaluateSum(const Expr& expr, Lane target, int planes) {
  bool isChecked = expr.safety == Safety::Checked, adds = expr.op == Op::Add;
  const Expr& right = expr.operands[1];
  if (isConstantIn(right, {-largestCell, largestCell})) {
    evaluateInto(expr.operands[0], target, planes);
    if (right.immediate)
      bf.addSmall(target, int(adds ? right.immediate : -right.immediate), planes, isChecked);
    return;
  }
  int needed = bf.unrolls && !isChecked ? std::min(planes, fewestPlanesFor(expr.range)) : planes;
  withOperands(expr, planes, target, [&](Word a, Word b) {
    adds ? bf.addWords(target, a, b, needed, isChecked) : bf.subtractWords(target, a, b, needed, isChecked);
  });
  bf.extend(target, needed, planes);
}

/// The roots are the variables' lanes. The dead values in some of them only keep a little garbage for longer.
void Expressions::evaluateRoot(const Expr& index, Lane target) {
  Word number = evaluate(index, bf.shortPlanes());
  bf.lowBits(number, byteBits);
  release(number);
  Lane root = temporary();
  bf.assignChosen(root, places.variables());
  bf.assign(target, {root, true}, bf.allPlanes());
  release({root});
}

void Expressions::evaluateShift(const Expr& expr, Lane target, int planes) {
  const Expr& amount = expr.operands[1];
  bool isLeft = expr.op == Op::Shl;
  assert((!isLeft || expr.safety != Safety::Checked) && "the plan replaces those");
  if (amount.isConstant()) {
    auto count = unsigned(std::min<int64_t>(amount.immediate, bf.wordBits));
    evaluateInto(expr.operands[0], target, planes);
    return isLeft                   ? bf.shiftLeft(target, count, planes)
           : expr.range.isNatural() ? bf.shiftNaturalRight(target, count, planes)
                                    : bf.shiftRight(target, count, planes);
  }
  Lane lane = reads(amount, target) ? temporary() : target;
  evaluateInto(expr.operands[0], lane, planes);
  Word count = evaluate(amount, bf.shortPlanes());
  bf.lowBits(count, byteBits);
  release(count);
  bf.shiftByResult(lane, isLeft, planes);
  bf.assign(target, {lane, true}, planes);
  if (lane != target)
    release({lane});
}

/// Returns whether the expression keeps only the lowest bits of a value, and so was written.
bool Expressions::evaluateMask(const Expr& expr, Lane target, int planes) {
  const Expr &value = expr.operands[0], &mask = expr.operands[1];
  if (expr.op != Op::And || !isConstantIn(mask, {1, ir::Range().high}) || !llvm::isMask_64(mask.immediate))
    return false;
  unsigned bits = llvm::countTrailingOnes(uint64_t(mask.immediate));
  evaluateInto(value, target, std::min(planes, planesFor({0, mask.immediate})));
  if (int(bits) < planes * byteBits)
    bf.keepLowBits(target, bits, planes);
  return true;
}

/// Leaves the value in `result()` if it is one that is computed in a cell.
bool Expressions::evaluateInCell(const Expr& expr) {
  if (expr.op == Op::Eq || expr.op == Op::Lt || expr.op == Op::Not || expr.op == Op::Within ||
      (expr.isLocal() && places.flag(expr.immediate))) {
    test(expr);
    return true;
  }
  if (expr.op != Op::And || !isConstantIn(expr.operands[1], {1, largestCell}) ||
      !llvm::isMask_64(expr.operands[1].immediate))
    return false;
  Word word = evaluate(expr.operands[0], bf.shortPlanes());
  bf.lowBits(word, llvm::countTrailingOnes(unsigned(expr.operands[1].immediate)));
  release(word);
  return true;
}

void Expressions::evaluateInto(const Expr& expr, Lane target, int planes) {
  if (std::optional<int64_t> constant = constantOf(expr))
    return bf.setConstant(target, *constant, planes);
  if (homeOf(expr) || planesNeeded(expr) > planes) {
    Word word = evaluate(expr, planes);
    bf.assign(target, word, planes);
    return release(word);
  }
  if (evaluateInCell(expr))
    return bf.fromResult(target, planes);
  switch (expr.op) {
  case Op::Add:
  case Op::Sub: return evaluateSum(expr, target, planes);
  case Op::Root: return evaluateRoot(expr.operands[0], target);
  case Op::And:
  case Op::Or:
  case Op::Xor: {
    if (evaluateMask(expr, target, planes))
      return;
    // The word 0 gives these their bias, and so cannot stand for a constant.
    Word a = evaluate(expr.operands[0], planes), b = evaluate(expr.operands[1], planes);
    bf.combineBits(expr.op, target, a, b, planes);
    release(a);
    return release(b);
  }
  case Op::Mul:
  case Op::MulOrMax: {
    Factor a = evaluateFactor(expr.operands[0]), b = evaluateFactor(expr.operands[1]);
    Workshop(bf).multiply(target, a, b, /*notesOverflow=*/expr.op == Op::MulOrMax || expr.safety == Safety::Checked);
    if (expr.op == Op::MulOrMax)
      bf.saturateIfNoted(target);
    else if (expr.safety == Safety::Checked)
      bf.stopIfNoted();
    release(a.word);
    return release(b.word);
  }
  case Op::Shl:
  case Op::Shr: return evaluateShift(expr, target, planes);
  default: llvm_unreachable("the plan leaves no other operation");
  }
}

} // namespace nzc::bf::bytes
