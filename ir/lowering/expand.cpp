#include "ir/lowering/expand.h"

#include "ir/lowering/routines.h"

namespace nzc::ir {
namespace {

RoutineKind kindOf(Op op, Safety safety, llvm::ArrayRef<Expr> operands) {
  bool isNatural = op == Op::DivMod ? isNaturalDivision(operands) : op == Op::Index && operands[0].range.isNatural();
  return {op, safety, isNatural};
}

/// Makes each kind of routine once. Ranges are kept for good, so routines are never reused by a later round.
class Routines {
public:
  using Build = llvm::function_ref<void(Builder&, RoutineKind)>;

  Routines(Module& module, Build build) : module(module), build(build) {}

  FunctionId operator[](RoutineKind kind) {
    auto [entry, isNew] = made.try_emplace(kind, module.functions.size());
    if (isNew) {
      const OpInfo& row = info(kind.op);
      Function& routine = module.functions[module.addFunction(row.mnemonic.str(), row.pops, row.pushes)];
      routine.isLarge = kind.op != Op::Index || !kind.isNatural;
      Builder code(module, routine);
      build(code, kind);
    }
    return entry->second;
  }

  Expr call(Builder& code, const Expr& node) {
    return code.call((*this)[kindOf(node.op, node.safety, node.operands)], node.operands)[0];
  }

  void redirect(Stmt& stmt) {
    stmt.immediate = (*this)[kindOf(stmt.op, Safety::Proven, stmt.operands)];
    stmt.op = Op::Call;
  }

private:
  Module& module;
  Build build;
  std::map<RoutineKind, FunctionId> made;
};

class Expander {
public:
  Expander(Module& module, const Capabilities& capabilities) : module(module), capabilities(capabilities) {}

  bool run() {
    for (size_t id = 0, count = module.functions.size(); id < count; ++id) {
      Function& function = module.functions[id];
      if (function.isNative)
        continue;
      hoistNodes(
          module, function,
          [&](const Expr& node) { return isArithmetic(node.op) && isMissing(node.op, node.safety, node.operands); },
          [&](Builder& code, Expr node) { return expand(code, std::move(node)); });
      rewriteStmts(function.body, [&](Stmt& stmt, Body& out) { expand(function, stmt, out); });
      // Only now, as divisions had to be paired first.
      forEachStmt(function.body, [&](Stmt& stmt) {
        if ((stmt.op == Op::DivMod || stmt.op == Op::WriteInt || stmt.op == Op::ReadInt || stmt.op == Op::ReadHead) &&
            isMissing(stmt.op, Safety::Proven, stmt.operands))
          routines.redirect(stmt);
      });
    }
    return changed;
  }

private:
  bool isMissing(Op op, Safety safety, llvm::ArrayRef<Expr> operands) {
    bool missing = capabilities(op, safety, operands) == Support::Missing;
    changed |= missing;
    return missing;
  }

  static Expr multiplyByAdding(Builder& code, Expr value, int64_t factor, Safety safety) {
    assert(factor >= 2);
    value = code.share(std::move(value));
    Expr product = value;
    for (unsigned bit = llvm::Log2_64(factor); bit--;) {
      product = code.share(std::move(product));
      product = apply(Op::Add, product, product, safety);
      if (factor >> bit & 1)
        product = apply(Op::Add, std::move(product), value, safety);
    }
    return product;
  }

  Expr expand(Builder& code, Expr node) {
    constexpr int64_t largestChain = 32;
    const Expr& amount = node.operands[1];
    if (node.op == Op::Mul && amount.isConstant() && Range{2, largestChain}.contains(amount.immediate))
      return multiplyByAdding(code, std::move(node.operands[0]), amount.immediate, node.safety);
    if (node.op == Op::Shl && amount.isConstant() && Range{1, 2}.contains(amount.immediate))
      return multiplyByAdding(code, std::move(node.operands[0]), 1 << amount.immediate, node.safety);
    if (node.op == Op::Within && amount.range.isNatural()) {
      Expr value = code.share(std::move(node.operands[0])), limit = code.share(std::move(node.operands[1]));
      Variable holds = code.let(less(value, limit));
      code.when(less(value, 0 - limit), [&] { code.set(holds, 0); });
      return holds;
    }
    bool isConstantShift = node.op == Op::Shr && node.operands[1].isConstant() && node.operands[1].immediate > 0;
    if (node.op != Op::Div && node.op != Op::Mod && node.op != Op::Eq && !isConstantShift)
      return routines.call(code, node);
    Expr left = code.share(std::move(node.operands[0])), right = code.share(std::move(node.operands[1]));
    if (node.op == Op::Eq)
      return !apply(Op::Sub, left, right, Safety::Wrapping);
    if (isConstantShift && right.immediate >= module.wordBits - 1)
      return 0 - less(left, 0);
    if (isConstantShift)
      right = int64_t(1) << right.immediate;
    if (node.op == Op::Div && node.safety == Safety::Checked && right.range.contains(-1))
      code.when(equal(right, -1), [&] { code.trapIf(equal(left, module.word().low), error::overflow); });
    return code.perform(Op::DivMod, 0, {left, right})[node.op == Op::Mod];
  }

