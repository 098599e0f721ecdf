#include "ir/pools/evaluator.h"

#include "ir/pools/markers.h"

namespace nzc::ir {

PoolCell Evaluator::cellAt(Region region, int64_t address) {
  if (!isItemAddress(address))
    return {region, address, 0};
  return {region, (address - firstItemAddress) / itemsInSlot, address % itemsInSlot};
}

bool Evaluator::wasSeen(PoolCell cell) {
  return cell.slot < objects.pools[module->poolOfRegion.at(cell.region)].firstUnseen;
}

Evaluator::Word Evaluator::load(Region region, int64_t address) {
  if (module->poolOfRegion.contains(region)) {
    auto found = objects.cells.find(cellAt(region, address));
    bool isKnown = found != objects.cells.end() && !(changingRegions[region] && wasSeen(found->first));
    return isKnown ? Word(found->second) : std::nullopt;
  }
  if (changingRegions[region])
    return {};
  if (auto table = module->tables.find(region); table != module->tables.end())
    return size_t(address) < table->second.size() ? table->second[address] : std::nullopt;
  bool isText = region == textRegion && size_t(address) < module->data.size() && !module->isUnset(address);
  return isText ? Word(module->data[address]) : std::nullopt;
}

Evaluator::Word Evaluator::evaluate(const Expr& expr) {
  int64_t operands[2] = {};
  for (size_t index = 0; index < expr.operands.size(); ++index) {
    Word operand = evaluate(expr.operands[index]);
    if (!operand || (module->hasPools && isItemAddress(*operand) && expr.op != Op::Load))
      return {};
    operands[index] = *operand;
  }
  switch (expr.op) {
  case Op::Const: return expr.immediate;
  case Op::Local: return locals[expr.immediate];
  case Op::Global: return globals[expr.immediate];
  case Op::Load: return load(expr.immediate, operands[0]);
  default:
    if (!isArithmetic(expr.op))
      return {};
    Evaluation result = ir::evaluate(expr.op, expr.safety, module->wordBits, operands[0], operands[1]);
    error = result.error ? result.error->str() : "";
    return result.error ? std::nullopt : Word(result.value);
  }
}

Evaluator::Outcome Evaluator::run(const Stmt& stmt) {
  error.clear();
  return walk(stmt) == Flow::Next ? Outcome::Done : error.empty() ? Outcome::Stuck : Outcome::Trapped;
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
    if (!module->poolOfRegion.contains(cell.region) || wasSeen(cell))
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
  if (marker::is(*module, stmt, marker::make)) {
    StaticObjects::Pool& pool = objects.pools[operands[0]];
    pool.slots = lonePools.contains(operands[0]) ? 1 : pool.slots + 1;
    locals[stmt.results[0]] = pool.slots - 1;
  } else if (marker::is(*module, stmt, marker::room) && operands[1] <= module->addresses().high) {
    int64_t& longest = objects.pools[operands[0]].longest;
    longest = std::max(longest, operands[1]);
  } else if (marker::is(*module, stmt, marker::item) && Range{0, itemsInSlot - 1}.contains(operands[2])) {
    locals[stmt.results[0]] = firstItemAddress + operands[1] * itemsInSlot + operands[2];
  } else {
    return Flow::Stop;
  }
  return Flow::Next;
}

} // namespace nzc::ir
