// The courier's code is written once, in a function that all loads and stores call. Most of them are of an item of a
// list, so that function checks the index and adds it too, which saves each call the code.
#include "backends/bf/bytes/plan.h"
#include "backends/bf/bytes/words.h"
#include "ir/builder.h"
#include "ir/lowering/routines.h"

namespace nzc::bf::bytes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Range;

enum Parameter : uint8_t { Address, Value, IsStore, Index, Size, IsItem, Parameters };

Expr within(Range range, Expr value) {
  value.range = meet(value.range, range);
  return value;
}

Expr leftOut() { return within(Range::none(), 0); }

class MemoryCalls {
public:
  explicit MemoryCalls(ir::Module& module) : module(module), callers(module.functions.size()) {}

  void run() {
    if (ir::usesMemory(module)) {
      ir::FunctionId memory = module.addFunction("memory", Parameters, 1);
      for (size_t id = 0; id < callers; ++id)
        callFrom(module.functions[id], memory);
      buildMemory(module.functions[memory]);
    }
    for (size_t id = 0; id < callers; ++id) {
      ir::hoistNodes(
          module, module.functions[id], [](const Expr& node) { return node.op == Op::Index; },
          [&](ir::Builder& code, Expr node) { return expandIndex(code, std::move(node)); });
      ir::buildTrees(module.functions[id]);
    }
  }

private:
  /// An index that memory is to check must be the last thing that can trap.
  std::vector<Expr> argumentsFor(Expr address, std::optional<Expr> value) {
    std::vector<Expr> arguments(Parameters, leftOut());
    bool isItem = address.op == Op::Add && !address.canTrapItself() && address.operands[1].op == Op::Index &&
                  !(value && value->canTrap());
    arguments[IsItem] = isItem;
    if (isItem) {
      Expr& index = address.operands[1];
      indices = join(indices, index.operands[0].range);
      arguments[Index] = std::move(index.operands[0]);
      // All the items are in memory, so there are no more of them than addresses.
      arguments[Size] = within(module.addresses(), std::move(index.operands[1]));
    }
    arguments[Address] = within(module.addresses(), std::move(isItem ? address.operands[0] : address));
    arguments[IsStore] = value.has_value();
    if (value)
      arguments[Value] = std::move(*value);
    return arguments;
  }

  void callFrom(ir::Function& function, ir::FunctionId memory) {
    ir::hoistNodes(
        module, function, [](const Expr& node) { return node.op == Op::Load; },
        [&](ir::Builder& code, Expr node) -> Expr {
          return code.call(memory, argumentsFor(std::move(node.operands[0]), {}))[0];
        });
    ir::forEachStmt(function.body, [&](ir::Stmt& stmt) {
      if (stmt.op != Op::Store)
        return;
      stmt.operands = argumentsFor(std::move(stmt.operands[0]), std::move(stmt.operands[1]));
      stmt.op = Op::Call;
      stmt.immediate = memory;
    });
  }

  void buildMemory(ir::Function& memory) {
    using enum ir::DeviceOperand;
    module.deviceOperations = {{accessDevice.str(), {Word, Word, Word}, 1, ir::DeviceEffect::Writes}};
    ir::Builder code(module, memory);
    auto read = [](Parameter parameter, Range range) { return Expr(Op::Local, parameter, range); };
    Range flags{0, 1}, addresses{0, mostWordsOfMemory(module.wordBits)};
    int usualBits = int(llvm::alignTo(addresses.width(), byteBits));
    if (!indices.isEmpty())
      code.when(read(IsItem, flags), [&] {
        Expr index = read(Index, module.word()), size = read(Size, addresses);
        auto check = [&](Expr checked) { code.trapIf(!less(std::move(checked), size), ir::error::index); };
        auto countFromEnd = [&] {
          code.when(less(index, 0), [&] {
            code.set({Index}, index + size);
            code.trapIf(less(index, 0), ir::error::index);
          });
          check(index);
        };
        // The usual index is no longer than an address, and then only those bytes are compared.
        if (usualBits < int(module.wordBits))
          code.when(index >> usualBits, countFromEnd, [&] { check(within({0, (1 << usualBits) - 1}, index)); });
        else
          countFromEnd();
        code.set({Address}, within(addresses, read(Address, addresses) + index));
      });
    code.returnValues({code.useDevice(
        accessDevice, {read(Address, addresses), read(Value, module.word()), read(IsStore, flags)})[0]});
  }

  Expr expandIndex(ir::Builder& code, Expr node) {
    if (node.operands[0].range.isNatural()) {
      Expr index = code.share(std::move(node.operands[0])), size = code.share(std::move(node.operands[1]));
      if (node.safety == ir::Safety::Checked)
        code.trapIf(!less(index, size), ir::error::index);
      return index;
    }
    if (!signedIndex) {
      signedIndex = module.addFunction("index", 2, 1);
      ir::Builder routine(module, module.functions[*signedIndex]);
      ir::buildRoutine(routine, {Op::Index, ir::Safety::Checked, false});
    }
    return code.call(*signedIndex, std::move(node.operands))[0];
  }

  ir::Module& module;
  size_t callers;
  Range indices = Range::none(); ///< That memory checks.
  std::optional<ir::FunctionId> signedIndex;
};

} // namespace

void callForMemory(ir::Module& module) { MemoryCalls(module).run(); }

} // namespace nzc::bf::bytes
