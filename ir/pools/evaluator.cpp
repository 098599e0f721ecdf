#include "ir/pools/evaluator.h"

#include "ir/pools/markers.h"

namespace nzc::ir {

PoolCell Evaluator::cellAt(Region region, int64_t address) {
  if (!isItemAddress(address))
    return {region, address, 0};
  return {region, (address - firstItemAddress) / itemsInSlot, address % itemsInSlot};
}

Evaluator::Word Evaluator::load(Region region, int64_t address) {
  if (unreadable[region])
    return {};
  if (module->poolOfRegion.contains(region)) {
    auto found = objects.cells.find(cellAt(region, address));
    return found == objects.cells.end() ? std::nullopt : Word(found->second);
  }
  auto table = module->tables.find(region);
  if (table == module->tables.end())
    return {};
  Word word = size_t(address) < table->second.size() ? table->second[address] : std::nullopt;
  isImpossible = !word;
  return word;
}

Evaluator::Word Evaluator::compute(const Expr& node, int64_t left, int64_t right) {
  switch (node.op) {
  case Op::Const: return node.immediate;
  case Op::Local: return locals[node.immediate];
  case Op::Global: return globals[node.immediate];
  case Op::Load: return load(node.immediate, left);
  default:
    if (!isArithmetic(node.op))
      return {};
    Evaluation result = ir::evaluate(node.op, node.safety, module->wordBits, left, right);
    isImpossible = result.error && !node.canTrapItself();
    error = result.error ? result.error->str() : "";
    return result.error ? std::nullopt : Word(result.value);
  }
}

Evaluator::Word Evaluator::evaluate(const Expr& expr) {
  auto isMade = [&](int64_t word) { return module->hasPools && isItemAddress(word); };
  int64_t operands[2] = {};
  error.clear();
  isImpossible = false;
  for (size_t index = 0; index < expr.operands.size(); ++index) {
    Word operand = evaluate(expr.operands[index]);
    if (!operand || (isMade(*operand) && expr.op != Op::Load))
      return {};
    operands[index] = *operand;
  }
  Word value = compute(expr, operands[0], operands[1]);
  isImpossible |= value && !isMade(*value) && !expr.range.contains(*value);
  return isImpossible ? std::nullopt : value;
}

Evaluator::Outcome Evaluator::failure() const {
  return isImpossible ? Outcome::Impossible : error.empty() ? Outcome::Stuck : Outcome::Trapped;
}

Evaluator::Outcome Evaluator::run(const Stmt& stmt) {
  error.clear();
  isImpossible = false;
  return walk(stmt) == Flow::Next ? Outcome::Done : failure();
}

Evaluator::Flow Evaluator::walk(const Body& body) {
  for (const Stmt& stmt : body)
    if (Flow flow = walk(stmt); flow != Flow::Next)
      return flow;
  return Flow::Next;
}

Evaluator::Flow Evaluator::walk(const Stmt& stmt) {
  if (!stepsLeft)
    return Flow::Stop;
  --stepsLeft;
  if (stmt.op == Op::Block || stmt.op == Op::Loop) {
    Flow flow = walk(stmt.body);
    for (; stmt.op == Op::Loop && flow == Flow::Next; --stepsLeft)
      if (flow = walk(stmt.body); !stepsLeft)
        return Flow::Stop;
    return flow == Flow::Break && target == stmt.immediate ? Flow::Next : flow;
  }
  llvm::SmallVector<int64_t> operands;
  for (const Expr& operand : stmt.operands) {
    Word value = evaluate(operand);
    if (!value)
      return Flow::Stop;
    operands.push_back(*value);
  }
  return perform(stmt, operands);
}

Evaluator::Flow Evaluator::perform(const Stmt& stmt, llvm::ArrayRef<int64_t> operands) {
  switch (stmt.op) {
  case Op::SetLocal: locals[stmt.results[0]] = operands[0]; return Flow::Next;
  case Op::SetGlobal: globals[stmt.immediate] = operands[0]; return Flow::Next;
  case Op::Store: {
    PoolCell cell = cellAt(stmt.immediate, operands[0]);
    if (!module->poolOfRegion.contains(cell.region) || unwritable[cell.region])
      return Flow::Stop;
    objects.cells[cell] = operands[1];
    return Flow::Next;
  }
  case Op::If: return walk(operands[0] ? stmt.body : stmt.otherwise);
  case Op::Break: target = stmt.immediate; return Flow::Break;
  case Op::Return: returned.assign(operands.begin(), operands.end()); return Flow::Return;
  case Op::Trap: error = module->texts[stmt.immediate]; return Flow::Stop;
  case Op::Call: return call(stmt, operands);
  case Op::Device: return useMarker(stmt, operands);
  default: return Flow::Stop;
  }
}

Evaluator::Flow Evaluator::call(const Stmt& stmt, llvm::ArrayRef<int64_t> arguments) {
  constexpr unsigned deepest = 100;
  const Function& callee = module->functions[stmt.immediate];
  if (depth == deepest)
    return Flow::Stop;
  std::vector<Word> outer = std::exchange(locals, {arguments.begin(), arguments.end()});
  locals.resize(callee.locals);
  ++depth;
  Flow flow = walk(callee.body);
  --depth;
  locals = std::move(outer);
  if (flow != Flow::Return)
    return Flow::Stop;
  for (auto [local, value] : llvm::zip(stmt.results, returned))
    locals[local] = value;
  return Flow::Next;
}

Evaluator::Flow Evaluator::useMarker(const Stmt& stmt, llvm::ArrayRef<int64_t> operands) {
  if (marker::is(*module, stmt, marker::make) && !closedPools.contains(operands[0])) {
    locals[stmt.results[0]] = objects.shapes[operands[0]].slots++;
  } else if (marker::is(*module, stmt, marker::room) && operands[1] < itemsInSlot) {
    int64_t& items = objects.shapes[operands[0]].items;
    items = std::max(items, operands[1]);
  } else if (marker::is(*module, stmt, marker::item) && Range{0, itemsInSlot - 1}.contains(operands[2])) {
    locals[stmt.results[0]] = firstItemAddress + operands[1] * itemsInSlot + operands[2];
  } else {
    return Flow::Stop;
  }
  return Flow::Next;
}

} // namespace nzc::ir
