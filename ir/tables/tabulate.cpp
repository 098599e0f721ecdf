// The code is run for each value of its *key*, the one thing that it reads besides constant tables.
#include "ir/call_graph.h"
#include "ir/pools/evaluator.h"
#include "ir/reached.h"
#include "ir/tables/costs.h"
#include "ir/tables/tables.h"

namespace nzc::ir {
namespace {

using Outcome = Evaluator::Outcome;

/// The costs are rough, and a table hides from later passes what the code did.
constexpr int64_t leastSaving = 10;

bool isNarrow(Range range) { return !range.isEmpty() && range.within({-256, 256}) && range.high - range.low < 256; }

/// A table with a word for each value of a key.
struct Column {
  Range keys;
  Table words = {};

  void set(int64_t key, int64_t word) {
    size_t address = mask() ? key & mask() : key - firstKey();
    words.resize(std::max(words.size(), address + 1));
    words[address] = word;
  }

  Expr lookUp(Expr key, Region region) const {
    if (rangeOf(words).isConstant() && !key.canTrap())
      return rangeOf(words).low;
    if (mask() || firstKey())
      key = mask() ? std::move(key) & mask() : std::move(key) - firstKey();
    key.range = {mask() ? 0 : keys.low - firstKey(), int64_t(words.size()) - 1};
    Expr word = load(std::move(key), region);
    word.range = rangeOf(words);
    return word;
  }

  int64_t cost() const {
    return rangeOf(words).isConstant()
               ? 0
               : int64_t(words.size()) * digitsOf(rangeOf(words)) + costOf(lookUp({Op::Local, 0, keys}, anyRegion));
  }

private:
  /// The low bits of a key that tell it from the others are cheaper to get than its distance from the first.
  int64_t mask() const { return keys.within({0, 15}) || keys.high - keys.low > 15 ? 0 : 15; }
  int64_t firstKey() const { return keys.low < 0 || keys.low > costOfAdding(keys) ? keys.low : 0; }
};

/// What some statements do for each value of their key.
struct Behaviour {
  std::map<Local, Column> outputs;
  Column failures;
  std::string error = {};
};

class Tabulation {
public:
  explicit Tabulation(Module& module) : module(module), graph(module), uses(findRegionUses(module)) {}

  void run() {
    for (FunctionId id : graph.calleesFirst()) {
      function = &module.functions[id];
      reads = countReads(function->body);
      tabulateRuns(function->body);
      forEachStmt(function->body, [&](Stmt& stmt) {
        for (Expr& operand : stmt.operands)
          tabulateTree(operand);
      });
    }
  }

private:
  Evaluator evaluator() const {
    Evaluator made(module, *function);
    for (Region region = 0; region < module.regions; ++region)
      made.unreadable[region] = !uses[region].isConstant();
    made.locals.resize(function->locals + 1);
    return made;
  }

  Expr addTable(const Column& column, Expr key) {
    module.tables[module.regions] = column.words;
    uses.emplace_back().loads = 1;
    return column.lookUp(std::move(key), module.regions++);
  }

  /// Of the constant tables that nothing else loads.
  int64_t costOfOwnTables(const Expr& expr) const {
    int64_t cost = 0;
    forEachNode(expr, [&](const Expr& node) {
      if (node.op == Op::Load && uses[node.immediate].isConstant() && uses[node.immediate].loads == 1)
        if (auto table = module.tables.find(node.immediate); table != module.tables.end())
          cost += int64_t(table->second.size()) * digitsOf(rangeOf(table->second));
    });
    return cost;
  }

  static void replaceKey(Expr& expr, const Expr& key, Local local) {
    if (expr.sameAs(key))
      return void(expr = Expr(Op::Local, local, expr.range));
    for (Expr& operand : expr.operands)
      replaceKey(operand, key, local);
  }

  std::optional<Column> columnOf(const Expr& rest, Range keys) const {
    Evaluator machine = evaluator();
    Column column{keys};
    for (int64_t key = keys.low; key <= keys.high; ++key) {
      machine.locals.back() = key;
      if (Evaluator::Word word = machine.evaluate(rest))
        column.set(key, *word);
      else if (machine.failure() != Outcome::Impossible)
        return {};
    }
    return column.words.empty() ? std::nullopt : std::optional(std::move(column));
  }

