// Each round of such a loop reads the next item of the old list, and then writes at most the next of the new one. So it
// never writes over an item that it has yet to read.
#include "ir/pools/in_place.h"

#include "ir/lowering/outline.h"
#include "ir/pools/markers.h"
#include "ir/pools/object_use.h"
#include "ir/reached.h"

namespace nzc::ir {
namespace {

bool isLocal(const Expr& expr, Local local) { return expr.isLocal() && expr.immediate == local; }

/// A `make` marker, the statements after it, and the first loop.
class Filter {
public:
  Filter(const Module& module, const std::set<Region>& itemRegions, llvm::ArrayRef<Stmt> statements)
      : module(module), itemRegions(itemRegions), pool(marker::poolOf(statements.front())),
        made(statements.front().results[0]), before(statements.drop_front().drop_back()), loop(statements.back()) {}

  /// The slot of the list that the loop reads, if it has that form.
  std::optional<Expr> findSource() {
    if (!isSelfContained(loop) || !llvm::all_of(before, [&](const Stmt& stmt) { return isHarmless(stmt); }))
      return {};
    for (const Stmt& stmt : loop.body)
      follow(stmt, /*isInEachRound=*/true);
    if (!hasForm || !source || !target)
      return {};
    const Expr &slot = source->operands[1], &readAt = source->operands[2], &writtenAt = target->operands[2];
    bool isSteady = slot.isLocal() ? !steps.contains(slot.immediate)
                                   : slot.op == Op::Global && !globalsSet.contains(slot.immediate);
    bool isOrdered = countsFromZero(readAt) && countsFromZero(writtenAt) && steps[readAt.immediate].isInEachRound &&
                     steps[writtenAt.immediate].followsTarget;
    return isSteady && isOrdered && !steps.contains(made) ? std::optional(slot) : std::nullopt;
  }

private:
  /// How the loop assigns a local.
  struct Step {
    bool isOnlyByOne = false, isInEachRound = false, followsTarget = false;
  };

  bool isOwn(int64_t region) const {
    return module.poolOfRegion.contains(region) && module.poolOfRegion.at(region) == pool;
  }

  bool isHarmless(const Stmt& stmt) const {
    bool readsNew = false;
    forEachOperandNode(stmt, [&](const Expr& node) { readsNew |= isLocal(node, made); });
    return !readsNew &&
           (marker::is(module, stmt, marker::room) || (stmt.op == Op::SetLocal && stmt.results[0] != made));
  }

  bool countsFromZero(const Expr& index) {
    auto first = llvm::find_if(llvm::reverse(before), [&](const Stmt& stmt) {
      return stmt.op == Op::SetLocal && isLocal(index, stmt.results[0]);
    });
    return first != before.rend() && first->operands[0].is(0) && steps[index.immediate].isOnlyByOne;
  }

  bool touchesPool(const Stmt& stmt) const {
    bool does = (marker::namesPool(module, stmt) && marker::poolOf(stmt) == pool) ||
                (stmt.op == Op::Store && isOwn(stmt.immediate));
    forEachOperandNode(stmt, [&](const Expr& node) { does |= node.op == Op::Load && isOwn(node.immediate); });
    return does;
  }

  void noteAssignments(const Stmt& stmt, bool isInEachRound) {
    for (Local result : stmt.results) {
      const Expr* sum = stmt.op == Op::SetLocal && stmt.operands[0].op == Op::Add ? stmt.operands.data() : nullptr;
      bool isFirst = !steps.contains(result);
      steps[result] = {isFirst && sum && isLocal(sum->operands[0], result) && sum->operands[1].is(1), isInEachRound,
                       target != nullptr};
    }
  }

