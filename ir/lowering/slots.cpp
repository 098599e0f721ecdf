#include "ir/lowering/slots.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/liveness.h"
#include "ir/passes/passes.h"
#include "ir/run_counts.h"

#include <numeric>

namespace nzc::ir {
namespace {

constexpr Local unassigned = ~0U;
constexpr unsigned plentyOfShortSlots = 8;

/// How many slots of each kind, from the lowest, a call may overwrite.
struct Footprint {
  std::array<unsigned, slotKinds> counts = {};

  unsigned& operator[](SlotKind kind) { return counts[size_t(kind)]; }
  void include(Footprint other) {
    for (auto [mine, theirs] : llvm::zip(counts, other.counts))
      mine = std::max(mine, theirs);
  }
  void include(Local slot) { (*this)[kindOfSlot(slot)] = std::max((*this)[kindOfSlot(slot)], indexOfSlot(slot) + 1); }
};

/// The slots in which a function takes its arguments and gives its results.
struct Signature {
  std::vector<Local> parameters, results;
};

std::vector<Local> lowestSlotsFor(llvm::ArrayRef<Range> values, const Convention& convention) {
  Footprint taken;
  std::vector<Local> slots;
  for (Range value : values) {
    bool isShort = !convention.shortValues.isEmpty() && !value.isEmpty() && value.within(convention.shortValues);
    SlotKind kind = !isShort ? SlotKind::Word : value.isFlag() ? SlotKind::Flag : SlotKind::Short;
    slots.push_back(slotOf(kind, taken[kind]++));
  }
  return slots;
}

std::vector<Signature> findSignatures(const Module& module, const Convention& convention) {
  std::vector<std::vector<Range>> arguments;
  for (const Function& function : module.functions)
    arguments.emplace_back(function.parameters, Range::none());
  for (const Function& caller : module.functions)
    forEachStmt(caller.body, [&](const Stmt& stmt) {
      if (stmt.op == Op::Call)
        for (auto [range, argument] : llvm::zip(arguments[stmt.immediate], stmt.operands))
          range = join(range, argument.range);
    });
  std::vector<Signature> signatures;
  for (auto [function, passed] : llvm::zip(module.functions, arguments)) {
    std::vector<Range> returned(function.results);
    for (unsigned index = 0; index < function.results; ++index)
      returned[index] = rangeReturned(function.body, index);
    signatures.push_back({lowestSlotsFor(passed, convention), lowestSlotsFor(returned, convention)});
  }
  return signatures;
}

std::vector<bool> findShortGlobals(const Module& module, Range shortValues) {
  std::vector<bool> isShort(module.globals, !shortValues.isEmpty());
  for (const Function& function : module.functions)
    forEachStmt(function.body, [&](const Stmt& stmt) {
      if (stmt.op == Op::SetGlobal && !stmt.operands[0].range.within(shortValues))
        isShort[stmt.immediate] = false;
    });
  return isShort;
}

class SlotAssignment {
public:
  SlotAssignment(Module& module, FunctionId id, const Convention& convention, llvm::ArrayRef<Signature> signatures,
                 llvm::ArrayRef<Footprint> callees, Footprint whole)
      : module(module), function(module.functions[id]), convention(convention), signatures(signatures),
        callees(callees), whole(whole) {
    if (convention.passing != Passing::Stack)
      passThroughFixedSlots(signatures[id]);
    defineEverything();
    if (convention.forgets)
      insertForgets(function);
    slots.resize(function.locals, unassigned);
    locals.resize(function.locals);
    findKinds();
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
    SlotKind kind = SlotKind::Word;
    double weight = 0;
    Footprint avoided = {};
    std::vector<Local> conflicts = {}, partners = {};
  };

  Expr fixed(Local local, Local slot, Range range = {}) {
    slots.resize(function.locals, unassigned);
    slots[local] = slot;
    return {Op::Local, local, range};
  }

