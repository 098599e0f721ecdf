#include "backends/click4/games/cold_code.h"
#include "backends/click4/games/device.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace nzc::click4 {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

constexpr ir::Range narrow{0, 0xFFFF};

bool areNarrow(llvm::ArrayRef<Expr> operands) {
  return llvm::all_of(operands, [](const Expr& operand) { return operand.range.within(narrow); });
}

/// One helper serves all the uses of an operation, or of a shift by one amount.
class Helpers {
public:
  explicit Helpers(ir::Module& module) : module(module) {}

  void callFrom(ir::Function& function) {
    ir::hoistNodes(
        module, function,
        [](const Expr& node) {
          return (node.op == Op::Mul || node.op == Op::Shl || node.op == Op::Shr) && areNarrow(node.operands) &&
                 areNarrow(node) && !node.canTrapItself();
        },
        [&](ir::Builder& code, Expr node) { return callArithmetic(code, std::move(node)); });
    ir::rewriteStmts(function.body, [&](Stmt& stmt, ir::Body& out) {
      Op op = stmt.op;
      if (deviceOpOf(module, stmt) == DeviceOp::Assembly) {
        stmt = {.op = Op::Call, .immediate = assemblyHelper(stmt), .place = stmt.place};
      } else if (op == Op::Device || op == Op::Trap || (op == Op::DivMod && areNarrow(stmt.operands))) {
        stmt.immediate = op == Op::Trap ? trapHelper(stmt) : statementHelper(stmt);
        stmt.op = Op::Call;
      }
      out.push_back(std::move(stmt));
      if (op == Op::Trap)
        out.push_back({Op::Exit});
    });
  }

private:
  ir::FunctionId helper(Op op, int64_t variant, size_t parameters, size_t results,
                        llvm::function_ref<void(ir::Builder&)> build) {
    auto [entry, isNew] = made.try_emplace({op, variant}, module.functions.size());
    if (isNew) {
      ir::Function& function = module.functions[module.addFunction("helpers for tokens", parameters, results)];
      function.isNative = function.isLarge = true;
      ir::Builder code(module, function);
      build(code);
    }
    return entry->second;
  }

  Expr callArithmetic(ir::Builder& code, Expr node) {
    int64_t amount = node.op == Op::Mul ? 0 : node.operands[1].immediate;
    ir::FunctionId callee = helper(node.op, amount, 2, 1, [&](ir::Builder& inner) {
      Expr value =
          apply(node.op, {Op::Local, 0, narrow}, node.op == Op::Mul ? Expr(Op::Local, 1, narrow) : Expr(amount));
      value.range = narrow;
      inner.returnValues({std::move(value)});
    });
    return {Op::Local, code.call(callee, std::move(node.operands))[0].id, node.range};
  }

  /// It keeps its text, and its place for the errors in it.
  ir::FunctionId assemblyHelper(const Stmt& stmt) {
    return helper(Op::Device, ~stmt.operands[0].immediate, 0, 0, [&](ir::Builder& code) {
      code.place = stmt.place;
      code.emit(stmt);
      code.returnValues({});
    });
  }

  /// One serves all errors, so its message names each that it may be.
  ir::FunctionId trapHelper(const Stmt& stmt) {
    ir::FunctionId id = statementHelper(stmt);
    errors.insert(module.texts[stmt.immediate]);
    module.functions[id].body.back().immediate = module.internText(llvm::join(errors, " or "));
    return id;
  }

  ir::FunctionId statementHelper(const Stmt& stmt) {
    constexpr ir::Range nibble{0, 15};
    bool isDivision = stmt.op == Op::DivMod;
    return helper(
        stmt.op, stmt.op == Op::Device ? stmt.immediate : 0, stmt.operands.size(), stmt.results.size(),
        [&](ir::Builder& code) {
          std::vector<Expr> operands, results;
          for (int64_t index = 0; size_t(index) < stmt.operands.size(); ++index)
            operands.emplace_back(Op::Local, index, isDivision ? ir::Range{index, narrow.high} : module.word());
          for (ir::Variable result : code.perform(stmt.op, stmt.immediate, std::move(operands), stmt.results.size()))
            results.emplace_back(Op::Local, result.id, isDivision ? narrow : nibble);
          if (stmt.op != Op::Trap)
            code.returnValues(std::move(results));
        });
  }

  ir::Module& module;
  std::map<std::pair<Op, int64_t>, ir::FunctionId> made;
  std::set<std::string> errors;
};

} // namespace

void callNativeHelpers(ir::Module& module) {
  Helpers helpers(module);
  for (size_t id = 0, count = module.functions.size(); id < count; ++id)
    if (!module.functions[id].isNative)
      helpers.callFrom(module.functions[id]);
}

} // namespace nzc::click4
