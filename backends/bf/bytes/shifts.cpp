// The machine shifts by counts that fit a cell, and loses what goes out on the left. Other shifts are made of those.
#include "backends/bf/bytes/plan.h"
#include "ir/builder.h"

namespace nzc::bf::bytes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Safety;

const ir::Variable value{0}, count{1};

class ShiftExpander {
public:
  explicit ShiftExpander(ir::Module& module) : module(module) {}

  /// Returns whether there were any.
  bool run() {
    bool hasChanged = false;
    for (size_t id = 0, functions = module.functions.size(); id < functions; ++id)
      ir::hoistNodes(
          module, module.functions[id], [&](const Expr& node) { return isExpanded(node); },
          [&](ir::Builder& code, Expr node) {
            hasChanged = true;
            return expand(code, std::move(node));
          });
    return hasChanged;
  }

private:
  bool isExpanded(const Expr& node) const {
    if (node.op != Op::Shl && node.op != Op::Shr)
      return false;
    // Shorter checked shifts become additions.
    return !node.operands[1].isConstant() || (node.op == Op::Shl && node.safety == Safety::Checked &&
                                              isConstantIn(node.operands[1], {3, module.wordBits - 2}));
  }

  Expr expand(ir::Builder& code, Expr node) {
    Expr left = code.share(std::move(node.operands[0])), right = code.share(std::move(node.operands[1]));
    if (node.safety != Safety::Proven)
      code.trapIf(less(right, 0), ir::error::value);
    bool isChecked = node.op == Op::Shl && node.safety == Safety::Checked;
    if (isChecked && right.isConstant()) {
      code.trapIf(less(left, module.word().low >> right.immediate), ir::error::overflow);
      code.trapIf(less(module.word().high >> right.immediate, left), ir::error::overflow);
      return std::move(left) << std::move(right);
    }
    if (isChecked && left.isConstant() && left.immediate > 0) {
      code.trapIf(less(module.wordBits - 2 - llvm::Log2_64(left.immediate), right), ir::error::overflow);
      isChecked = false;
    }
    ir::Variable shifted = code.call(routineFor(node.op), {left, right})[0];
    if (isChecked)
      code.trapIf(!equal(code.call(routineFor(Op::Shr), {shifted, right})[0], left), ir::error::overflow);
    return shifted;
  }

  /// Takes a count that is not negative. One copy serves all the shifts by a variable.
  ir::FunctionId routineFor(Op op) {
    std::optional<ir::FunctionId>& made = op == Op::Shl ? shiftLeft : shiftRight;
    if (made)
      return *made;
    made = module.addFunction(ir::info(op).mnemonic.str(), 2, 1);
    module.functions[*made].isLarge = true;
    ir::Builder code(module, module.functions[*made]);
    ir::Variable left = code.let(module.wordBits);
    code.when(less(count, module.wordBits), [&] { code.set(left, {Op::Local, count.id, {0, module.wordBits}}); });
    code.returnValues({apply(op, value, left, op == Op::Shl ? Safety::Wrapping : Safety::Proven)});
    return *made;
  }

  ir::Module& module;
  std::optional<ir::FunctionId> shiftLeft, shiftRight;
};

} // namespace

void expandShifts(ir::Module& module, ir::Goal goal) {
  if (ShiftExpander(module).run())
    ir::optimizeExpansions(module, goal);
}

} // namespace nzc::bf::bytes
