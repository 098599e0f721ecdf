// Assumes that ranges were inferred and expressions folded. Leaves a constant in place of each read of a global or of a
// word of memory that only ever holds that constant. Range analysis cannot see this: to it a global also holds its
// first 0, and all the words of a region are one.
#include "ir/passes/passes.h"

namespace nzc::ir {

void foldConstantGlobals(Module& module) {
  std::vector<unsigned> writes(module.globals);
  for (const Function& function : module.functions)
    forEachStmt(function.body, [&](const Stmt& stmt) { stmt.op == Op::SetGlobal && ++writes[stmt.immediate]; });
  std::map<int64_t, int64_t> constants;
  for (const Stmt& stmt : module.functions[0].body) {
    llvm::ArrayRef<Stmt> alone = stmt;
    if (contains(alone, Op::Call))
      break;
    forEachExpr(alone, [&](const Expr& node) { node.op == Op::Global && ++writes[node.immediate]; });
    if (stmt.op == Op::SetGlobal && writes[stmt.immediate] == 1 && stmt.operands[0].isConstant())
      constants[stmt.immediate] = stmt.operands[0].immediate;
  }
  for (Function& function : module.functions)
    forEachExpr(function.body, [&](Expr& node) {
      if (node.op == Op::Global && constants.contains(node.immediate))
        node = constants[node.immediate];
    });
}

void foldConstantWords(Module& module) {
  std::map<std::pair<int64_t, int64_t>, Range> words; // By region and address.
  std::vector<Range> unknownAddresses(module.regions, Range::none());
  for (const Function& function : module.functions)
    forEachStmt(function.body, [&](const Stmt& stmt) {
      if (stmt.op != Op::Store)
        return;
      const Expr& address = stmt.operands[0];
      auto widen = [](Range& known, Range more) { known = join(known, more); };
      if (address.isConstant())
        widen(words.try_emplace({stmt.immediate, address.immediate}, Range::none()).first->second,
              stmt.operands[1].range);
      else
        widen(unknownAddresses[stmt.immediate], address.range);
    });
  for (Function& function : module.functions)
    forEachExpr(function.body, [&](Expr& node) {
      if (node.op != Op::Load || node.immediate <= textRegion || !node.operands[0].isConstant())
        return;
      int64_t address = node.operands[0].immediate;
      auto word = words.find({node.immediate, address});
      if (word != words.end() && word->second.isConstant() && !unknownAddresses[node.immediate].contains(address))
        node = word->second.low;
    });
}

} // namespace nzc::ir
