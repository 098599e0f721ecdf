#include "ir/pools/start_up.h"

#include "ir/builder.h"
#include "ir/pools/markers.h"
#include "ir/pools/object_use.h"
#include "ir/reached.h"

namespace nzc::ir {
namespace {

using Outcome = Evaluator::Outcome;

/// A loop that works out many different words takes less room than they would.
bool isWorthRunning(const Module& module, const Stmt& stmt, const StaticObjects& before, const StaticObjects& after) {
  constexpr size_t mostIrregular = 64;
  bool loops = false;
  forEachStmtReached(module, stmt, [&](const Stmt& inner) { loops |= inner.op == Op::Loop; });
  size_t irregular = 0;
  int64_t previous = 0;
  for (const auto& [cell, word] : after.cells) {
    irregular += !before.cells.contains(cell) && word != previous && word != previous + 1;
    previous = word;
  }
  return !loops || irregular <= mostIrregular;
}

/// Leaves the variables as running the statement did. The address of an item is still to be worked out.
void replaceByResults(Builder& code, Stmt& stmt, const Evaluator& before, const Evaluator& after) {
  auto isNew = [](Evaluator::Word old, Evaluator::Word word) { return word && word != old; };
  if (stmt.results.size() == 1 && Evaluator::isItemAddress(after.locals[stmt.results[0]].value_or(0)))
    return code.emit(std::move(stmt));
  for (Local local = 0; local < after.locals.size(); ++local)
    if (isNew(before.locals[local], after.locals[local]) && !Evaluator::isItemAddress(*after.locals[local]))
      code.set({local}, *after.locals[local]);
  for (unsigned global = 0; global < after.globals.size(); ++global)
    if (isNew(before.globals[global], after.globals[global]))
      code.setGlobal(global, *after.globals[global]);
}

/// Forgets what a statement that stays may change, and keeps later ones from changing what it may see.
void passOver(const Module& module, const Stmt& stays, Evaluator& known) {
  llvm::ArrayRef<Stmt> alone = stays;
  forEachStmt(alone, [&](const Stmt& stmt) {
    for (Local result : stmt.results)
      known.locals[result].reset();
  });
  forEachStmtReached(module, stays, [&](const Stmt& stmt) {
    forEachOperandNode(stmt, [&](const Expr& node) {
      if (node.op == Op::Load)
        known.unwritable.set(node.immediate);
    });
    if (marker::is(module, stmt, marker::make))
      known.closedPools.insert(marker::poolOf(stmt));
    if (stmt.op == Op::SetGlobal)
      known.globals[stmt.immediate].reset();
    if (stmt.op == Op::Store) {
      known.unreadable.set(stmt.immediate);
      known.unwritable.set(stmt.immediate);
    }
  });
}

/// Statements in a row that make objects of constants.
struct Display {
  const Function* function;
  llvm::MutableArrayRef<Stmt> statements;
  std::set<unsigned> pools = {};
};

void findDisplays(const Module& module, const Function& function, Body& body, std::vector<Display>& found) {
  auto isPlain = [](const Stmt& stmt) {
    return llvm::is_contained(std::array{Op::SetLocal, Op::Store, Op::Device}, stmt.op);
  };
  for (size_t start = 0; start < body.size(); ++start) {
    findDisplays(module, function, body[start].body, found);
    findDisplays(module, function, body[start].otherwise, found);
    if (!marker::is(module, body[start], marker::make))
      continue;
    Evaluator trial(module, function);
    size_t end = start;
    for (size_t next = start; next < body.size() && isPlain(body[next]) && trial.run(body[next]) == Outcome::Done;)
      end = body[next++].op == Op::Store ? next : end;
    if (end == start)
      continue;
    Display& display = found.emplace_back(Display{&function, llvm::MutableArrayRef(body).slice(start, end - start)});
    for (const Stmt& stmt : display.statements)
      if (marker::is(module, stmt, marker::make))
        display.pools.insert(marker::poolOf(stmt));
    start = end - 1;
  }
}

/// Those that some code outside the displays writes.
std::set<unsigned> findChangingPools(const Module& module, llvm::ArrayRef<Display> displays) {
  std::set<const Stmt*> inDisplays;
  for (const Display& display : displays)
    for (const Stmt& stmt : display.statements)
      inDisplays.insert(&stmt);
  std::set<unsigned> changing;
  for (const Function& function : module.functions)
    forEachStmt(function.body, [&](const Stmt& stmt) {
      if (stmt.op == Op::Store && module.poolOfRegion.contains(stmt.immediate) && !inDisplays.contains(&stmt))
        changing.insert(module.poolOfRegion.at(stmt.immediate));
    });
  return changing;
}

} // namespace

void makeConstantObjects(Module& module, StaticObjects& objects) {
  std::vector<Display> displays;
  for (Function& function : module.functions)
    findDisplays(module, function, function.body, displays);
  ObjectUse use(module, objects.shapes);
  for (size_t count = SIZE_MAX; std::exchange(count, displays.size()) > displays.size();) {
    std::set<unsigned> changing = findChangingPools(module, displays);
    std::erase_if(displays, [&](const Display& display) {
      return llvm::any_of(display.pools,
                          [&](unsigned pool) { return changing.contains(pool) || use.isCompared(pool); });
    });
  }
  for (const Display& display : displays) {
    Evaluator evaluator(module, *display.function);
    evaluator.objects = std::move(objects);
    for (Stmt& stmt : display.statements) {
      evaluator.run(stmt);
      if (marker::is(module, stmt, marker::make))
        stmt = {Op::SetLocal, 0, {*evaluator.locals[stmt.results[0]]}, stmt.results, stmt.place};
      else if (stmt.op == Op::Store)
        stmt = {.op = Op::If, .operands = {0}, .place = stmt.place};
    }
    objects = std::move(evaluator.objects);
  }
}

void runTopLevel(Module& module, StaticObjects& objects, llvm::ArrayRef<Region> leftToCode) {
  Function& entry = module.functions[0];
  Evaluator known(module, entry);
  known.objects = std::move(objects);
  std::ranges::fill(known.globals, 0);
  for (Region region : leftToCode)
    known.unwritable.set(region);
  Body out;
  for (Stmt& stmt : entry.body) {
    Builder code(module, entry, out, stmt.place);
    Evaluator trial = known;
    if (trial.run(stmt) == Outcome::Done && isWorthRunning(module, stmt, known.objects, trial.objects)) {
      replaceByResults(code, stmt, known, trial);
      known = std::move(trial);
    } else {
      passOver(module, stmt, known);
      out.push_back(std::move(stmt));
    }
  }
  entry.body = std::move(out);
  objects = std::move(known.objects);
}

} // namespace nzc::ir