  void tabulateTree(Expr& tree) {
    int64_t bestSaving = leastSaving;
    std::optional<std::pair<Column, Expr>> best;
    forEachNode(tree, [&](const Expr& key) {
      if (&key == &tree || key.isConstant() || !isNarrow(key.range) ||
          (tree.op == Op::Load && &key == &tree.operands[0]))
        return;
      Expr rest = tree;
      replaceKey(rest, key, function->locals);
      int64_t cost = costOf(rest) + costOfOwnTables(rest);
      if (cost <= key.range.high - key.range.low)
        return;
      if (std::optional<Column> column = columnOf(rest, key.range); column && cost - column->cost() > bestSaving) {
        bestSaving = cost - column->cost();
        best.emplace(std::move(*column), key);
      }
    });
    if (best)
      tree = addTable(best->first, std::move(best->second));
    for (Expr& operand : tree.operands)
      tabulateTree(operand);
  }

  std::vector<unsigned> countReads(llvm::ArrayRef<Stmt> body) const {
    std::vector<unsigned> counts(function->locals);
    forEachExpr(body, [&](const Expr& node) { node.isLocal() && ++counts[node.immediate]; });
    return counts;
  }

  bool isPure(const Stmt& start) const {
    bool pure = true;
    forEachStmtReached(module, start, [&](const Stmt& stmt) {
      pure &= stmt.op == Op::SetLocal || stmt.op == Op::Call || info(stmt.op).kind != OpKind::Statement;
    });
    return pure;
  }

  /// The one variable that the statements read and have not assigned, with the range of all its reads.
  static std::optional<Expr> keyOf(llvm::ArrayRef<Stmt> run) {
    std::set<Local> assigned;
    std::optional<Expr> key;
    bool hasAnother = false;
    forEachStmt(run, [&](const Stmt& stmt) {
      forEachOperandNode(stmt, [&](const Expr& node) {
        bool isInput = node.op == Op::Global || (node.isLocal() && !assigned.contains(node.immediate));
        if (key && key->sameAs(node))
          key->range = join(key->range, node.range);
        else if (isInput)
          hasAnother |= std::exchange(key, Expr(node.op, node.immediate, node.range)).has_value();
      });
      assigned.insert(stmt.results.begin(), stmt.results.end());
    });
    // A callee might read a global for which the reads here have a narrower range.
    return hasAnother || (key && key->op == Op::Global && contains(run, Op::Call)) ? std::nullopt : key;
  }

  std::optional<Behaviour> observe(llvm::ArrayRef<Stmt> run, const Expr& key) const {
    constexpr size_t mostSteps = 500;
    Behaviour seen{{}, {key.range}};
    std::vector<unsigned> ownReads = countReads(run);
    std::set<Local> assigned;
    forEachStmt(run, [&](const Stmt& stmt) { assigned.insert(stmt.results.begin(), stmt.results.end()); });
    for (Local local : assigned)
      if (reads[local] > ownReads[local] || (key.isLocal() && key.immediate == local))
        seen.outputs.try_emplace(local, Column{key.range});
    Evaluator machine = evaluator();
    for (int64_t value = key.range.low; value <= key.range.high; ++value) {
      for (Local local : assigned)
        machine.locals[local].reset();
      (key.isLocal() ? machine.locals : machine.globals)[key.immediate] = value;
      machine.stepsLeft = mostSteps;
      Outcome outcome = passesGuard(machine, run) ? Outcome::Done : Outcome::Impossible;
      for (const Stmt& stmt : run)
        outcome = outcome == Outcome::Done ? machine.run(stmt) : outcome;
      if (outcome == Outcome::Stuck || (outcome == Outcome::Trapped && !noteError(seen, machine.error)))
        return {};
      if (outcome != Outcome::Impossible)
        seen.failures.set(value, outcome == Outcome::Trapped);
      for (auto& [local, column] : seen.outputs)
        if (outcome == Outcome::Done && !machine.locals[local])
          return {};
        else if (outcome == Outcome::Done)
          column.set(value, *machine.locals[local]);
    }
    bool canEnd = rangeOf(seen.failures.words).contains(0);
    return canEnd && (seen.error.empty() || isOnOneLine(run)) ? std::optional(std::move(seen)) : std::nullopt;
  }

