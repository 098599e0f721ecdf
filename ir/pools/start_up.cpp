#include "ir/pools/start_up.h"

#include "ir/builder.h"
#include "ir/pools/holders.h"
#include "ir/pools/markers.h"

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

class StartUp {
public:
  StartUp(Module& module, const Families& families, std::set<unsigned>& lonePools)
      : module(module), families(families), lonePools(lonePools), known(module, module.functions[0]) {
    known.lonePools = lonePools;
    std::ranges::fill(known.globals, 0);
  }

  StaticObjects run() {
    runTopLevel();
    makeConstantObjects();
    return std::move(known.objects);
  }

private:
  void runTopLevel() {
    Function& entry = module.functions[0];
    Body out;
    bool goesOn = true;
    for (Stmt& stmt : entry.body) {
      Builder code(module, entry, out, stmt.place);
      Evaluator trial = known;
      if (goesOn && trial.run(stmt) == Outcome::Done && isWorthRunning(module, stmt, known.objects, trial.objects)) {
        replaceByResults(code, stmt, known, trial);
        known = std::move(trial);
        continue;
      }
      goesOn = goesOn && passOver(stmt);
      out.push_back(std::move(stmt));
    }
    entry.body = std::move(out);
  }

  /// Forgets what a statement that stays may change. False if it makes objects, as then no later slot is known.
  bool passOver(const Stmt& stays) {
    bool makesObjects = false, seesObjects = false;
    llvm::ArrayRef<Stmt> alone = stays;
    forEachStmt(alone, [&](const Stmt& stmt) {
      for (Local result : stmt.results)
        known.locals[result].reset();
    });
    forEachStmtReached(module, stays, [&](const Stmt& stmt) {
      makesObjects |= marker::is(module, stmt, marker::make);
      seesObjects |= stmt.op == Op::Store;
      forEachOperandNode(stmt, [&](const Expr& node) { seesObjects |= node.op == Op::Load; });
      if (stmt.op == Op::SetGlobal)
        known.globals[stmt.immediate].reset();
      if (stmt.op == Op::Store)
        known.changingRegions.set(stmt.immediate);
    });
    for (unsigned pool : llvm::make_second_range(module.poolOfRegion))
      if (seesObjects)
        known.objects.pools[pool].firstUnseen = known.objects.pools[familyOf(families, pool)].slots;
    return !makesObjects;
  }

  /// Statements in a row that make objects of constants.
  struct Display {
    const Function* function;
    llvm::MutableArrayRef<Stmt> statements;
    std::set<unsigned> families;
  };

  Evaluator evaluatorFor(const Function& function) const {
    Evaluator evaluator(module, function);
    evaluator.objects = known.objects;
    evaluator.changingRegions.set();
    for (unsigned pool : llvm::make_second_range(module.poolOfRegion))
      evaluator.objects.pools[pool].firstUnseen = evaluator.objects.pools[familyOf(families, pool)].slots;
    return evaluator;
  }

  void findDisplays(const Function& function, Body& body, std::vector<Display>& found) const {
    for (size_t start = 0; start < body.size(); ++start) {
      findDisplays(function, body[start].body, found);
      findDisplays(function, body[start].otherwise, found);
      if (!marker::is(module, body[start], marker::make))
        continue;
      Evaluator trial = evaluatorFor(function);
      Display display{&function, {}, {}};
      size_t end = start;
      for (size_t next = start; next < body.size() && isPlain(body[next]) && trial.run(body[next]) == Outcome::Done;)
        end = body[next++].op == Op::Store ? next : end;
      display.statements = llvm::MutableArrayRef(body).slice(start, end - start);
      for (const Stmt& stmt : display.statements)
        if (marker::is(module, stmt, marker::make))
          display.families.insert(marker::poolOf(stmt));
      if (end > start)
        found.push_back(std::move(display));
      start = std::max(start + 1, end) - 1;
    }
  }

  static bool isPlain(const Stmt& stmt) { return stmt.op == Op::SetLocal || stmt.op == Op::Store || stmt.op == Op::Device; }

  /// Those with an object that some other code may write, or tell from a copy.
  std::set<unsigned> findChangingFamilies(llvm::ArrayRef<Display> displays) const {
    std::set<const Stmt*> inDisplays;
    for (const Display& display : displays)
      for (const Stmt& stmt : display.statements)
        inDisplays.insert(&stmt);
    std::set<unsigned> changing = findComparedPools(module);
    for (const Function& function : module.functions)
      forEachStmt(function.body, [&](const Stmt& stmt) {
        auto pool = stmt.op == Op::Store ? module.poolOfRegion.find(stmt.immediate) : module.poolOfRegion.end();
        if (pool != module.poolOfRegion.end() && !inDisplays.contains(&stmt))
          changing.insert(familyOf(families, pool->second));
      });
    return changing;
  }

  void makeConstantObjects() {
    std::vector<Display> displays;
    for (Function& function : module.functions)
      findDisplays(function, function.body, displays);
    for (size_t count = SIZE_MAX; std::exchange(count, displays.size()) > displays.size();) {
      std::set<unsigned> changing = findChangingFamilies(displays);
      std::erase_if(displays, [&](const Display& display) {
        return llvm::any_of(display.families, [&](unsigned family) { return changing.contains(family); });
      });
    }
    for (const Display& display : displays) {
      Evaluator evaluator = evaluatorFor(*display.function);
      for (Stmt& stmt : display.statements) {
        evaluator.run(stmt);
        if (marker::is(module, stmt, marker::make))
          stmt = {Op::SetLocal, 0, {*evaluator.locals[stmt.results[0]]}, stmt.results, stmt.place};
        else if (stmt.op == Op::Store)
          stmt = {.op = Op::If, .operands = {0}, .place = stmt.place};
      }
      known.objects = std::move(evaluator.objects);
      for (unsigned family : display.families)
        lonePools.erase(family);
    }
  }

  Module& module;
  const Families& families;
  std::set<unsigned>& lonePools;
  Evaluator known;
};

} // namespace

StaticObjects makeStaticObjects(Module& module, const Families& families, std::set<unsigned>& lonePools) {
  return StartUp(module, families, lonePools).run();
}

} // namespace nzc::ir
