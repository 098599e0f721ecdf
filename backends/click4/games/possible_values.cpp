#include "backends/click4/games/possible_values.h"

namespace nzc::click4 {
namespace {

using ir::Op;
using Set = PossibleValues::Set;

constexpr size_t mostValues = 128;
/// Where nothing else is known, a range of up to this many values is listed.
constexpr int64_t longestListedRange = 4;

const Set any{.isAny = true}, zero{{0}};

} // namespace

bool Set::include(const Set& other) {
  if (isAny)
    return false;
  size_t sizeBefore = values.size();
  bool wasLoose = std::exchange(isLoose, isLoose || other.isLoose);
  values.insert(other.values.begin(), other.values.end());
  if (other.isAny || values.size() > mostValues)
    *this = any;
  return isAny || values.size() != sizeBefore || isLoose != wasLoose;
}

PossibleValues::PossibleValues(const ir::Module& module)
    : module(module), globals(module.globals, zero), regions(module.regions, zero) {
  llvm::BitVector isStored(module.regions);
  for (const ir::Function& function : module.functions) {
    locals.emplace_back(function.locals);
    results.emplace_back(function.results);
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) {
      if (stmt.op == Op::Store)
        isStored.set(stmt.immediate);
    });
  }
  makesTexts = isStored[ir::textRegion];
  for (ir::Region region = ir::textRegion; region < module.regions; ++region)
    if (region == ir::textRegion || !isStored[region])
      regions[region].include({{module.data.begin(), module.data.end()}, false, true});
  for (bool hasGrown = true; std::exchange(hasGrown, false);)
    for (ir::FunctionId id = 0; id < module.functions.size(); ++id)
      ir::forEachStmt(module.functions[id].body, [&](const ir::Stmt& stmt) { hasGrown |= follow(id, stmt); });
}

bool PossibleValues::follow(ir::FunctionId function, const ir::Stmt& stmt) {
  bool hasGrown = false;
  auto passOperands = [&](std::vector<Set>& targets) {
    for (auto [target, operand] : llvm::zip(targets, stmt.operands))
      hasGrown |= target.include(of(function, operand));
  };
  switch (stmt.op) {
  case Op::SetLocal: return locals[function][stmt.results[0]].include(of(function, stmt.operands[0]));
  case Op::SetGlobal: return globals[stmt.immediate].include(of(function, stmt.operands[0]));
  case Op::Store: return regions[stmt.immediate].include(of(function, stmt.operands[1]));
  case Op::Return: passOperands(results[function]); break;
  case Op::Call: passOperands(locals[stmt.immediate]); break;
  default: break;
  }
  for (size_t index = 0; index < stmt.results.size(); ++index)
    hasGrown |=
        locals[function][stmt.results[index]].include(stmt.op == Op::Call ? results[stmt.immediate][index] : any);
  return hasGrown;
}

Set PossibleValues::of(ir::FunctionId function, const ir::Expr& expr) const {
  Set set = compute(function, expr);
  std::erase_if(set.values, [&](int64_t value) { return !expr.range.contains(value); });
  if (!set.isAny || ir::Wide(expr.range.high) - expr.range.low >= longestListedRange)
    return set;
  Set listed;
  for (int64_t offset = 0; offset <= expr.range.high - expr.range.low; ++offset)
    listed.values.insert(expr.range.low + offset);
  return listed;
}

Set PossibleValues::compute(ir::FunctionId function, const ir::Expr& expr) const {
  switch (expr.op) {
  case Op::Const: return {{expr.immediate}};
  case Op::Local: return locals[function][expr.immediate];
  case Op::Global: return globals[expr.immediate];
  // A store in no one region only clears a word, or moves it within its own.
  case Op::Load:
    if (expr.immediate == ir::textRegion && !makesTexts)
      return charactersAt(of(function, expr.operands[0]), expr.operands[0].range);
    return expr.immediate == ir::anyRegion ? any : regions[expr.immediate];
  default:
    if (!ir::isArithmetic(expr.op))
      return any;
    return combine(expr, of(function, expr.operands.front()), of(function, expr.operands.back()));
  }
}

Set PossibleValues::charactersAt(const Set& addresses, ir::Range range) const {
  Set characters{.isLoose = true};
  range = meet(range, {0, int64_t(module.data.size()) - 1});
  for (int64_t address = range.low; address <= range.high; ++address)
    if (addresses.isAny || addresses.values.contains(address))
      characters.values.insert(module.data[address]);
  return characters;
}

Set PossibleValues::combine(const ir::Expr& expr, const Set& left, const Set& right) const {
  if (left.isAny || right.isAny)
    return any;
  Set outcomes{.isLoose = left.isLoose || right.isLoose};
  for (int64_t a : left.values)
    for (int64_t b : right.values) {
      if (ir::Evaluation outcome = ir::evaluate(expr.op, expr.safety, module.wordBits, a, b); !outcome.error)
        outcomes.values.insert(outcome.value);
      if (outcomes.values.size() > mostValues)
        return any;
    }
  return outcomes;
}

} // namespace nzc::click4