  /// As in `if key in table: x = table[key]`, the test before the first statement of a branch may rule out some keys.
  bool passesGuard(Evaluator& machine, llvm::ArrayRef<Stmt> run) const {
    if (!guard || (run.data() != guard->body.data() && run.data() != guard->otherwise.data()))
      return true;
    Evaluator::Word truth = machine.evaluate(guard->operands[0]);
    return !truth || (*truth != 0) == (run.data() == guard->body.data());
  }

  static bool noteError(Behaviour& seen, const std::string& error) {
    return seen.error == error || std::exchange(seen.error, error).empty();
  }

  /// An error must still be reported on its line.
  bool isOnOneLine(llvm::ArrayRef<Stmt> run) const {
    bool is = true;
    for (const Stmt& start : run)
      forEachStmtReached(module, start,
                         [&](const Stmt& stmt) { is &= !stmt.place.line || stmt.place.isOnLineOf(run.back().place); });
    return is;
  }

  /// A function's cost is shared among its calls.
  int64_t costWithCallees(llvm::ArrayRef<Stmt> run) const {
    int64_t cost = costOf(run);
    forEachStmt(run, [&](const Stmt& stmt) {
      for (const Expr& operand : stmt.operands)
        cost += costOfOwnTables(operand);
      if (stmt.op == Op::Call)
        cost += costWithCallees(module.functions[stmt.immediate].body) / graph.callSites(stmt.immediate);
    });
    return cost;
  }

  static int64_t costOfTables(const Behaviour& seen) {
    int64_t cost = seen.failures.cost();
    for (const auto& [local, column] : seen.outputs)
      cost += column.cost() + costOf(Stmt{Op::SetLocal, 0, {Expr(Op::Local, local, rangeOf(column.words))}});
    return cost;
  }

  Body lookUps(const Behaviour& seen, const Expr& key, Place place) {
    Body body;
    Builder code(module, *function, body, place);
    Expr held = code.let(key);
    if (!seen.error.empty())
      code.trapIf(addTable(seen.failures, held), seen.error);
    for (const auto& [local, column] : seen.outputs)
      code.set({local}, addTable(column, held));
    return body;
  }

  /// Replaces the best run of statements that starts here, if any is worth it. Gives how many take its place.
  size_t tabulateRunAt(Body& body, size_t start) {
    constexpr size_t longestRun = 6;
    int64_t bestSaving = leastSaving;
    std::optional<std::tuple<size_t, Behaviour, Expr>> best;
    for (size_t length = 1; length <= longestRun && start + length <= body.size() && isPure(body[start + length - 1]);
         ++length) {
      llvm::ArrayRef<Stmt> run = llvm::ArrayRef(body).slice(start, length);
      std::optional<Expr> key = keyOf(run);
      if (!key || !isNarrow(key->range) || llvm::all_of(run, [](const Stmt& stmt) { return stmt.op == Op::SetLocal; }))
        continue;
      std::optional<Behaviour> seen = observe(run, *key);
      if (int64_t saving = seen ? costWithCallees(run) - costOfTables(*seen) : 0; saving > bestSaving) {
        bestSaving = saving;
        best.emplace(length, std::move(*seen), *key);
      }
    }
    if (!best)
      return 0;
    auto& [length, seen, key] = *best;
    auto first = body.begin() + ptrdiff_t(start), end = first + ptrdiff_t(length);
    Body replacement = lookUps(seen, key, end[-1].place);
    body.insert(body.erase(first, end), replacement.begin(), replacement.end());
    reads = countReads(function->body);
    return replacement.size();
  }

  void tabulateRuns(Body& body, const Stmt* owner = nullptr) {
    for (size_t start = 0; start < body.size();) {
      guard = owner && owner->op == Op::If ? owner : nullptr;
      size_t replaced = tabulateRunAt(body, start);
      if (!replaced) {
        tabulateRuns(body[start].body, &body[start]);
        tabulateRuns(body[start].otherwise, &body[start]);
      }
      start += std::max<size_t>(replaced, 1);
    }
  }

  Module& module;
  CallGraph graph;
  std::vector<RegionUse> uses;
  Function* function = nullptr;
  const Stmt* guard = nullptr; ///< The `If` that the statements in hand are a branch of.
  std::vector<unsigned> reads; ///< Of each local of that function.
};

} // namespace

void tabulate(Module& module) {
  assert(!module.hasPools && !CallGraph(module).hasRecursion());
  Tabulation(module).run();
}

} // namespace nzc::ir
