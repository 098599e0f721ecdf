// Gives each variable, result and region the bits that its integers are likely to have, until none grows any more.
#include "ir/growth.h"

#include <llvm/ADT/DenseMap.h>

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
          walk(function.body);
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
    case Op::Local: return latest.count(expr.immediate) ? latest.lookup(expr.immediate) : here->locals[expr.immediate];
    case Op::Global: return globals[expr.immediate];
    case Op::Load: return regions[expr.immediate];
    default: return ofWordArithmetic;
    }
  }

  Bits ofResult(Op op, const Expr& left, const Expr& right) const {
    Bits a = of(left), b = of(right);
    switch (op) {
    // Only a sum of two like values is longer than either, so a running total settles.
    case Op::Add: return std::max({a, b, std::min(a, b) + 1});
    case Op::Mul: return a + b;
    case Op::Shl: return a + (right.isConstant() ? Bits(std::clamp<int64_t>(right.immediate, 0, tooMany)) : tooMany);
    // An answer is meant to fit a word, but what is still to be divided need not.
    case Op::Div: return a > 2 * ofInput ? tooMany + 1 : a;
    case Op::Mod: return a > 2 * ofInput ? tooMany + 1 : std::min(a, b);
    case Op::Shr: return a;
    case Op::And: return std::min(a, b);
    case Op::Lt: return 1;
    default: return std::max(a, b);
    }
  }

  void visitCall(const Stmt& call) {
    const Function& callee = module.functions[call.immediate];
    if (callee.standsFor)
      return set(call.results[0], ofResult(*callee.standsFor, call.operands[0], call.operands[1]));
    OfFunction& theirs = functions[call.immediate];
    for (auto [parameter, argument] : llvm::zip(theirs.locals, call.operands))
      feed(parameter, of(argument));
    for (auto [local, bits] : llvm::zip(call.results, theirs.results))
      set(local, callee.isCold ? ofInput : bits);
  }

  void walk(const Body& body) {
    for (const Stmt& stmt : body) {
      visit(stmt);
      if (info(stmt.op).kind == OpKind::Structure) {
        endStraightCode();
        walk(stmt.body);
        walk(stmt.otherwise);
      }
    }
    endStraightCode();
  }

  /// Until here, an assignment replaced the one before, as in `x *= y` and then `x %= m`.
  void endStraightCode() {
    for (auto [local, bits] : latest)
      feed(here->locals[local], bits);
    latest.clear();
  }

  void set(Local local, Bits bits) { latest[local] = std::min(bits, tooMany + 1); }

  void visit(const Stmt& stmt) {
    switch (stmt.op) {
    case Op::SetLocal: return set(stmt.results[0], of(stmt.operands[0]));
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
  llvm::SmallDenseMap<Local, Bits> latest;
  Bits most = 0;
  bool grew = false;
};

} // namespace

bool makesLongIntegers(const Module& module) { return Growth(module).isExcessive(); }

} // namespace nzc::ir
