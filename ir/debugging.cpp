#include "ir/debugging.h"

#include "ir/builder.h"

namespace nzc::ir {

void addCallTracking(Module& module) {
  assert(!module.callDepth && "calls are already tracked");
  unsigned depth = *(module.callDepth = module.globals++);
  for (Function& function : llvm::drop_begin(module.functions)) {
    if (!isFromUser(function))
      continue;
    std::vector<std::pair<unsigned, Variable>> saved;
    prepend(module, function, [&](Builder& code) {
      saved.emplace_back(depth, code.let({Op::Global, depth}));
      code.setGlobal(depth, (saved[0].second + 1) & 0x7FFF);
      for (const Mirror& mirror : module.mirrors)
        if (mirror.function == function.name)
          saved.emplace_back(mirror.global, code.let({Op::Global, mirror.global}));
    });
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Builder code(module, function, out, stmt.place);
      if (stmt.op == Op::Return) {
        for (Expr& result : stmt.operands)
          result = code.let(std::move(result));
        code.place = stmt.place = {};
        for (auto [global, value] : saved)
          code.setGlobal(global, value);
      }
      code.emit(std::move(stmt));
    });
  }
}

} // namespace nzc::ir
