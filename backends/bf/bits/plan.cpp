#include "backends/bf/bits/plan.h"

#include "backends/bf/bits/expressions.h"
#include "ir/builder.h"
#include "ir/memory_order.h"

namespace nzc::bf::bits {
namespace {

using ir::Op;

constexpr size_t mostWalkingData = 256;
constexpr unsigned shortestHopBits = 4, longestHopBits = 12;

std::vector<ir::DeviceOperation> memoryOperations() {
  using enum ir::DeviceOperand;
  using enum ir::DeviceEffect;
  return {{device::access.str(), {Word, Word, Word}, 1, Writes},
          {device::stepUp.str(), {}, 0, Writes},
          {device::stepDown.str(), {}, 0, Writes},
          {device::take.str(), {}, 1, Reads},
          {device::put.str(), {Word}, 0, Writes}};
}

/// Turns the loads and stores of the first `callers` functions into calls. Arguments left over are 0 for a load and 1
/// for a store, and a store's call names no result, as it leaves that lane empty.
void callForMemory(ir::Module& module, size_t callers, ir::FunctionId load, ir::FunctionId store) {
  assert(callers <= std::min(load, store) && "the functions that serve memory come last");
  for (size_t id = 0; id < callers; ++id) {
    ir::Function& function = module.functions[id];
    ir::hoistNodes(
        module, function, [](const ir::Expr& node) { return node.op == Op::Load; },
        [&](ir::Builder& code, ir::Expr node) -> ir::Expr {
          node.operands.resize(module.functions[load].parameters, 0);
          return code.call(load, std::move(node.operands))[0];
        });
    ir::forEachStmt(function.body, [&](ir::Stmt& stmt) {
      if (stmt.op != Op::Store)
        return;
      stmt.op = Op::Call;
      stmt.immediate = store;
      stmt.operands.resize(module.functions[store].parameters, 1);
    });
    ir::buildTrees(function);
  }
}

void sendCourierForMemory(ir::Module& module) {
  ir::FunctionId access = module.addFunction("memory", 3, 1);
  callForMemory(module, access, access, access);
  ir::Builder code(module, module.functions[access]);
  code.returnValues({code.useDevice(device::access, {ir::Variable{0}, ir::Variable{1}, ir::Variable{2}})[0]});
}

void walkForMemory(ir::Module& module) {
  // This memory has no end of its own: an interpreter's tape gives out long before the addresses do.
  for (ir::Function& function : module.functions)
    ir::forEachExpr(function.body, [](ir::Expr& node) {
      if (node.op == Op::Lt && node.operands[1].op == Op::HeapEnd && !node.canTrap())
        node = 1;
    });
  ir::simplifyControl(module.functions[0]);
  const ir::Variable address{0}, byte{1};
  ir::Expr position(Op::Global, module.globals++, module.addresses());
  ir::FunctionId seek = module.addFunction("memory", 1, 0), load = module.addFunction("memory", 1, 1),
                 store = module.addFunction("memory", 2, 0);
  ir::Builder seeking(module, module.functions[seek]), loading(module, module.functions[load]),
      storing(module, module.functions[store]);
  ir::Expr goal(Op::Local, address.id, module.addresses());
  ir::Variable distance = seeking.let(goal - position);
  ir::Expr left(Op::Local, distance.id, {1, module.addresses().high});
  auto walk = [&](llvm::StringRef step) {
    ir::Expr fewer = left - 1;
    fewer.range = module.addresses();
    seeking.loopWhile(distance, [&] {
      seeking.useDevice(step);
      seeking.set(distance, fewer);
      ir::Expr moved = position + (step == device::stepUp ? 1 : -1);
      moved.range = module.addresses();
      seeking.setGlobal(position.immediate, moved);
    });
  };
  seeking.when(less(distance, 0), [&] {
    ir::Expr back = 0 - distance;
    back.range = module.addresses();
    seeking.set(distance, back);
    walk(device::stepDown);
  });
  walk(device::stepUp);
  seeking.returnValues({});
  loading.call(seek, {address});
  loading.returnValues({loading.useDevice(device::take)[0]});
  storing.call(seek, {address});
  storing.useDevice(device::put, {byte});
  storing.returnValues({});
  callForMemory(module, 1, load, store);
}

} // namespace

Plan makePlan(ir::Module module, ir::Goal goal) {
  assert(module.deviceOperations.empty() && "the module was made for another target");
  ir::Recursion recursion = ir::fitToMachine(module, machineModel(capabilitiesFor(goal), goal), goal);

  Plan plan{.buildMachine = buildMachine};
  if (ir::Range stored = findStoredValues(module); !stored.isEmpty()) {
    module.deviceOperations = memoryOperations();
    plan.walksMemory =
        stored.within({0, 255}) && module.data.size() < mostWalkingData && ir::visitsMemoryInOrder(module);
    plan.storedValues = plan.walksMemory ? ir::Range::none() : stored;
    plan.walksMemory ? walkForMemory(module) : sendCourierForMemory(module);
  }
  for (unsigned bits = std::min(longestHopBits, module.wordBits - 6); bits >= shortestHopBits; --bits)
    plan.hopLengths.push_back(1 << bits);
  plan.module = std::move(module);
  plan.assignSlots(std::move(recursion), {.forgets = true});
  plan.cut();
  return plan;
}

} // namespace nzc::bf::bits
