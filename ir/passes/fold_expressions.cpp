// Assumes that ranges were inferred. Leaves constants on the right of commutative operations.
#include "ir/builder.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

bool isCommutative(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Eq;
}

Expr flag(Expr test) {
  test.range = {0, 1};
  return test;
}

class Folder {
public:
  explicit Folder(const Module& module) : bits(module.wordBits), word(module.word()) {}

  void fold(Expr& node) const {
    while (std::optional<Expr> simpler = simplify(node)) {
      simpler->range = meet(simpler->range, node.range);
      node = std::move(*simpler);
    }
  }

private:
  std::optional<Expr> simplify(Expr& node) const {
    if (!node.isConstant() && node.range.isConstant() && !node.canTrap())
      return Expr(node.range.low);
    if (!isArithmetic(node.op))
      return {};
    Expr& left = node.operands[0];
    if (llvm::all_of(node.operands, std::mem_fn(&Expr::isConstant)))
      if (Evaluation result = evaluate(node.op, node.safety, bits, left.immediate, node.operands.back().immediate);
          !result.error)
        return Expr(result.value);
    if (node.op == Op::Not) {
      if (left.op == Op::Not && left.operands[0].range.isFlag())
        return std::move(left.operands[0]);
      return {};
    }
    Expr& right = node.operands[1];
    if (node.op == Op::MulOrMax && !evaluate(Op::Mul, Safety::Checked, bits, left.range, right.range).canFail)
      return std::move(left) * std::move(right);
    if (left.isConstant() && !right.isConstant() && isCommutative(node.op))
      std::swap(left, right);
    if (node.op == Op::Index && node.safety != Safety::Checked && left.range.isNatural() && !right.canTrap())
      return std::move(left);
    if (left.sameAs(right) && !left.canTrap() && (node.op == Op::Eq || node.op == Op::Lt || node.op == Op::Sub))
      return Expr(node.op == Op::Eq);
    if (node.op == Op::Lt && left.is(0) && right.range.isNatural())
      return flag(!flag(!std::move(right)));
    if (right.isConstant() && !left.isConstant())
      return withConstant(node.op, node.safety, left, right.immediate);
    return {};
  }

  std::optional<Expr> withConstant(Op op, Safety safety, Expr& left, int64_t right) const {
    bool isPowerOfTwo = right > 0 && llvm::isPowerOf2_64(right);
    int64_t exponent = isPowerOfTwo ? llvm::Log2_64(right) : 0;
    switch (op) {
    case Op::Sub: return right == word.low ? std::optional<Expr>() : apply(Op::Add, std::move(left), -right, safety);
    case Op::Add:
      if (left.op == Op::Add && left.operands[1].isConstant() && canReassociate(left, safety, right))
        return apply(Op::Add, std::move(left.operands[0]), left.operands[1].immediate + right,
                     safety == Safety::Proven ? left.safety : safety);
      [[fallthrough]];
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::Shr:
      if (right == 0)
        return std::move(left);
      if (op == Op::Xor && right == -1)
        return ~std::move(left);
      return {};
    case Op::Mul: return isPowerOfTwo ? apply(Op::Shl, std::move(left), exponent, safety) : std::optional<Expr>();
    case Op::Div: return isPowerOfTwo ? std::move(left) >> exponent : std::optional<Expr>();
    case Op::Mod:
      if (right > 0 && left.range.within({0, right - 1}))
        return std::move(left);
      return isPowerOfTwo ? std::move(left) & (right - 1) : std::optional<Expr>();
    case Op::And:
      if (right == -1 || (llvm::isMask_64(right) && left.range.within({0, right})))
        return std::move(left);
      return {};
    case Op::Eq:
      if (right == 1 && left.range.isFlag())
        return std::move(left);
      return right == 0 ? !std::move(left) : std::optional<Expr>();
    case Op::Lt: return right == 1 && left.range.isNatural() ? !std::move(left) : std::optional<Expr>();
    default: return {};
    }
  }

  /// Whether `(x + a) + b` fails exactly when `x + (a + b)` does.
  bool canReassociate(const Expr& inner, Safety outer, int64_t b) const {
    int64_t a = inner.operands[1].immediate, sum = 0;
    if (llvm::AddOverflow(a, b, sum) || !word.contains(sum))
      return false;
    return inner.safety == Safety::Proven ||
           (inner.safety == outer && (outer == Safety::Wrapping || (a < 0) == (b < 0)));
  }

  unsigned bits;
  Range word;
};

} // namespace

void foldExpressions(Module& module) {
  Folder folder(module);
  for (Function& function : module.functions)
    forEachStmt(function.body, [&](Stmt& stmt) {
      forEachOperandNode(stmt, [&](Expr& node) { folder.fold(node); });
      if (stmt.op == Op::WriteInt && stmt.operands[0].isConstant())
        stmt = {Op::WriteText, module.internText(std::to_string(stmt.operands[0].immediate)), {}, {}, stmt.place};
      if (stmt.op == Op::If && !stmt.operands[0].range.contains(0) && !stmt.operands[0].canTrap())
        stmt.operands[0] = 1;
    });
}

} // namespace nzc::ir
