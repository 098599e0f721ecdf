// Assumes a module that has not been optimised, so that its allocations are still marked and no range has been worked
// out from an address. Leaves each small allocation that runs at most once as a constant address in the data.
#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/passes/passes.h"

#include <llvm/ADT/SetVector.h>

namespace nzc::ir {
namespace {

constexpr Range fixedSizes{1, 256};

/// Visits the statements that no loop holds.
void forEachStmtOutsideLoops(Body& body, llvm::function_ref<void(Stmt&)> visit) {
  for (Stmt& stmt : body)
    if (stmt.op != Op::Loop) {
      visit(stmt);
      forEachStmtOutsideLoops(stmt.body, visit);
      forEachStmtOutsideLoops(stmt.otherwise, visit);
    }
}

/// The sizes that the allocations ask for, by their function and the local that takes the address.
using Sizes = std::map<std::pair<FunctionId, Local>, Range>;

/// Works on a copy, as ranges are kept for good and the addresses are about to change.
Sizes findSizes(Module module) {
  inferRanges(module);
  Sizes sizes;
  for (FunctionId id = 0; id < module.functions.size(); ++id)
    forEachStmt(module.functions[id].body, [&](const Stmt& stmt) {
      if (!stmt.isAllocation)
        return;
      Range& size = sizes.try_emplace({id, stmt.results[0]}, Range::none()).first->second;
      size = join(size, stmt.operands[0].canTrap() ? Range() : stmt.operands[0].range);
    });
  return sizes;
}

class Placer {
public:
  explicit Placer(Module& module) : module(module), graph(module), sizes(findSizes(module)) {
    for (FunctionId id : graph.calleesFirst())
      hasCollector |= contains(module.functions[id].body, Op::Root);
  }

  /// The function must run at most once.
  void placeIn(FunctionId id) {
    forEachStmtOutsideLoops(module.functions[id].body, [&](Stmt& stmt) {
      if (stmt.isAllocation)
        tryToPlace(stmt, id);
      else if (stmt.op == Op::Call && graph.callSites(stmt.immediate) == 1 && !graph.isRoot(stmt.immediate))
        placeIn(stmt.immediate);
    });
  }

private:
  void tryToPlace(Stmt& allocation, FunctionId id) {
    auto size = sizes.find({id, allocation.results[0]});
    auto address = int64_t(module.data.size());
    if (size == sizes.end() || !size->second.isConstant() || !size->second.within(fixedSizes) ||
        !module.addresses().contains(address + size->second.low))
      return;
    // The data is not among the collector's roots, so it must not hold the only address of anything.
    if (hasCollector && !allocation.operands[1].is(0))
      return;
    module.data.resize(address + size->second.low);
    module.unsetData.resize(address);
    module.unsetData.resize(module.data.size(), true);
    allocation = {Op::SetLocal, 0, {address}, allocation.results, allocation.place};
  }

  Module& module;
  CallGraph graph;
  Sizes sizes;
  bool hasCollector = false;
};

/// So that a store to the heap is known to leave the fixed objects alone.
void boundHeapAddresses(Module& module) {
  Range heap{int64_t(module.data.size()), module.addresses().high};
  for (Function& function : module.functions)
    rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
      Builder code(module, function, out, stmt.place);
      if (!stmt.isAllocation)
        return code.emit(std::move(stmt));
      Local found = code.fresh().id, address = std::exchange(stmt.results[0], found);
      code.emit(std::move(stmt));
      code.set({address}, {Op::Local, found, heap});
    });
}

/// The globals that `op` names in the functions that `start` reaches.
llvm::BitVector globalsReached(const Module& module, FunctionId start, Op op) {
  CallGraph graph(module);
  llvm::BitVector globals(module.globals);
  auto note = [&](const auto& instruction) {
    if (instruction.op == op)
      globals.set(instruction.immediate);
  };
  llvm::SetVector<FunctionId> reached;
  reached.insert(start);
  for (size_t next = 0; next < reached.size(); ++next) {
    llvm::ArrayRef<FunctionId> callees = graph.callees(reached[next]);
    reached.insert(callees.begin(), callees.end());
    forEachStmt(module.functions[reached[next]].body, note);
    forEachExpr(module.functions[reached[next]].body, note);
  }
  return globals;
}

/// Whether the program itself still looks at the allocator's state. If not, a stack can have all of memory.
bool usesHeap(const Module& module) {
  return globalsReached(module, *module.allocator, Op::SetGlobal).anyCommon(globalsReached(module, 0, Op::Global));
}

} // namespace

void placeObjects(Module& module) {
  assert(!module.reservedWords && "the data cannot grow once there is memory after it");
  size_t dataBefore = module.data.size();
  Placer(module).placeIn(0);
  if (module.data.size() == dataBefore)
    return;
  boundHeapAddresses(module);
  if (module.allocator && !usesHeap(module))
    module.allocator.reset();
}

void forgetAllocations(Function& function) {
  forEachStmt(function.body, [](Stmt& stmt) { stmt.isAllocation = false; });
}

} // namespace nzc::ir
