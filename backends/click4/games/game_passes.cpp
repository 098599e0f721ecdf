#include "backends/click4/games/game_passes.h"

#include "ir/builder.h"

namespace nzc::click4 {
namespace {

using ir::Op;

/// Whether it can be computed on any path. What is known of its values holds only on its own.
bool isTotal(const ir::Expr& expr) {
  return ir::info(expr.op).kind == ir::OpKind::Leaf ||
         (ir::info(expr.op).kind == ir::OpKind::Total && llvm::all_of(expr.operands, isTotal));
}

} // namespace

void foldConstantGlobals(ir::Module& module) {
  std::vector<unsigned> writes(module.globals);
  for (const ir::Function& function : module.functions)
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) { stmt.op == Op::SetGlobal && ++writes[stmt.immediate]; });
  std::map<int64_t, int64_t> constants;
  for (const ir::Stmt& stmt : module.functions[0].body) {
    llvm::ArrayRef<ir::Stmt> alone = stmt;
    if (ir::contains(alone, Op::Call))
      break;
    ir::forEachExpr(alone, [&](const ir::Expr& node) { node.op == Op::Global && ++writes[node.immediate]; });
    if (stmt.op == Op::SetGlobal && writes[stmt.immediate] == 1 && stmt.operands[0].isConstant())
      constants[stmt.immediate] = stmt.operands[0].immediate;
  }
  for (ir::Function& function : module.functions)
    ir::forEachExpr(function.body, [&](ir::Expr& node) {
      if (node.op == Op::Global && constants.contains(node.immediate))
        node = constants[node.immediate];
    });
}

void foldConstantWords(ir::Module& module) {
  std::map<std::pair<int64_t, int64_t>, ir::Range> words; // By region and address.
  std::vector<ir::Range> unknownAddresses(module.regions, ir::Range::none());
  for (const ir::Function& function : module.functions)
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) {
      if (stmt.op != Op::Store)
        return;
      const ir::Expr& address = stmt.operands[0];
      auto widen = [](ir::Range& known, ir::Range more) { known = join(known, more); };
      if (address.isConstant())
        widen(words.try_emplace({stmt.immediate, address.immediate}, ir::Range::none()).first->second,
              stmt.operands[1].range);
      else
        widen(unknownAddresses[stmt.immediate], address.range);
    });
  for (ir::Function& function : module.functions)
    ir::forEachExpr(function.body, [&](ir::Expr& node) {
      if (node.op != Op::Load || node.immediate <= ir::textRegion || !node.operands[0].isConstant())
        return;
      int64_t address = node.operands[0].immediate;
      auto word = words.find({node.immediate, address});
      if (word != words.end() && word->second.isConstant() && !unknownAddresses[node.immediate].contains(address))
        node = word->second.low;
    });
}

void mergeTests(ir::Function& function) {
  ir::rewriteStmts(function.body, [](ir::Stmt& stmt, ir::Body& out) {
    auto setsFlag = [](const ir::Body& body) {
      return body.size() == 1 && body[0].op == Op::SetLocal && body[0].operands[0].range.isFlag() &&
             isTotal(body[0].operands[0]);
    };
    if (stmt.op == Op::If && setsFlag(stmt.body) && setsFlag(stmt.otherwise) &&
        stmt.body[0].results == stmt.otherwise[0].results &&
        (stmt.body[0].operands[0].is(1) || stmt.otherwise[0].operands[0].is(0))) {
      bool isEither = stmt.body[0].operands[0].is(1);
      ir::Stmt merged = std::move(isEither ? stmt.otherwise[0] : stmt.body[0]);
      ir::Expr& second = merged.operands[0];
      ir::forEachNode(second, [](ir::Expr& node) { node.range = node.isConstant() ? node.range : ir::Range(); });
      second = apply(isEither ? Op::Or : Op::And, !!stmt.operands[0], !!second);
      stmt = std::move(merged);
    }
    out.push_back(std::move(stmt));
  });
}

} // namespace nzc::click4
