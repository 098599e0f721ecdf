#include "ir/module.h"

namespace nzc::ir {

bool Expr::canTrapItself() const {
  if (safety != Safety::Wrapping)
    return safety == Safety::Checked;
  if (op == Op::Div || op == Op::Mod)
    return operands[1].range.contains(0);
  return (op == Op::Shl || op == Op::Shr) && !operands[1].range.isNatural();
}

bool Expr::canTrap() const { return canTrapItself() || llvm::any_of(operands, std::mem_fn(&Expr::canTrap)); }

bool Expr::sameAs(const Expr& other) const {
  return op == other.op && immediate == other.immediate &&
         (safety == Safety::Wrapping) == (other.safety == Safety::Wrapping) &&
         std::ranges::equal(operands, other.operands, &Expr::sameAs);
}

unsigned Module::internText(llvm::StringRef text) {
  size_t index = llvm::find(texts, text) - texts.begin();
  if (index == texts.size())
    texts.push_back(text.str());
  return index;
}

FunctionId Module::addFunction(std::string name, unsigned parameters, unsigned results) {
  functions.push_back({.name = std::move(name), .parameters = parameters, .results = results, .locals = parameters});
  return functions.size() - 1;
}

const DeviceOperation* Module::findDeviceOperation(llvm::StringRef name) const {
  auto found = llvm::find_if(deviceOperations, [&](const DeviceOperation& known) { return known.name == name; });
  return found == deviceOperations.end() ? nullptr : &*found;
}

const DeviceOperation& Module::operationOf(const Stmt& device) const {
  assert(device.op == Op::Device);
  const DeviceOperation* operation = findDeviceOperation(texts[device.immediate]);
  assert(operation && "the operation was never declared");
  return *operation;
}

bool fallsThrough(const Body& body) {
  if (body.empty())
    return true;
  const Stmt& last = body.back();
  if (last.op == Op::If)
    return fallsThrough(last.body) || fallsThrough(last.otherwise);
  return info(last.op).kind != OpKind::Terminator;
}

size_t countInstructions(const Body& body) {
  size_t count = 0;
  forEachStmt(body, [&](const Stmt& stmt) {
    ++count;
    forEachOperandNode(stmt, [&](const Expr&) { ++count; });
  });
  return count;
}

bool contains(const Expr& expr, Op op) {
  return expr.op == op || llvm::any_of(expr.operands, [op](const Expr& operand) { return contains(operand, op); });
}

size_t countInstructions(const Module& module) {
  size_t count = 0;
  for (const Function& function : module.functions)
    count += countInstructions(function.body);
  return count;
}

Range rangeReturned(const Body& body, unsigned index) {
  Range range = Range::none();
  forEachStmt(body, [&](const Stmt& stmt) {
    if (stmt.op != Op::Return)
      return;
    assert(index < stmt.operands.size());
    range = join(range, stmt.operands[index].range);
  });
  return range;
}

Range rangeOf(const Table& table, Range addresses) {
  Range range = Range::none();
  addresses = meet(addresses, {0, int64_t(table.size()) - 1});
  for (int64_t address = addresses.low; address <= addresses.high; ++address)
    if (table[address])
      range = join(range, Range::exactly(*table[address]));
  return range;
}

bool contains(llvm::ArrayRef<Stmt> body, Op op) {
  return llvm::any_of(body, [op](const Stmt& stmt) {
    return stmt.op == op || contains(stmt.body, op) || contains(stmt.otherwise, op) ||
           (isValue(op) && llvm::any_of(stmt.operands, [op](const Expr& operand) { return contains(operand, op); }));
  });
}

bool contains(const Module& module, Op op) {
  return llvm::any_of(module.functions, [op](const Function& function) { return contains(function.body, op); });
}

void renameLocals(Body& body, llvm::function_ref<Local(Local)> rename) {
  forEachStmt(body, [&](Stmt& stmt) {
    forEachOperandNode(stmt, [&](Expr& node) {
      if (node.isLocal())
        node.immediate = rename(node.immediate);
    });
    for (Local& result : stmt.results)
      result = rename(result);
    if (stmt.op == Op::Forget)
      stmt.immediate = rename(stmt.immediate);
  });
}

} // namespace nzc::ir
