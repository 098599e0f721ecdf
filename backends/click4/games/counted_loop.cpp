#include "backends/click4/games/counted_loop.h"

#include "ir/builder.h"

namespace nzc::click4 {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

unsigned countAssignments(llvm::ArrayRef<Stmt> body, ir::Local local) {
  unsigned count = 0;
  ir::forEachStmt(body, [&](const Stmt& stmt) { count += llvm::is_contained(stmt.results, local); });
  return count;
}

std::optional<int64_t> constantAfter(llvm::ArrayRef<Stmt> body, ir::Local local) {
  for (const Stmt& stmt : llvm::reverse(body))
    if (countAssignments(stmt, local))
      return stmt.op == Op::SetLocal && stmt.operands[0].isConstant() ? std::optional(stmt.operands[0].immediate)
                                                                      : std::nullopt;
  return {};
}

Expr withRange(Expr expr, ir::Range range) {
  expr.range = range;
  return expr;
}

} // namespace

std::optional<CountedLoop> findCountedLoop(llvm::ArrayRef<Stmt> before, const Stmt& loop) {
  assert(loop.op == Op::Loop);
  constexpr ir::Range small{0, 4095};
  if (loop.body.size() < 2)
    return {};
  const Stmt &test = loop.body.front(), &step = loop.body.back();
  if (test.op != Op::If || test.operands[0].op != Op::Lt || !test.body.empty() || test.otherwise.size() != 1 ||
      test.otherwise[0].op != Op::Break || test.otherwise[0].immediate != loop.immediate || step.op != Op::SetLocal ||
      step.operands[0].op != Op::Add)
    return {};
  ir::Local counter = step.results[0];
  auto isCounterAndConstant = [&](const Expr& expr) {
    return expr.operands[0].isLocal() && expr.operands[0].immediate == counter && expr.operands[1].isConstant() &&
           small.contains(expr.operands[1].immediate);
  };
  std::optional<int64_t> first = constantAfter(before, counter);
  if (!isCounterAndConstant(test.operands[0]) || !isCounterAndConstant(step.operands[0]) || !first ||
      countAssignments(loop.body, counter) > 1)
    return {};
  int64_t limit = test.operands[0].operands[1].immediate, stride = step.operands[0].operands[1].immediate;
  if (*first < 0 || *first >= limit || !stride)
    return {};
  auto rounds = int64_t(llvm::divideCeil(limit - *first, stride));
  int64_t last = *first + rounds * stride;
  Expr value(Op::Local, counter, {0, last});
  for (int64_t shift = 0; last >> shift; shift += 4) {
    bool tells = true;
    for (int64_t earlier = *first + stride; earlier < last; earlier += stride)
      tells &= (earlier >> shift & 15) != (last >> shift & 15);
    if (tells)
      return CountedLoop{
          rounds, llvm::ArrayRef(loop.body).drop_front(),
          !equal(withRange(withRange(value >> shift, {0, last >> shift}) & 15, {0, 15}), last >> shift & 15)};
  }
  return CountedLoop{rounds, llvm::ArrayRef(loop.body).drop_front(), !equal(value, last)};
}

} // namespace nzc::click4
