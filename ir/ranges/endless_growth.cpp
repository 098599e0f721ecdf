#include "ir/builder.h"
#include "ir/ranges/range_state.h"
#include "ir/ranges/ranges.h"
#include "ir/ranges/value_flow.h"

namespace nzc::ir {
namespace {

constexpr int64_t valuesIn16Bits = 1 << 16;

/// Calls `visit(function, statement, value)` for each value that may overflow and that is computed from the very thing
/// that it goes into. What merely follows from such a value is bounded once that is.
template <class ModuleType, class Visit> void forEachEndlessValue(ModuleType& module, Visit visit) {
  ValueFlow flow(module);
  for (FunctionId id = 0; id < module.functions.size(); ++id)
    forEachStmt(module.functions[id].body, [&](auto& stmt) {
      for (auto& value : stmt.operands) {
        std::optional<ValueFlow::Node> target = flow.targetOf(id, stmt, value);
        bool mayOverflow = false, feedsItself = false;
        forEachNode(value, [&](const Expr& node) {
          mayOverflow |= node.safety == Safety::Checked &&
                         llvm::is_contained(std::array{Op::Add, Op::Sub, Op::Mul, Op::Shl}, node.op);
        });
        if (!target || !mayOverflow || !isUnbounded(value.range, module.word()))
          continue;
        llvm::BitVector fed = flow.reachedFrom(*target);
        flow.forEachSource(id, value, [&](ValueFlow::Node source) { feedsItself |= fed[source]; });
        if (feedsItself)
          visit(stmt, value);
      }
    });
}

} // namespace

std::vector<Place> findEndlessGrowth(const Module& module) {
  std::vector<Place> places;
  forEachEndlessValue(module, [&](const Stmt& stmt, const Expr&) { places.push_back(stmt.place); });
  llvm::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

void boundEndlessGrowth(Module& module) {
  if (module.wordBits <= 16)
    return;
  std::vector<const Expr*> endless;
  forEachEndlessValue(module, [&](const Stmt&, const Expr& value) { endless.push_back(&value); });
  // Moving a statement leaves its operands where they are.
  auto isEndless = [&](const Expr& value) { return llvm::is_contained(endless, &value); };
  std::vector<std::vector<Expr>> retired; // So that no new operand takes the address of an old one.
  for (Function& function : module.functions)
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Builder code(module, function, out, stmt.place);
      if (llvm::any_of(stmt.operands, isEndless)) {
        std::vector<Expr> operands;
        for (const Expr& value : stmt.operands) {
          Expr held = operands.emplace_back(code.let(value));
          if (isEndless(value))
            code.trapIf(value.range.isNatural() ? less(valuesIn16Bits - 1, held)
                                                : !apply(Op::Within, held, Expr(valuesIn16Bits / 2)),
                        error::overflow);
        }
        retired.push_back(std::exchange(stmt.operands, std::move(operands)));
      }
      out.push_back(std::move(stmt));
    });
}

} // namespace nzc::ir
