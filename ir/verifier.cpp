#include "ir/verifier.h"

#include "ir/errors.h"
#include "ir/long_integers.h"

namespace nzc::ir {
namespace {

class Verifier {
public:
  Verifier(const Module& module, const Function& function) : module(module), function(function) {
    check(function.body);
    Op last = function.body.empty() ? Op::Const : function.body.back().op;
    require(!fallsThrough(function.body) || last == Op::Loop || last == Op::Block, Op::Return, "is missing at the end");
    if (std::optional<Op> op = function.standsFor)
      require(hasLongForm(*op) && function.parameters == 2 && function.results == 1 && module.wordBits == 64, *op,
              "is not what this function can stand for");
  }

  std::string problem;

private:
  bool require(bool condition, Op op, llvm::StringRef complaint) {
    if (!condition && problem.empty())
      problem = ("in " + function.name + ": `" + info(op).mnemonic + "` " + complaint).str();
    return condition;
  }

  bool checkImmediate(Op op, int64_t immediate) {
    auto below = [&](size_t limit) { return require(size_t(immediate) < limit, op, "names nothing"); };
    switch (op) {
    case Op::Const: return require(module.word().contains(immediate), op, "does not fit a word");
    case Op::Local:
    case Op::Forget: return below(function.locals);
    case Op::Global:
    case Op::SetGlobal: return below(module.globals);
    case Op::Load:
    case Op::Store: return below(module.regions);
    case Op::Call: return below(module.functions.size());
    case Op::Exit: return below(256);
    case Op::Break: return require(llvm::is_contained(enclosing, immediate), op, "is outside its block");
    case Op::Block:
    case Op::Loop:
      return below(function.labels) && require(!std::exchange(seen[immediate], true), op, "reuses a label");
    default: return info(op).immediate != Immediate::Text || below(module.texts.size());
    }
  }

  void checkEffect(Op op, size_t operands, size_t results, int pops, int pushes) {
    require(pops < 0 || operands == size_t(pops), op, "has the wrong number of operands");
    require(pushes < 0 || results == size_t(pushes), op, "has the wrong number of results");
  }

  void checkDevice(const Stmt& stmt) {
    const DeviceOperation* operation = module.findDeviceOperation(module.texts[stmt.immediate]);
    if (!require(operation, stmt.op, "is not declared"))
      return;
    checkEffect(stmt.op, stmt.operands.size(), stmt.results.size(), int(operation->operands.size()),
                int(operation->results));
    for (auto [kind, operand] : llvm::zip(operation->operands, stmt.operands))
      if (kind == DeviceOperand::Text)
        require(operand.isConstant() && size_t(operand.immediate) < module.texts.size(), stmt.op,
                "needs the number of a text");
  }

  void check(const Body& body) {
    for (const Stmt& stmt : body) {
      forEachOperandNode(stmt, [&](const Expr& node) {
        require(isValue(node.op), node.op, "is not a value");
        checkImmediate(node.op, node.immediate);
        checkEffect(node.op, node.operands.size(), 1, info(node.op).pops, 1);
      });
      require(!isValue(stmt.op) && stmt.op != Op::Yield, stmt.op, "is not a statement");
      if (!checkImmediate(stmt.op, stmt.immediate))
        return;
      const Function* callee = stmt.op == Op::Call ? &module.functions[stmt.immediate] : nullptr;
      int pops = callee ? int(callee->parameters) : stmt.op == Op::Return ? int(function.results) : info(stmt.op).pops;
      int pushes = callee ? int(callee->results) : stmt.op == Op::SetLocal ? 1 : info(stmt.op).pushes;
      checkEffect(stmt.op, stmt.operands.size(), stmt.results.size(), pops, pushes);
      if (stmt.op == Op::Device)
        checkDevice(stmt);
      if (stmt.isAllocation)
        require(callee && pops == 2 && pushes == 1, stmt.op, "cannot be an allocation");
      for (Local result : stmt.results)
        checkImmediate(Op::Local, result);
      enclosing.push_back(stmt.op == Op::If ? -1 : stmt.immediate);
      check(stmt.body);
      check(stmt.otherwise);
      enclosing.pop_back();
    }
  }

  const Module& module;
  const Function& function;
  std::vector<int64_t> enclosing;
  std::vector<char> seen = std::vector<char>(function.labels);
};

} // namespace

llvm::Error verify(const Module& module) {
  if (!llvm::is_contained(std::array{16U, 32U, 64U}, module.wordBits))
    return failure("a word has 16, 32 or 64 bits");
  if (module.functions.empty() || module.functions[0].parameters || module.functions[0].results)
    return failure("the first function is the entry, with no parameters or results");
  if (module.allocator && *module.allocator >= module.functions.size())
    return failure("the allocator names nothing");
  for (const Function& function : module.functions)
    if (std::string problem = Verifier(module, function).problem; !problem.empty())
      return failure(problem);
  return llvm::Error::success();
}

} // namespace nzc::ir
