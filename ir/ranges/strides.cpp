#include "ir/ranges/strides.h"

#include <numeric>

namespace nzc::ir {
namespace {

/// Empty as long as no value is known to come.
using Known = std::optional<Stride>;

Wide modulo(Wide value, int64_t step) { return value - floorDivide(value, step) * step; }

/// Large steps are of no use, and their arithmetic could overflow.
Stride strideOf(int64_t step, int64_t residue) {
  constexpr Range modest{-(1 << 14), 1 << 14};
  if (!modest.contains(step) || (!step && !modest.contains(residue)))
    return {};
  return {std::abs(step), step ? int64_t(modulo(residue, std::abs(step))) : residue};
}

Known combine(const Expr& node, Stride a, Stride b) {
  if (node.safety == Safety::Wrapping)
    return Stride();
  if (node.op == Op::Shl && !b.step && Range{0, 12}.contains(b.residue))
    return strideOf(a.step << b.residue, a.residue * (1 << b.residue));
  switch (node.op) {
  case Op::Add: return strideOf(std::gcd(a.step, b.step), a.residue + b.residue);
  case Op::Sub: return strideOf(std::gcd(a.step, b.step), a.residue - b.residue);
  case Op::Mul:
    return strideOf(std::gcd(a.step * b.step, std::gcd(a.step * b.residue, b.step * a.residue)), a.residue * b.residue);
  case Op::And: return !b.step && b.residue ? strideOf(b.residue & -b.residue, 0) : Stride();
  default: return Stride();
  }
}

class StrideAnalysis {
public:
  StrideAnalysis(const Module& module, const ValueFlow& flow) : flow(flow), known(flow.size()) {
    for (unsigned global = 0; global < module.globals; ++global)
      feed(ValueFlow::ofGlobal(global), strideOf(0, 0));
    for (const auto& [region, table] : module.tables)
      for (std::optional<int64_t> word : table)
        feed(flow.ofRegion(region), word ? Known(strideOf(0, *word)) : std::nullopt);
    for (hasGrown = true; std::exchange(hasGrown, false);)
      for (FunctionId id = 0; id < module.functions.size(); ++id)
        forEachStmt(module.functions[id].body, [&](const Stmt& stmt) { follow(id, stmt); });
  }

  Known of(FunctionId function, const Expr& expr) const {
    if (std::optional<ValueFlow::Node> node = flow.readBy(function, expr))
      return known[*node];
    if (expr.operands.size() != 2)
      return expr.isConstant() ? strideOf(0, expr.immediate) : Stride();
    Known left = of(function, expr.operands[0]), right = of(function, expr.operands[1]);
    return left && right ? combine(expr, *left, *right) : std::nullopt;
  }

private:
  void follow(FunctionId function, const Stmt& stmt) {
    for (const Expr& operand : stmt.operands)
      if (std::optional<ValueFlow::Node> target = flow.targetOf(function, stmt, operand))
        feed(*target, of(function, operand));
    for (size_t index = 0; index < stmt.results.size() && stmt.op != Op::SetLocal; ++index)
      feed(flow.ofLocal(function, stmt.results[index]),
           stmt.op == Op::Call ? known[flow.ofResult(stmt.immediate, index)] : Stride());
  }

  void feed(ValueFlow::Node node, Known value) {
    if (const Known& old = known[node]; value && old)
      value = strideOf(std::gcd(std::gcd(old->step, value->step), old->residue - value->residue), old->residue);
    if (value)
      hasGrown |= std::exchange(known[node], value) != value;
  }

  const ValueFlow& flow;
  std::vector<Known> known;
  bool hasGrown = false;
};

} // namespace

Range Stride::tighten(Range range) const {
  if (step < 2 || range.isEmpty())
    return range;
  Wide low = range.low + modulo(Wide(residue) - range.low, step),
       high = range.high - modulo(Wide(range.high) - residue, step);
  return low <= high ? Range{int64_t(low), int64_t(high)} : range;
}

llvm::DenseMap<const Expr*, Stride> findStrides(const Module& module, const ValueFlow& flow) {
  StrideAnalysis analysis(module, flow);
  llvm::DenseMap<const Expr*, Stride> strides;
  for (FunctionId id = 0; id < module.functions.size(); ++id)
    forEachExpr(module.functions[id].body, [&](const Expr& node) {
      if (Known stride = flow.readBy(id, node) ? analysis.of(id, node) : std::nullopt; stride && stride->step > 1)
        strides[&node] = *stride;
    });
  return strides;
}

} // namespace nzc::ir
