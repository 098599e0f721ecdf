#include "ir/stack_code.h"

namespace nzc::ir {
namespace {

class Flattener {
public:
  explicit Flattener(const Function& function) : labels(function.labels) { flatten(function.body); }

  std::vector<Instruction> code;

private:
  void emit(Op op, int64_t immediate, Safety safety = Safety::Proven, llvm::ArrayRef<Expr> operands = {}) {
    code.push_back({op, safety, immediate, place, operands});
  }

  void push(const Expr& expr) {
    forEachNode(expr, [&](const Expr& node) { emit(node.op, node.immediate, node.safety, node.operands); });
  }

  void flatten(const Body& body) {
    for (const Stmt& stmt : body) {
      place = stmt.place;
      if (stmt.op == Op::If)
        flattenIf(stmt);
      else if (stmt.op == Op::Block || stmt.op == Op::Loop)
        flattenLabelled(stmt);
      else if (stmt.op == Op::Break)
        emit(Op::Jump, stmt.immediate);
      else if (stmt.op != Op::Forget)
        flattenSimple(stmt);
    }
  }

  void flattenSimple(const Stmt& stmt) {
    for (const Expr& operand : stmt.operands)
      push(operand);
    if (stmt.op != Op::SetLocal)
      emit(stmt.op, stmt.immediate, Safety::Proven, stmt.operands);
    for (Local result : llvm::reverse(stmt.results))
      emit(Op::SetLocal, result);
  }

  void flattenLabelled(const Stmt& stmt) {
    Label head = labels++;
    if (stmt.op == Op::Loop)
      emit(Op::Label, head);
    flatten(stmt.body);
    if (stmt.op == Op::Loop && fallsThrough(stmt.body))
      emit(Op::Jump, head);
    emit(Op::Label, stmt.immediate);
  }

  void flattenIf(const Stmt& stmt) {
    assert(stmt.op == Op::If && stmt.operands.size() == 1);
    auto isBreak = [](const Body& body) { return body.size() == 1 && body[0].op == Op::Break; };
    const Expr& condition = stmt.operands[0];
    if (isBreak(stmt.otherwise)) {
      push(condition);
      emit(Op::JumpUnless, stmt.otherwise[0].immediate);
      return flatten(stmt.body);
    }
    if (isBreak(stmt.body) || stmt.body.empty()) {
      Label past = stmt.body.empty() ? labels++ : stmt.body[0].immediate;
      push(condition);
      emit(Op::JumpIf, past);
      flatten(stmt.otherwise);
      if (stmt.body.empty())
        emit(Op::Label, past);
      return;
    }
    Label otherwise = labels++, end = labels++;
    push(condition);
    emit(Op::JumpUnless, otherwise);
    flatten(stmt.body);
    bool jumpsOver = !stmt.otherwise.empty() && fallsThrough(stmt.body);
    if (jumpsOver)
      emit(Op::Jump, end);
    emit(Op::Label, otherwise);
    flatten(stmt.otherwise);
    if (jumpsOver)
      emit(Op::Label, end);
  }

  Label labels;
  Place place;
};

} // namespace

std::vector<Instruction> toStackCode(const Function& function) { return Flattener(function).code; }

} // namespace nzc::ir
