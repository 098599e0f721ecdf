// Copy propagation and common subexpressions in one forward walk.
//
// Each place has the time of its last write. A fact "this local holds that expression" is good while no place in it
// was written after the fact was made, and is dropped at the end of the body that made it. A store of a local makes one
// too: the local holds what a load from there would give.
#include "ir/passes/reuse_values.h"

#include "ir/builder.h"
#include "ir/passes/effects.h"
#include "ir/passes/passes.h"

namespace nzc::ir {
namespace {

using Filter = llvm::function_ref<bool(const Expr&)>;

class ValueReuse {
public:
  ValueReuse(const Effects& effects, Function& function, Filter isWanted)
      : effects(effects), isWanted(isWanted), writeTimes(effects.places(function)), copies(function.locals),
        cheap(function.locals) {
    walk(function.body);
  }

private:
  struct Fact {
    Local holder = 0;
    const Expr* value = nullptr;
    unsigned time = 0;
  };

  bool holds(const Fact& fact) const {
    if (!fact.value || writeTimes[effects.placeOfLocal(fact.holder)] > fact.time)
      return false;
    bool unchanged = true;
    forEachNode(*fact.value, [&](const Expr& node) {
      if (std::optional<size_t> place = effects.placeRead(node))
        unchanged &= writeTimes[*place] < fact.time;
    });
    return unchanged;
  }

  /// Looks through locals to the cheap expressions that they hold, such as the `i + 1` of two subscripts.
  bool areEqual(const Expr& a, const Expr& b, unsigned depth = 0) const {
    constexpr unsigned deepest = 8;
    if (a.sameAs(b) || depth > deepest)
      return depth <= deepest;
    for (auto [one, other] : {std::pair(&a, &b), std::pair(&b, &a)})
      if (one->isLocal() && holds(cheap[one->immediate]))
        return areEqual(*cheap[one->immediate].value, *other, depth + 1);
    return a.op == b.op && a.immediate == b.immediate &&
           (a.safety == Safety::Wrapping) == (b.safety == Safety::Wrapping) && !a.operands.empty() &&
           std::ranges::equal(a.operands, b.operands,
                              [&](const Expr& x, const Expr& y) { return areEqual(x, y, depth + 1); });
  }

  void reuse(Expr& node) const {
    constexpr size_t factsSearched = 64;
    if (node.isLocal() && holds(copies[node.immediate])) {
      const Expr& source = *copies[node.immediate].value;
      node = source.isConstant() ? source : Expr(source.op, source.immediate, meet(node.range, source.range));
    } else if (!node.operands.empty() && isWanted(node)) {
      for (const Fact& fact : llvm::reverse(llvm::ArrayRef(kept).take_back(factsSearched)))
        if (fact.value->op == node.op && fact.value->immediate == node.immediate && areEqual(*fact.value, node) &&
            holds(fact))
          return void(node = Expr(Op::Local, fact.holder, node.range));
    }
  }

  void noteWrites(const Stmt& stmt) {
    ++clock;
    effects.forEachPlaceWritten(stmt, [&](size_t place) { writeTimes[place] = clock; });
  }

  void noteStored(const Stmt& store) {
    const Expr& loaded = loadsOfStored.emplace_back(load(store.operands[0], store.immediate));
    // The fact is later than the store itself, which is the last write to its region.
    if (isWanted(loaded) && !contains(store.operands[0], Op::Load))
      kept.push_back({Local(store.operands[1].immediate), &loaded, ++clock});
  }

  void walk(Body& body) {
    size_t keptBefore = kept.size();
    for (Stmt& stmt : body) {
      forEachOperandNode(stmt, [&](Expr& node) { reuse(node); });
      noteWrites(stmt);
      if (stmt.op == Op::Loop)
        forEachStmt(stmt.body, [&](const Stmt& inner) { noteWrites(inner); });
      if (stmt.op == Op::SetLocal) {
        Fact fact{stmt.results[0], stmt.operands.data(), clock};
        if (info(fact.value->op).kind == OpKind::Leaf)
          copies[fact.holder] = fact;
        else if (isWanted(*fact.value))
          kept.push_back(fact);
        else if (!contains(*fact.value, Op::Load) && !contains(*fact.value, Op::Root))
          cheap[fact.holder] = fact;
      }
      if (stmt.op == Op::Store && stmt.operands[1].isLocal())
        noteStored(stmt);
      walk(stmt.body);
      walk(stmt.otherwise);
    }
    kept.resize(keptBefore);
    for (const Stmt& stmt : body)
      if (stmt.op == Op::SetLocal)
        copies[stmt.results[0]] = cheap[stmt.results[0]] = {};
  }

  const Effects& effects;
  Filter isWanted;
  std::vector<unsigned> writeTimes;
  std::vector<Fact> copies, cheap, kept;
  std::deque<Expr> loadsOfStored;
  unsigned clock = 0;
};

void giveSlowValuesLocals(Module& module, Function& function, Filter isWanted) {
  hoistNodes(module, function, isWanted, [](Builder& builder, Expr node) { return builder.share(std::move(node)); });
  // The address is computed first, so a value that can trap has to stay behind one that can.
  rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
    if (stmt.op == Op::Store && !(stmt.operands[0].canTrap() && stmt.operands[1].canTrap()))
      stmt.operands[1] = Builder(module, function, out, stmt.place).share(std::move(stmt.operands[1]));
    out.push_back(std::move(stmt));
  });
}

/// What a block computes before anything can leave it is then still known after it.
void moveStartsOutOfBlocks(Function& function) {
  rewriteStmts(function.body, [](Stmt& stmt, Body& out) {
    if (stmt.op == Op::Block) {
      auto rest = llvm::find_if(stmt.body, [](const Stmt& inner) { return inner.op != Op::SetLocal; });
      std::move(stmt.body.begin(), rest, std::back_inserter(out));
      stmt.body.erase(stmt.body.begin(), rest);
    }
    out.push_back(std::move(stmt));
  });
}

} // namespace

void reuseValues(Module& module) {
  Effects effects(module);
  for (Function& function : module.functions) {
    giveSlowValuesLocals(module, function, isWorthKeeping);
    ValueReuse(effects, function, isWorthKeeping);
  }
}

void reuseValuesThat(Module& module, Filter isDear) {
  assert(!contains(module, Op::Root) && !contains(module, Op::RootCount));
  auto isWanted = [&](const Expr& node) { return isWorthKeeping(node) || isDear(node); };
  Effects effects(module);
  for (Function& function : module.functions) {
    giveSlowValuesLocals(module, function, isWanted);
    moveStartsOutOfBlocks(function);
    ValueReuse(effects, function, isWanted);
  }
}

} // namespace nzc::ir
