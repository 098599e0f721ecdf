// `a and b` as a value is a branch that sets a flag. Assumes that ranges were inferred. Leaves one tree in place of
// each such branch whose second test can run on either path, so that it needs no flag where it is a condition.
#include "ir/builder.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

/// Whether it can be computed on any path. What is known of its values holds only on its own.
bool isTotal(const Expr& expr) {
  return info(expr.op).kind == OpKind::Leaf ||
         (info(expr.op).kind == OpKind::Total && llvm::all_of(expr.operands, isTotal));
}

} // namespace

void mergeTests(Function& function) {
  rewriteStmts(function.body, [](Stmt& stmt, Body& out) {
    auto setsFlag = [](const Body& body) {
      return body.size() == 1 && body[0].op == Op::SetLocal && body[0].operands[0].range.isFlag() &&
             isTotal(body[0].operands[0]);
    };
    if (stmt.op == Op::If && setsFlag(stmt.body) && setsFlag(stmt.otherwise) &&
        stmt.body[0].results == stmt.otherwise[0].results &&
        (stmt.body[0].operands[0].is(1) || stmt.otherwise[0].operands[0].is(0))) {
      bool isEither = stmt.body[0].operands[0].is(1);
      Stmt merged = std::move(isEither ? stmt.otherwise[0] : stmt.body[0]);
      Expr& second = merged.operands[0];
      forEachNode(second, [](Expr& node) { node.range = node.isConstant() ? node.range : Range(); });
      second = apply(isEither ? Op::Or : Op::And, !!stmt.operands[0], !!second);
      stmt = std::move(merged);
    }
    out.push_back(std::move(stmt));
  });
}

} // namespace nzc::ir
