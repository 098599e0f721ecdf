// Gives each variable, result and region the bits that its integers are likely to have, until none grows any more.
#include "ir/growth.h"

namespace nzc::ir {
namespace {

using Bits = unsigned;
/// Each integer of the input may come from a cold function, which reads the rest of a long one.
constexpr Bits ofInput = 32, ofWordArithmetic = 20, tooMany = 2 * ofInput + 8;

class Growth {
public:
  explicit Growth(const Module& module) : module(module), globals(module.globals), regions(module.regions) {
    for (const Function& function : module.functions)
      functions.push_back({std::vector<Bits>(function.locals), std::vector<Bits>(function.results)});
  }

  bool isExcessive() {
    for (grew = true; std::exchange(grew, false) && most <= tooMany;)
      for (auto [function, own] : llvm::zip(module.functions, functions))
        if (here = &own; !function.isCold)
          forEachStmt(function.body, [&](const Stmt& stmt) { visit(stmt); });
    return most > tooMany;
  }

private:
  struct OfFunction {
    std::vector<Bits> locals, results;
  };

  void feed(Bits& place, Bits bits) {
    grew |= bits > place;
    place = std::max(place, bits);
    most = std::max(most, bits);
  }

  Bits of(const Expr& expr) const {
    switch (expr.op) {
    case Op::Const: return expr.range.width();
    case Op::Local: return here->locals[expr.immediate];
    case Op::Global: return globals[expr.immediate];
    case Op::Load: return regions[expr.immediate];
    default: return ofWordArithmetic;
    }
  }

  Bits ofResult(Op op, const Expr& left, const Expr& right) const {
    Bits a = of(left), b = of(right);
    switch (op) {
    // Only a sum of two like values is longer than either, so a running total settles.
    case Op::Add:
    case Op::Sub: return std::max({a, b, std::min(a, b) + 1});
    case Op::Mul: return a + b;
    case Op::Shl: return a + (right.isConstant() ? Bits(std::clamp<int64_t>(right.immediate, 0, tooMany)) : tooMany);
    case Op::Div:
    case Op::Shr: return a;
    case Op::Mod:
    case Op::And: return std::min(a, b);
    case Op::Lt: return 1;
    default: return std::max(a, b);
    }
  }

  void visitCall(const Stmt& call) {
    const Function& callee = module.functions[call.immediate];
    if (callee.standsFor)
      return feed(here->locals[call.results[0]], ofResult(*callee.standsFor, call.operands[0], call.operands[1]));
    OfFunction& theirs = functions[call.immediate];
    for (auto [parameter, argument] : llvm::zip(theirs.locals, call.operands))
      feed(parameter, of(argument));
    for (auto [local, bits] : llvm::zip(call.results, theirs.results))
      feed(here->locals[local], callee.isCold ? ofInput : bits);
  }

  void visit(const Stmt& stmt) {
    switch (stmt.op) {
    case Op::SetLocal: return feed(here->locals[stmt.results[0]], of(stmt.operands[0]));
    case Op::SetGlobal: return feed(globals[stmt.immediate], of(stmt.operands[0]));
    case Op::Store: return feed(regions[stmt.immediate], of(stmt.operands[1]));
    case Op::Call: return visitCall(stmt);
    case Op::Return:
      for (auto [result, value] : llvm::zip(here->results, stmt.operands))
        feed(result, of(value));
      return;
    default: return;
    }
  }

  const Module& module;
  std::vector<OfFunction> functions;
  std::vector<Bits> globals, regions;
  OfFunction* here = nullptr;
  Bits most = 0;
  bool grew = false;
};

} // namespace

bool makesLongIntegers(const Module& module) { return Growth(module).isExcessive(); }

} // namespace nzc::ir
