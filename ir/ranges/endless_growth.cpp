#include "ir/builder.h"
#include "ir/ranges/range_state.h"
#include "ir/ranges/ranges.h"
#include "ir/ranges/value_flow.h"

namespace nzc::ir {
namespace {

constexpr int64_t valuesIn16Bits = 1 << 16, valuesIn8Bits = 1 << 8;

/// Calls `visit(statement, value, target)` for each value that may overflow and that is computed from the very thing
/// that it goes into. What merely follows from such a value is bounded once that is.
template <class ModuleType, class Visit>
void forEachEndlessValue(ModuleType& module, const ValueFlow& flow, Visit visit) {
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
          visit(stmt, value, *target);
      }
    });
}

/// The nodes that are such an operand, or a term of one.
llvm::BitVector findCoordinates(const Module& module, const ValueFlow& flow, OperandFilter isCoordinate) {
  llvm::BitVector found(flow.size());
  std::function<void(FunctionId, const Expr&)> noteTerms = [&](FunctionId id, const Expr& value) {
    if (std::optional<ValueFlow::Node> node = flow.readBy(id, value))
      found.set(*node);
    else if (llvm::is_contained(std::array{Op::Add, Op::Sub, Op::Mul, Op::Shl}, value.op))
      for (const Expr& operand : value.operands)
        noteTerms(id, operand);
  };
  for (FunctionId id = 0; isCoordinate && id < module.functions.size(); ++id)
    forEachStmt(module.functions[id].body, [&](const Stmt& stmt) {
      for (size_t index = 0; index < stmt.operands.size(); ++index)
        if (isCoordinate(stmt, index))
          noteTerms(id, stmt.operands[index]);
    });
  return found;
}

/// Whether a value of the range lies beyond that many values around 0, or from 0 on if it is natural. Where a small
/// number is likely to be added to it, it stops a little short, so that the sum needs no digit more.
Expr isBeyond(const Expr& value, Range range, int64_t count) {
  int64_t spare = count == valuesIn8Bits ? 16 : range.isNatural() ? 0 : 256, limit = count / 2 - spare;
  if (range.isNatural())
    return less(count - spare - 1, value);
  if (range.high < limit)
    return less(value, -limit);
  return range.low >= -limit ? less(limit - 1, value) : !apply(Op::Within, value, Expr(limit));
}

} // namespace

std::vector<Place> findEndlessGrowth(const Module& module) {
  std::vector<Place> places;
  forEachEndlessValue(module, ValueFlow(module),
                      [&](const Stmt& stmt, const Expr&, ValueFlow::Node) { places.push_back(stmt.place); });
  llvm::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

void boundEndlessGrowth(Module& module, OperandFilter isCoordinate) {
  ValueFlow flow(module);
  llvm::BitVector coordinates = findCoordinates(module, flow, isCoordinate);
  std::map<const Expr*, int64_t> counts;
  forEachEndlessValue(module, flow, [&](const Stmt&, const Expr& value, ValueFlow::Node target) {
    if (int64_t count = coordinates.anyCommon(flow.copiesOf(target)) ? valuesIn8Bits : valuesIn16Bits;
        count < module.word().high)
      counts[&value] = count;
  });
  // Moving a statement leaves its operands where they are.
  auto isEndless = [&](const Expr& value) { return counts.contains(&value); };
  std::vector<std::vector<Expr>> retired; // So that no new operand takes the address of an old one.
  for (Function& function : module.functions)
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Builder code(module, function, out, stmt.place);
      if (llvm::any_of(stmt.operands, isEndless)) {
        std::vector<Expr> operands;
        for (const Expr& value : stmt.operands) {
          Expr held = operands.emplace_back(code.let(value));
          if (isEndless(value))
            code.trapIf(isBeyond(held, value.range, counts[&value]), error::overflow);
        }
        retired.push_back(std::exchange(stmt.operands, std::move(operands)));
      }
      out.push_back(std::move(stmt));
    });
}

} // namespace nzc::ir
