#include "ir/skipping.h"

namespace nzc::ir {

bool Skipper::holdsPause(const Stmt& stmt) const {
  auto holds = [&](const Stmt& inner) { return holdsPause(inner); };
  return isPause(stmt) || llvm::any_of(stmt.body, holds) || llvm::any_of(stmt.otherwise, holds);
}

void Skipper::rewrite(Body& body) {
  Body passedOver;
  for (Stmt& stmt : body) {
    if (!holdsPause(stmt)) {
      passedOver.push_back(std::move(stmt));
      continue;
    }
    if (!passedOver.empty())
      code.branch(skipping, {}, withoutReturns(std::exchange(passedOver, {})));
    code.place = stmt.place;
    rewriteHolder(stmt);
  }
  code.emit(withoutReturns(std::move(passedOver)));
}

Body Skipper::withoutReturns(Body body) {
  rewriteStmts(body, [&](Stmt& stmt, Body& out) {
    if (stmt.op == Op::Return)
      append(out, code.capture([&] { finish(std::move(stmt.operands)); }));
    else
      out.push_back(std::move(stmt));
  });
  return body;
}

void Skipper::rewriteHolder(Stmt& stmt) {
  if (isPause(stmt)) {
    ++pauses;
    code.when(!skipping, [&] { suspend(stmt, pauses); });
    return code.when(equal(skipping, pauses), [&] {
      code.set(skipping, 0);
      resume(stmt);
    });
  }
  stmt.body = code.capture([&] { rewrite(stmt.body); });
  if (stmt.op == Op::If) {
    Variable taken = code.let(less(skipping, pauses + 1));
    code.when(!skipping, [&] { code.set(taken, !!std::move(stmt.operands[0])); });
    stmt.operands[0] = taken;
    stmt.otherwise = code.capture([&] { rewrite(stmt.otherwise); });
  }
  code.when(less(skipping, pauses + 1), [&] { code.emit(std::move(stmt)); });
}

} // namespace nzc::ir
