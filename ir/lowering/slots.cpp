#include "ir/lowering/slots.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/liveness.h"
#include "ir/passes/passes.h"

#include <numeric>

namespace nzc::ir {
namespace {

constexpr Local unassigned = ~0U;

/// How many slots of each kind, from the lowest, a call may overwrite.
struct Footprint {
  unsigned words = 0, flags = 0;

  void include(Footprint other) { *this = {std::max(words, other.words), std::max(flags, other.flags)}; }
};

class SlotAssignment {
public:
  SlotAssignment(Module& module, Function& function, Convention convention, llvm::ArrayRef<Footprint> callees)
      : module(module), function(function), callees(callees) {
    if (convention != Convention::Stack)
      passThroughFixedSlots();
    defineEverything();
    if (convention != Convention::Stack)
      insertForgets(function);
    slots.resize(function.locals, unassigned);
    locals.resize(function.locals, {.isFlag = convention != Convention::Stack});
    findConflicts();
    findPreferences();
    colour();
    assert(!llvm::is_contained(slots, unassigned));
    renameLocals(function.body, [&](Local local) { return slots[local]; });
    simplifyControlKeepingTests(function);
  }

  std::vector<Local> slots;
  Footprint footprint;

private:
  struct LocalFacts {
    bool isFlag;
    double weight = 0;
    Footprint avoided = {};
    std::vector<Local> conflicts = {}, partners = {};
  };

  Expr fixed(Local local, size_t slot, Range range = {}) {
    slots.resize(function.locals, unassigned);
    slots[local] = slot;
    return {Op::Local, local, range};
  }

  void passThroughFixedSlots() {
    std::vector<Range> ranges(function.locals, Range::none());
    forEachExpr(function.body, [&](const Expr& node) {
      if (node.isLocal())
        ranges[node.immediate] = join(ranges[node.immediate], node.range);
    });
    Local firstCopy = std::exchange(function.locals, function.locals + function.parameters);
    auto copyOf = [&](Local local) { return local < function.parameters ? firstCopy + local : local; };
    Body original = std::exchange(function.body, {});
    Builder code(module, function);
    // What is read of a local says nothing of a value that is never read, so only words are assumed.
    auto receive = [&](Builder& to, Local local, Local carrier, size_t slot) {
      to.set({copyOf(local)}, fixed(carrier, slot, join(ranges[local], {0, 2})));
    };
    for (Local parameter = 0; parameter < function.parameters; ++parameter)
      receive(code, parameter, parameter, parameter);
    rewriteStmts(original, [&](Stmt& stmt, Body& out) {
      forEachOperandNode(
          stmt, [&](Expr& node) { node.immediate = node.isLocal() ? copyOf(node.immediate) : node.immediate; });
      auto results = stmt.results;
      for (Local& result : stmt.results)
        result = stmt.op == Op::Call || stmt.op == Op::ReadInt ? function.locals++ : copyOf(result);
      auto carriers = stmt.results;
      Builder around(module, function, out, stmt.place);
      // Its flags must arrive in flag slots, whatever else is assigned to their locals.
      if (stmt.op == Op::ReadInt) {
        around.emit(std::move(stmt));
        for (size_t index = 0; index < results.size(); ++index)
          around.set({copyOf(results[index])}, {Op::Local, carriers[index], index ? Range{0, 1} : Range()});
        return;
      }
      if (stmt.op != Op::Call)
        return around.emit(std::move(stmt));
      for (size_t index = 0; index < stmt.operands.size(); ++index) {
        Range range = stmt.operands[index].range;
        stmt.operands[index] = fixed(around.let(std::move(stmt.operands[index])).id, index, range);
      }
      around.emit(std::move(stmt));
      for (size_t index = 0; index < results.size(); ++index)
        receive(around, results[index], carriers[index], index);
    });
    std::vector<Local> results;
    std::vector<Expr> returned;
    for (unsigned index = 0; index < function.results; ++index) {
      results.push_back(code.fresh().id);
      returned.push_back(fixed(results.back(), index, rangeReturned(original, index)));
    }
    code.emit(returnsAsBreaks(std::move(original), code.freshLabel(), results));
    code.returnValues(std::move(returned));
    simplifyControl(function);
    removeDeadAssignments(function);
  }

  void defineEverything() {
    LiveSet onEntry = markLastUses(function);
    for (Local local : onEntry.set_bits())
      if (local >= function.parameters)
        function.body.insert(function.body.begin(), {Op::SetLocal, 0, {0}, {local}});
  }

  void conflict(Local a, Local b) {
    if (a == b)
      return;
    locals[a].conflicts.push_back(b);
    locals[b].conflicts.push_back(a);
  }