  /// `a // b` and `a % b` close together are one division.
  static bool reuseDivision(const Stmt& stmt, Body& out) {
    llvm::SmallVector<Local> written;
    for (const Stmt& earlier : llvm::reverse(llvm::ArrayRef(out).take_back(8))) {
      llvm::append_range(written, earlier.results);
      if (earlier.op != Op::SetLocal && earlier.op != Op::DivMod)
        return false;
      auto isStale = [&](const Expr& operand) {
        return !operand.isConstant() && (!operand.isLocal() || llvm::is_contained(written, operand.immediate));
      };
      if (earlier.op != Op::DivMod || !std::ranges::equal(earlier.operands, stmt.operands, &Expr::sameAs) ||
          llvm::any_of(stmt.operands, isStale) ||
          llvm::any_of(earlier.results, [&](Local result) { return llvm::count(written, result) > 1; }))
        continue;
      auto sources = earlier.results;
      for (auto [result, source] : llvm::zip(stmt.results, sources))
        out.push_back({Op::SetLocal, 0, {Variable{source}}, {result}, stmt.place});
      return true;
    }
    return false;
  }

  void expand(Function& function, Stmt& stmt, Body& out) {
    if (stmt.op == Op::DivMod && reuseDivision(stmt, out))
      return;
    if (stmt.op == Op::WriteText && isMissing(stmt.op, Safety::Proven, {})) {
      Builder code(module, function, out, stmt.place);
      for (uint8_t byte : module.texts[stmt.immediate])
        code.perform(Op::WriteByte, 0, {byte});
      return;
    }
    out.push_back(std::move(stmt));
  }

  Module& module;
  const Capabilities& capabilities;
  Routines routines{module, buildRoutine};
  bool changed = false;
};

void buildWrapper(Builder& code, RoutineKind kind) {
  assert(!isValue(kind.op) || code.function.parameters == 2);
  std::vector<Expr> operands;
  for (Local parameter = 0; parameter < code.function.parameters; ++parameter)
    operands.push_back(Variable{parameter});
  if (isValue(kind.op))
    return code.returnValues({apply(kind.op, operands[0], operands[1], kind.safety)});
  auto results = code.perform(kind.op, 0, std::move(operands));
  code.returnValues({results.begin(), results.end()});
}

} // namespace

void expandMissing(Module& module, const Capabilities& capabilities, Goal goal) {
  while (Expander(module, capabilities).run())
    optimizeExpansions(module, goal);
}

void shareLargeOperations(Module& module, const Capabilities& capabilities) {
  // A product that is known to fit can use the same code as those that may not.
  if (contains(module, Op::MulOrMax))
    for (Function& function : module.functions)
      forEachExpr(function.body, [](Expr& node) {
        node.op = node.op == Op::Mul && node.safety == Safety::Proven ? Op::MulOrMax : node.op;
      });
  std::map<RoutineKind, unsigned> uses;
  auto usesOf = [&](Op op, Safety safety, llvm::ArrayRef<Expr> operands) -> unsigned* {
    return capabilities(op, safety, operands) == Support::Shared ? &uses[kindOf(op, safety, operands)] : nullptr;
  };
  auto count = [](unsigned* found) {
    if (found)
      ++*found;
  };
  auto isRepeated = [](const unsigned* found) { return found && *found > 1; };
  for (const Function& function : module.functions) {
    forEachStmt(function.body, [&](const Stmt& stmt) { count(usesOf(stmt.op, Safety::Proven, stmt.operands)); });
    forEachExpr(function.body, [&](const Expr& node) { count(usesOf(node.op, node.safety, node.operands)); });
  }
  Routines wrappers(module, buildWrapper);
  for (size_t id = 0, functions = module.functions.size(); id < functions; ++id) {
    Function& function = module.functions[id];
    hoistNodes(
        module, function, [&](const Expr& node) { return isRepeated(usesOf(node.op, node.safety, node.operands)); },
        [&](Builder& code, const Expr& node) { return wrappers.call(code, node); });
    forEachStmt(function.body, [&](Stmt& stmt) {
      if (isRepeated(usesOf(stmt.op, Safety::Proven, stmt.operands)))
        wrappers.redirect(stmt);
    });
    buildTrees(function);
  }
  inferRanges(module);
}

} // namespace nzc::ir