  /// For an inner loop or a call, which may run any number of times.
  void passOver(const Stmt& start) {
    forEachStmtReached(module, start, [&](const Stmt& stmt) {
      hasForm &= !touchesPool(stmt);
      if (stmt.op == Op::SetGlobal)
        globalsSet.insert(stmt.immediate);
    });
    llvm::ArrayRef<Stmt> alone = start;
    forEachStmt(alone, [&](const Stmt& stmt) {
      for (Local result : stmt.results)
        steps[result] = {};
    });
  }

  void follow(const Stmt& stmt, bool isInEachRound) {
    if (stmt.op == Op::Loop || stmt.op == Op::Call)
      return passOver(stmt);
    forEachOperandNode(stmt, [&](const Expr& node) {
      if (node.op == Op::Load && isOwn(node.immediate))
        hasForm &= itemRegions.contains(node.immediate) ? !hasStored : !isLocal(node.operands[0], made);
    });
    if (stmt.op == Op::Store && isOwn(stmt.immediate)) {
      hasForm &= itemRegions.contains(stmt.immediate) && target && isLocal(stmt.operands[0], target->results[0]);
      hasStored = true;
    }
    if (stmt.op == Op::SetGlobal)
      globalsSet.insert(stmt.immediate);
    if (marker::is(module, stmt, marker::item) && marker::poolOf(stmt) == pool)
      hasForm &= !std::exchange(isLocal(stmt.operands[1], made) ? target : source, &stmt);
    hasForm &= !marker::is(module, stmt, marker::make) || marker::poolOf(stmt) != pool;
    noteAssignments(stmt, isInEachRound);
    for (const Stmt& inner : llvm::concat<const Stmt>(stmt.body, stmt.otherwise))
      follow(inner, false);
  }

  const Module& module;
  const std::set<Region>& itemRegions;
  unsigned pool;
  Local made;
  llvm::ArrayRef<Stmt> before;
  const Stmt& loop;
  const Stmt *source = nullptr, *target = nullptr; ///< The markers of the items.
  std::map<int64_t, Step> steps;
  std::set<int64_t> globalsSet;
  bool hasForm = true, hasStored = false;
};

/// Asks as if the new list were made only after the loop.
bool isAnotherNeededAfter(const Module& module, const PoolShapes& shapes, Body& body, size_t maker, size_t loop) {
  const Stmt* probe = &*body.insert(body.begin() + ptrdiff_t(loop) + 1, Stmt(body[maker]));
  ObjectUse use(module, shapes);
  bool isNeeded = llvm::any_of(
      use.makers(), [&](const ObjectUse::Maker& each) { return each.stmt == probe && use.outlasts(each.pool, each); });
  body.erase(body.begin() + ptrdiff_t(loop) + 1);
  return isNeeded;
}

void filterInPlace(Module& module, const PoolShapes& shapes, const std::set<Region>& itemRegions, Body& body) {
  for (size_t maker = 0; maker < body.size(); ++maker) {
    filterInPlace(module, shapes, itemRegions, body[maker].body);
    filterInPlace(module, shapes, itemRegions, body[maker].otherwise);
    if (!marker::is(module, body[maker], marker::make) || shapes.at(marker::poolOf(body[maker])).slots)
      continue;
    size_t loop = maker;
    while (loop < body.size() && body[loop].op != Op::Loop)
      ++loop;
    if (loop == body.size())
      continue;
    std::optional<Expr> source =
        Filter(module, itemRegions, llvm::ArrayRef(body).slice(maker, loop - maker + 1)).findSource();
    if (!source || isAnotherNeededAfter(module, shapes, body, maker, loop))
      continue;
    body[maker] = {Op::SetLocal, 0, {*source}, body[maker].results, body[maker].place};
    std::rotate(&body[maker], &body[maker + 1], &body[loop]);
  }
}

} // namespace

void filterInPlace(Module& module, const PoolShapes& shapes, const std::set<Region>& itemRegions) {
  for (Function& function : module.functions)
    filterInPlace(module, shapes, itemRegions, function.body);
}

} // namespace nzc::ir
