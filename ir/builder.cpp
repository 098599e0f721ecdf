#include "ir/builder.h"

namespace nzc::ir {

Expr apply(Op op, Expr operand, int64_t immediate) {
  assert(isValue(op) && info(op).pops == 1);
  Expr node(op, immediate);
  node.operands.push_back(std::move(operand));
  return node;
}

Expr apply(Op op, Expr left, Expr right, Safety safety) {
  assert(isValue(op) && info(op).pops == 2);
  Expr node(op, 0);
  node.safety = isFallible(op) ? safety : Safety::Proven;
  node.operands.reserve(2);
  node.operands.push_back(std::move(left));
  node.operands.push_back(std::move(right));
  return node;
}

Variable Builder::let(Expr value) {
  Variable variable = fresh();
  set(variable, std::move(value));
  return variable;
}

Expr Builder::share(Expr value) {
  if (value.isConstant() || value.isLocal())
    return value;
  Range range = value.range;
  return {Op::Local, let(std::move(value)).id, range};
}

void Builder::set(Variable variable, Expr value) {
  Stmt stmt{.op = Op::SetLocal, .results = {variable.id}};
  stmt.operands.push_back(std::move(value));
  emit(std::move(stmt));
}

void Builder::store(Expr address, Expr value, Region region) {
  perform(Op::Store, region, {std::move(address), std::move(value)});
}

llvm::SmallVector<Variable, 4> Builder::perform(Op op, int64_t immediate, std::vector<Expr> operands,
                                                unsigned results) {
  assert(!isValue(op) && (info(op).pops < 0 || operands.size() == size_t(info(op).pops)));
  Stmt stmt{op, immediate, std::move(operands)};
  llvm::SmallVector<Variable, 4> variables;
  for (unsigned count = info(op).pushes < 0 ? results : info(op).pushes; count; --count) {
    variables.push_back(fresh());
    stmt.results.push_back(variables.back().id);
  }
  emit(std::move(stmt));
  return variables;
}

llvm::SmallVector<Variable, 4> Builder::call(FunctionId callee, std::vector<Expr> arguments) {
  assert(callee < module.functions.size());
  return perform(Op::Call, callee, std::move(arguments), module.functions[callee].results);
}

llvm::SmallVector<Variable, 4> Builder::useDevice(llvm::StringRef operation, std::vector<Expr> operands) {
  const DeviceOperation* declared = module.findDeviceOperation(operation);
  assert(declared && operands.size() == declared->operands.size());
  return perform(Op::Device, module.internText(operation), std::move(operands), declared->results);
}

void Builder::emit(Stmt stmt) {
  if (!stmt.place.line)
    stmt.place = place;
  body->push_back(std::move(stmt));
}

Body Builder::capture(Code code) {
  Body captured;
  Body* outer = std::exchange(body, &captured);
  if (code)
    code();
  body = outer;
  return captured;
}

void Builder::when(Expr condition, Code then, Code otherwise) {
  Body thenBody = capture(then);
  branch(std::move(condition), std::move(thenBody), capture(otherwise));
}

void Builder::branch(Expr condition, Body then, Body otherwise) {
  Stmt stmt{.op = Op::If, .body = std::move(then), .otherwise = std::move(otherwise)};
  stmt.operands.push_back(std::move(condition));
  emit(std::move(stmt));
}

void Builder::structure(Op op, LabelledCode code) {
  Label label = freshLabel();
  emit(Stmt{.op = op, .immediate = label, .place = place, .body = capture([&] { code(label); })});
}

void Builder::block(LabelledCode code) { structure(Op::Block, code); }
void Builder::loop(LabelledCode code) { structure(Op::Loop, code); }

void Builder::loopWhile(Expr condition, Code code) {
  loop([&](Label done) {
    leaveIf(!std::move(condition), done);
    code();
  });
}

void Builder::leaveIf(Expr condition, Label label) {
  when(std::move(condition), [&] { leave(label); });
}

void Builder::trapIf(Expr condition, llvm::StringRef message) {
  when(std::move(condition), [&] { trap(message); });
}

void hoistNodes(Module& module, Function& function, llvm::function_ref<bool(const Expr&)> wanted,
                llvm::function_ref<Expr(Builder&, Expr)> replace) {
  rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
    Builder builder(module, function, out, stmt.place);
    llvm::SmallVector<Expr*> stack; // What the machine would hold at this point.
    forEachOperandNode(stmt, [&](Expr& node) {
      stack.pop_back_n(node.operands.size());
      if (wanted(node)) {
        for (Expr* earlier : stack)
          if (earlier->canTrap())
            *earlier = builder.share(std::move(*earlier));
        Range range = node.range;
        node = replace(builder, std::move(node));
        node.range = meet(node.range, range);
      }
      stack.push_back(&node);
    });
    out.push_back(std::move(stmt));
  });
}

void prepend(Module& module, Function& function, llvm::function_ref<void(Builder&)> write) {
  Body rest = std::exchange(function.body, {});
  Builder code(module, function);
  write(code);
  code.emit(std::move(rest));
}

Stmt returnsAsBreaks(Body body, Label label, llvm::ArrayRef<Local> results) {
  rewriteStmts(body, [&](Stmt& stmt, Body& out) {
    if (stmt.op != Op::Return)
      return out.push_back(std::move(stmt));
    assert(stmt.operands.size() == results.size());
    for (auto [result, value] : llvm::zip(results, stmt.operands))
      out.push_back({Op::SetLocal, 0, {std::move(value)}, {result}, stmt.place});
    out.push_back({.op = Op::Break, .immediate = label, .place = stmt.place});
  });
  return {.op = Op::Block, .immediate = label, .body = std::move(body)};
}

} // namespace nzc::ir