  void passThroughFixedSlots(const Signature& own) {
    std::vector<Range> ranges(function.locals, Range::none());
    forEachExpr(function.body, [&](const Expr& node) {
      if (node.isLocal())
        ranges[node.immediate] = join(ranges[node.immediate], node.range);
    });
    Local firstCopy = std::exchange(function.locals, function.locals + function.parameters);
    auto copyOf = [&](Local local) { return local < function.parameters ? firstCopy + local : local; };
    Body original = std::exchange(function.body, {});
    Builder code(module, function);
    // What is read of a local says nothing of a value that is never read, so only a flag's slot is taken to hold one.
    auto receive = [&](Builder& to, Local local, Local carrier, Local slot) {
      Range range = kindOfSlot(slot) == SlotKind::Flag ? Range{0, 1} : join(ranges[local], {0, 2});
      to.set({copyOf(local)}, fixed(carrier, slot, range));
    };
    for (Local parameter = 0; parameter < function.parameters; ++parameter)
      receive(code, parameter, parameter, own.parameters[parameter]);
    rewriteStmts(original, [&](Stmt& stmt, Body& out) {
      forEachOperandNode(
          stmt, [&](Expr& node) { node.immediate = node.isLocal() ? copyOf(node.immediate) : node.immediate; });
      auto results = stmt.results;
      for (Local& result : stmt.results)
        result = stmt.op == Op::Call || givesFlag(stmt.op, 1) ? function.locals++ : copyOf(result);
      auto carriers = stmt.results;
      Builder around(module, function, out, stmt.place);
      // Its flags must arrive in flag slots, whatever else is assigned to their locals.
      if (Op op = stmt.op; givesFlag(op, 1)) {
        around.emit(std::move(stmt));
        for (size_t index = 0; index < results.size(); ++index)
          around.set({copyOf(results[index])},
                     {Op::Local, carriers[index], givesFlag(op, index) ? Range{0, 1} : Range()});
        return;
      }
      if (stmt.op != Op::Call)
        return around.emit(std::move(stmt));
      const Signature& callee = signatures[stmt.immediate];
      for (size_t index = 0; index < stmt.operands.size(); ++index)
        if (Expr& argument = stmt.operands[index]; !argument.range.isEmpty()) {
          Range range = argument.range;
          argument = fixed(around.let(std::move(argument)).id, callee.parameters[index], range);
        }
      around.emit(std::move(stmt));
      for (size_t index = 0; index < results.size(); ++index)
        receive(around, results[index], carriers[index], callee.results[index]);
    });
    std::vector<Local> results;
    std::vector<Expr> returned;
    for (unsigned index = 0; index < function.results; ++index) {
      results.push_back(code.fresh().id);
      returned.push_back(fixed(results.back(), own.results[index], rangeReturned(original, index)));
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

  /// A short slot will do if it holds every value that is set, or every value that is read.
  void findKinds() {
    if (convention.passing == Passing::Stack)
      return;
    std::vector<Range> set(function.locals, Range::none()), read = set;
    llvm::BitVector isWhole(function.locals, convention.shortValues.isEmpty());
    forEachStmt(function.body, [&](const Stmt& stmt) {
      for (const auto& result : llvm::enumerate(stmt.results)) {
        Range range = stmt.op == Op::SetLocal              ? stmt.operands[0].range
                      : stmt.op == Op::ReadByte            ? Range{0, UINT8_MAX}
                      : givesFlag(stmt.op, result.index()) ? Range{0, 1}
                                                           : Range();
        set[result.value()] = join(set[result.value()], range);
        // Other statements write all of a word.
        if (stmt.op != Op::SetLocal && stmt.op != Op::ReadByte)
          isWhole.set(result.value());
      }
      forEachOperandNode(stmt, [&](const Expr& node) {
        if (node.isLocal())
          read[node.immediate] = join(read[node.immediate], node.range);
      });
    });
    for (Local local = 0; local < function.locals; ++local)
      if (set[local].isFlag())
        locals[local].kind = SlotKind::Flag;
      else if (!isWhole[local] &&
               (set[local].within(convention.shortValues) || read[local].within(convention.shortValues)))
        locals[local].kind = SlotKind::Short;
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
        footprint.include(slots[local]);
    }
  }

  /// A short value would rather take a word's slot that there is anyway than add to the short ones.
  Local chooseSlot(LocalFacts& local) {
    auto isNew = [&](Local slot) {
      return indexOfSlot(slot) >= std::max(whole[kindOfSlot(slot)], footprint[kindOfSlot(slot)]);
    };
    Local slot = chooseSlot(local, local.kind);
    if (local.kind == SlotKind::Short && isNew(slot) && indexOfSlot(slot) >= plentyOfShortSlots)
      if (Local word = chooseSlot(local, SlotKind::Word); !isNew(word))
        return word;
    return slot;
  }

  Local chooseSlot(LocalFacts& local, SlotKind kind) const {
    Local lowest = slotOf(kind, local.avoided[kind]);
    llvm::BitVector taken(local.conflicts.size() + 1);
    for (Local other : local.conflicts)
      if (slots[other] - lowest < taken.size())
        taken.set(slots[other] - lowest);
    for (Local partner : local.partners) {
      Local slot = slots[partner];
      if (slot != unassigned && slot >= lowest && kindOfSlot(slot) == kind &&
          llvm::none_of(local.conflicts, [&](Local other) { return slots[other] == slot; }))
        return slot;
    }
    return lowest + taken.find_first_unset();
  }

  Module& module;
  Function& function;
  const Convention& convention;
  llvm::ArrayRef<Signature> signatures;
  llvm::ArrayRef<Footprint> callees;
  Footprint whole; ///< Of the functions before this one.
  std::vector<LocalFacts> locals;
};

} // namespace

Slots assignSlots(Module& module, Convention convention, llvm::function_ref<bool(FunctionId)> wanted) {
  assert((convention.passing == Passing::Slots || convention.shortValues.isEmpty()) && "only words travel");
  CallGraph graph(module);
  std::vector<Signature> signatures = findSignatures(module, convention);
  std::vector<Footprint> footprints(module.functions.size());
  auto shifts = [&](FunctionId id) { return convention.passing == Passing::ShiftingFrames && graph.isRecursive(id); };
  for (FunctionId id : graph.calleesFirst())
    if (shifts(id))
      footprints[id][SlotKind::Word] = std::max(module.functions[id].parameters, module.functions[id].results);
  Slots result{.parameters = std::vector<std::vector<Local>>(module.functions.size())};
  Footprint whole;
  for (FunctionId id : graph.calleesFirst()) {
    if (wanted && !wanted(id)) {
      for (FunctionId callee : graph.callees(id))
        footprints[id].include(footprints[callee]);
      continue;
    }
    Function& function = module.functions[id];
    SlotAssignment assignment(module, id, convention, signatures, footprints, whole);
    result.parameters[id].assign(assignment.slots.begin(), assignment.slots.begin() + function.parameters);
    whole.include(assignment.footprint);
    if (shifts(id))
      continue;
    footprints[id].include(assignment.footprint);
    for (FunctionId member : graph.isRecursive(id) ? graph.calleesFirst() : llvm::None)
      if (graph.inOneCycle(id, member))
        footprints[member].include(assignment.footprint);
  }
  result.isShortGlobal = findShortGlobals(module, convention.shortValues);
  result.words = whole[SlotKind::Word];
  result.shorts = whole[SlotKind::Short];
  result.flags = whole[SlotKind::Flag];
  return result;
}

} // namespace nzc::ir