  void findConflicts() {
    for (Local parameter = 0; parameter < function.parameters; ++parameter)
      for (Local other = 0; other < parameter; ++other)
        conflict(parameter, other);
    forEachStmtWithLiveness(function, [&](Stmt& stmt, const LiveSet& live) {
      for (size_t index = 0; index < stmt.results.size(); ++index) {
        Local result = stmt.results[index];
        locals[result].isFlag &=
            stmt.op == Op::SetLocal ? stmt.operands[0].range.isFlag() : stmt.op == Op::ReadInt && index;
        for (Local other : live.set_bits())
          conflict(result, other);
        for (Local other : llvm::ArrayRef<Local>(stmt.results).take_front(index))
          conflict(result, other);
      }
      if (stmt.op != Op::Call)
        return;
      footprint.include(callees[stmt.immediate]);
      for (Local local : live.set_bits())
        if (!llvm::is_contained(stmt.results, local))
          locals[local].avoided.include(callees[stmt.immediate]);
    });
  }

  /// A result in the slot of an operand that dies is computed in place.
  void findPreferences() {
    forEachStmtWithRuns(function.body, 1, [&](const Stmt& stmt, double runs) {
      for (Local result : stmt.results)
        locals[result].weight += runs;
      forEachOperandNode(stmt, [&](const Expr& node) {
        if (!node.isLocal())
          return;
        locals[node.immediate].weight += runs;
        if (stmt.op == Op::SetLocal && node.isLastUse) {
          locals[node.immediate].partners.push_back(stmt.results[0]);
          locals[stmt.results[0]].partners.push_back(node.immediate);
        }
      });
    });
  }

  void colour() {
    std::vector<Local> order(function.locals);
    std::iota(order.begin(), order.end(), 0);
    llvm::stable_sort(order, [&](Local a, Local b) { return locals[a].weight > locals[b].weight; });
    for (Local local : order) {
      if (slots[local] == unassigned)
        slots[local] = chooseSlot(locals[local]);
      if (locals[local].weight > 0 || local < function.parameters)
        footprint.include(slots[local] < firstFlagSlot ? Footprint{slots[local] + 1, 0}
                                                       : Footprint{0, slots[local] - firstFlagSlot + 1});
    }
  }

  Local chooseSlot(const LocalFacts& local) const {
    Local lowest = local.isFlag ? firstFlagSlot + local.avoided.flags : local.avoided.words;
    llvm::BitVector taken(local.conflicts.size() + 1);
    for (Local other : local.conflicts)
      if (slots[other] - lowest < taken.size())
        taken.set(slots[other] - lowest);
    for (Local partner : local.partners) {
      Local slot = slots[partner];
      if (slot != unassigned && slot >= lowest && (slot >= firstFlagSlot) == local.isFlag &&
          llvm::none_of(local.conflicts, [&](Local other) { return slots[other] == slot; }))
        return slot;
    }
    return lowest + taken.find_first_unset();
  }

  Module& module;
  Function& function;
  llvm::ArrayRef<Footprint> callees;
  std::vector<LocalFacts> locals;
};

} // namespace

Slots assignSlots(Module& module, Convention convention, llvm::function_ref<bool(FunctionId)> wanted) {
  CallGraph graph(module);
  std::vector<Footprint> footprints(module.functions.size());
  auto shifts = [&](FunctionId id) { return convention == Convention::ShiftingFrames && graph.isRecursive(id); };
  for (FunctionId id : graph.calleesFirst())
    if (shifts(id))
      footprints[id].words = std::max(module.functions[id].parameters, module.functions[id].results);
  Slots result{.parameters = std::vector<std::vector<Local>>(module.functions.size())};
  Footprint whole;
  for (FunctionId id : graph.calleesFirst()) {
    if (wanted && !wanted(id)) {
      for (FunctionId callee : graph.callees(id))
        footprints[id].include(footprints[callee]);
      continue;
    }
    Function& function = module.functions[id];
    SlotAssignment assignment(module, function, convention, footprints);
    result.parameters[id].assign(assignment.slots.begin(), assignment.slots.begin() + function.parameters);
    whole.include(assignment.footprint);
    if (shifts(id))
      continue;
    footprints[id].include(assignment.footprint);
    for (FunctionId member : graph.isRecursive(id) ? graph.calleesFirst() : llvm::None)
      if (graph.inOneCycle(id, member))
        footprints[member].include(assignment.footprint);
  }
  result.words = whole.words;
  result.flags = whole.flags;
  return result;
}

} // namespace nzc::ir
