#include "backends/click4/games/variables.h"

#include "backends/click4/assembly/assembly.h"
#include "ir/call_graph.h"
#include "ir/liveness.h"

namespace nzc::click4 {

Variables::Variables(ir::Module module) {
  ir::CallGraph graph(module);
  std::vector<std::set<ir::FunctionId>> reached(module.functions.size());
  for (ir::FunctionId id : graph.calleesFirst())
    findConflicts(module, id, reached);
}

void Variables::findConflicts(ir::Module& module, ir::FunctionId id, std::vector<std::set<ir::FunctionId>>& reached) {
  auto local = [&](int64_t index) { return Key{Sort::Local, id, index}; };
  auto relate = [&](std::set<Key> Entry::*relation, Key a, Key b) {
    (entries[a].*relation).insert(b);
    (entries[b].*relation).insert(a);
  };
  ir::Function& function = module.functions[id];
  reached[id].insert(id);
  for (ir::Local parameter = 0; parameter < function.parameters; ++parameter)
    for (ir::Local other = 0; other < parameter; ++other)
      relate(&Entry::conflicts, local(parameter), local(other));
  ir::forEachStmtWithLiveness(function, [&](ir::Stmt& stmt, ir::LiveSet live) {
    live.resize(function.locals);
    if (stmt.op == ir::Op::Call) {
      reached[id].insert(reached[stmt.immediate].begin(), reached[stmt.immediate].end());
      ir::LiveSet kept = live;
      ir::forEachOperandNode(stmt, [&](const ir::Expr& node) { node.isLocal() && (kept.set(node.immediate), true); });
      for (ir::FunctionId callee : reached[stmt.immediate])
        for (ir::Local theirs = 0; theirs < module.functions[callee].locals; ++theirs)
          for (ir::Local ours :
               (callee == stmt.immediate && theirs < module.functions[callee].parameters ? kept : live).set_bits())
            relate(&Entry::conflicts, local(ours), {Sort::Local, callee, theirs});
    }
    for (ir::Local result : stmt.results)
      live.set(result);
    for (ir::Local result : stmt.results)
      for (ir::Local other : live.set_bits())
        relate(&Entry::conflicts, local(result), local(other));
    if (stmt.op == ir::Op::SetLocal && stmt.operands[0].isLocal())
      relate(&Entry::partners, local(stmt.results[0]), local(stmt.operands[0].immediate));
  });
}

Digits Variables::read(Key key, size_t count) {
  Entry& entry = entries[key];
  entry.uses.resize(std::max(entry.uses.size(), count));
  for (size_t index = 0; index < count; ++index)
    ++entry.uses[index];
  Digits digits = entry.digits;
  digits.resize(count, Digit::cell(0));
  return digits;
}

void Variables::chooseHomes(Key key, llvm::ArrayRef<Register> registers) {
  Entry& entry = entries[key];
  Digits taken;
  for (const auto& [otherKey, other] : entries)
    if (std::get<Sort>(key) != Sort::Local || std::get<Sort>(otherKey) != Sort::Local ||
        entry.conflicts.contains(otherKey))
      llvm::append_range(taken, other.digits);
  while (entry.digits.size() < entry.uses.size()) {
    Digits wishes;
    for (Key partner : entry.partners)
      if (const Digits& theirs = entries[partner].digits; entry.digits.size() < theirs.size())
        wishes.push_back(theirs[entry.digits.size()]);
    llvm::append_range(wishes, registers);
    for (unsigned cell = assemblyCells; cell <= assemblyCells + taken.size(); ++cell)
      wishes.push_back(Digit::cell(cell));
    Digit home = *llvm::find_if(wishes, [&](Digit wish) { return !llvm::is_contained(taken, wish); });
    if (home.home == Digit::Home::Cell)
      freeCell = std::max(freeCell, home.index + 1);
    taken.push_back(entry.digits.emplace_back(home));
  }
}

bool Variables::assignHomes(llvm::ArrayRef<Register> registers) {
  bool hasGrown = false;
  std::vector<std::pair<double, Key>> order;
  for (auto& [key, entry] : entries) {
    hasGrown |= entry.uses.size() > entry.digits.size();
    entry.digits.clear();
    // A register that a long-lived variable takes is lost to many others.
    size_t rivals = std::get<Sort>(key) == Sort::Local ? entry.conflicts.size() : entries.size();
    if (!entry.uses.empty())
      order.emplace_back(-double(entry.uses[0]) / double(rivals + 1), key);
  }
  llvm::sort(order);
  freeCell = assemblyCells;
  for (Key key : llvm::make_second_range(order)) {
    chooseHomes(key, registers);
    std::ranges::fill(entries[key].uses, 0);
  }
  return hasGrown;
}

} // namespace nzc::click4
