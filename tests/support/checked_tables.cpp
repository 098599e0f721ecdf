#include "tests/support/checked_tables.h"

#include "ir/builder.h"
#include "ir/pools/pools.h"
#include "ir/shrinking/shrinking.h"
#include "ir/tables/tables.h"
#include "ir/text.h"

namespace nzc::testing {
namespace {

using namespace ir;

class Checker {
public:
  explicit Checker(Module& module) : module(module), unwritten(module.word().low + 12345) {
    std::vector<RegionUse> uses = findRegionUses(module);
    module.data.clear();
    for (Region region = 0; region < module.regions; ++region) {
      Range addresses = join(uses[region].loaded, uses[region].stored);
      assert(addresses.within({0, 1 << 20}));
      starts.push_back(int64_t(module.data.size()));
      const Table& table = module.tables[region];
      for (int64_t address = 0; !addresses.isEmpty() && address <= addresses.high; ++address)
        module.data.push_back(size_t(address) < table.size() ? table[address].value_or(unwritten) : unwritten);
    }
    module.tables.clear();
  }

  void check(Function& function) {
    unsigned locals = function.locals;
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Builder code(module, function, out, stmt.place);
      for (Expr& operand : stmt.operands) {
        bool isAddress = stmt.op == Op::Store && &operand == stmt.operands.data();
        bool isCopied =
            !isAddress &&
            llvm::is_contained(std::array{Op::SetLocal, Op::SetGlobal, Op::Store, Op::Call, Op::Return}, stmt.op);
        operand = checked(code, std::move(operand), isCopied);
        if (isAddress)
          operand = std::move(operand) + starts[stmt.immediate];
      }
      out.push_back(std::move(stmt));
    });
    prepend(module, function, [&](Builder& code) {
      for (Local local = function.parameters; local < locals; ++local)
        code.set({local}, unwritten);
    });
  }

private:
  Expr checked(Builder& code, Expr node, bool isCopied) {
    if (node.isConstant())
      return node;
    for (Expr& operand : node.operands)
      operand = checked(code, std::move(operand), false);
    if (node.op == Op::Load)
      node.operands[0] = std::move(node.operands[0]) + starts[node.immediate];
    Range range = meet(node.range, module.word());
    std::string message = "broken: " + printInstruction(module, node.op, node.safety, node.immediate) + " on line " +
                          std::to_string(code.place.line) + " is not from " + std::to_string(range.low) + " to " +
                          std::to_string(range.high);
    Variable value = code.let(std::move(node));
    Expr isOutside = less(value, range.low) | less(range.high, value), isUnwritten = equal(value, unwritten);
    code.trapIf(isCopied ? isOutside & !isUnwritten : isOutside | isUnwritten, message);
    return value;
  }

  Module& module;
  int64_t unwritten;
  std::vector<int64_t> starts;
};

} // namespace

llvm::Expected<Module> lowerWithPools(driver::Job job) {
  job.language.hasPools = job.language.target.hasLittleRoom = true;
  job.language.mayCollectGarbage = false;
  return frontend::compile(job.source, job.language);
}

std::optional<Module> withTables(Module module) {
  constexpr size_t mostInstructions = 3000;
  constexpr int64_t mostItems = 255;
  mergeFunctions(module);
  module = backends::optimized(std::move(module), Goal::Size);
  module.verifiesEachPass = true;
  if (countInstructions(module) > mostInstructions || !layOutPools(module, mostItems))
    return {};
  narrow(module);
  finishNarrowing(module);
  return module;
}

Module withChecksAndOneMemory(Module module) {
  Checker checker(module);
  for (Function& function : module.functions)
    checker.check(function);
  return module;
}

} // namespace nzc::testing
