#include "backends/click4/games/variables.h"

#include "backends/click4/assembly/assembly.h"
#include "backends/click4/games/clock.h"
#include "backends/click4/games/reach.h"
#include "ir/liveness.h"

namespace nzc::click4 {

namespace {

constexpr size_t lostAtDraw = 2;

} // namespace

Variables::Variables(const Game& game) : registers{R9, R8, R11, R12, R13, R14, unitsLeft} {
  if (Reach::ofEffect(game.module, ir::DeviceEffect::Waits).isAnywhere())
    registers.pop_back();
  ir::CallGraph graph(game.module);
  std::vector<std::set<ir::FunctionId>> reached(game.module.functions.size());
  for (ir::FunctionId id : graph.calleesFirst()) {
    std::vector<ir::FunctionId> open{id};
    for (size_t next = 0; next < open.size(); ++next)
      if (reached[id].insert(open[next]).second)
        llvm::append_range(open, graph.callees(open[next]));
  }
  for (ir::FunctionId id : graph.calleesFirst())
    if (game.isNative(id))
      findConflicts(game.module.functions[id], id, reached, game.module);
  findSpans(game);
}

void Variables::findSpans(const Game& game) {
  Reach drawing = Reach::ofDevices(game.module, {DeviceOp::Draw, DeviceOp::Cover}),
        assembly = Reach::ofEffect(game.module, ir::DeviceEffect::Anything),
        tokens(game.module,
               [&](const ir::Stmt&stmt) { return stmt.op == ir::Op::Call && !game.isNative(stmt.immediate); });
  if (assembly.isAnywhere() || tokens.isAnywhere())
    spanOfOthers = Span::Anything;
  for (ir::FunctionId id = 0; id < game.module.functions.size(); ++id) {
    if (!game.isNative(id))
      continue;
    ir::Function function = game.module.functions[id];
    ir::forEachStmtWithLiveness(function, [&](ir::Stmt& stmt, ir::LiveSet live) {
      if (stmt.op != ir::Op::Device && stmt.op != ir::Op::Call)
        return;
      Span span = assembly.isIn(stmt) || tokens.isIn(stmt) ? Span::Anything
                  : drawing.isIn(stmt)                     ? Span::Drawing
                                                           : Span::Short;
      for (ir::Local result : stmt.results)
        live.reset(result);
      // The position on the screen is set before the other operands of a `DRAW` are read.
      for (const ir::Expr& operand : llvm::ArrayRef(stmt.operands).take_front(stmt.op == ir::Op::Device ? 4 : 0))
        ir::forEachNode(operand, [&](const ir::Expr& node) { node.isLocal() && (live.set(node.immediate), true); });
      for (ir::Local local : live.set_bits()) {
        Span& own = entries[{Sort::Local, id, local}].span;
        own = std::max(own, span);
      }
    });
  }
}

llvm::ArrayRef<Register> Variables::registersFor(Key key) const {
  Span span = std::get<Sort>(key) == Sort::Local ? entries.at(key).span : spanOfOthers;
  return llvm::ArrayRef(registers).drop_front(span == Span::Short     ? 0
                                              : span == Span::Drawing ? lostAtDraw
                                                                      : registers.size());
}

void Variables::findConflicts(ir::Function function, ir::FunctionId id,
                              llvm::ArrayRef<std::set<ir::FunctionId>> reached, const ir::Module& module) {
  auto local = [&](int64_t index) { return Key{Sort::Local, id, index}; };
  auto relate = [&](std::set<Key> Entry::*relation, Key a, Key b) {
    (entries[a].*relation).insert(b);
    (entries[b].*relation).insert(a);
  };
  for (ir::Local parameter = 0; parameter < function.parameters; ++parameter)
    for (ir::Local other = 0; other < parameter; ++other)
      relate(&Entry::conflicts, local(parameter), local(other));
  ir::forEachStmtWithLiveness(function, [&](ir::Stmt& stmt, ir::LiveSet live) {
    live.resize(function.locals);
    if (stmt.op == ir::Op::Call) {
      ir::LiveSet kept = live;
      ir::forEachOperandNode(stmt, [&](const ir::Expr& node) { node.isLocal() && (kept.set(node.immediate), true); });
      for (ir::FunctionId callee : reached[stmt.immediate])
        for (ir::Local theirs = 0; theirs < module.functions[callee].locals; ++theirs)
          for (ir::Local ours :
               (callee == stmt.immediate && theirs < module.functions[callee].parameters ? kept : live).set_bits())
            relate(&Entry::conflicts, local(ours), {Sort::Local, callee, theirs});
    }
    if (stmt.op == ir::Op::SetLocal && stmt.operands[0].isLocal()) {
      relate(&Entry::partners, local(stmt.results[0]), local(stmt.operands[0].immediate));
      live.reset(stmt.operands[0].immediate);
    }
    for (ir::Local result : stmt.results)
      live.set(result);
    for (ir::Local result : stmt.results)
      for (ir::Local other : live.set_bits())
        relate(&Entry::conflicts, local(result), local(other));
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

void Variables::chooseHomes(Key key) {
  Entry& entry = entries[key];
  Digits taken;
  for (const auto& [otherKey, other] : entries)
    if (std::get<Sort>(key) != Sort::Local || std::get<Sort>(otherKey) != Sort::Local ||
        entry.conflicts.contains(otherKey))
      llvm::append_range(taken, other.digits);
  while (entry.digits.size() < entry.uses.size()) {
    size_t position = entry.digits.size();
    llvm::ArrayRef<Register> allowed = registersFor(key);
    Digits barred = taken, wishes(allowed.begin(), allowed.end());
    for (Key partner : entry.partners)
      for (const auto& theirs : llvm::enumerate(entries[partner].digits))
        if (theirs.index() != position)
          barred.push_back(theirs.value());
        else if (theirs.value().home == Digit::Home::Cell || llvm::is_contained(allowed, theirs.value().index))
          wishes.insert(wishes.begin(), theirs.value());
    for (unsigned cell = assemblyCells; cell <= assemblyCells + barred.size(); ++cell)
      wishes.push_back(Digit::cell(cell));
    Digit home = *llvm::find_if(wishes, [&](Digit wish) { return !llvm::is_contained(barred, wish); });
    if (home.home == Digit::Home::Cell)
      freeCell = std::max(freeCell, home.index + 1);
    taken.push_back(entry.digits.emplace_back(home));
  }
}

bool Variables::assignHomes() {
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
    chooseHomes(key);
    std::ranges::fill(entries[key].uses, 0);
  }
  return hasGrown;
}

} // namespace nzc::click4
