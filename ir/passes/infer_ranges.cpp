// Abstract interpretation of the whole module over `Range`.
//
// Locals are followed along the control flow. Parameters, results, globals, regions and loop heads each have one
// range for the whole run, which only grows; the module is walked until none does, and once more to write the result.
#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/long_integers.h"
#include "ir/passes/passes.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::ir {
namespace {

/// A range that many places feed. Its first few changes are exact, since most settle by then.
struct Summary {
  Range range = Range::none();
  unsigned changes = 0;
};

/// The ranges of the locals, with a log so that a branch can be undone in time proportional to its changes.
class LocalRanges {
public:
  /// How one path differs from the state at some mark; empty if no such path exists.
  using Path = std::optional<llvm::SmallDenseMap<Local, Range, 8>>;

  void reset(unsigned locals) {
    ranges.assign(locals, Range::none());
    log.clear();
    isReachable = true;
  }
  Range operator[](Local local) const { return ranges[local]; }
  void set(Local local, Range range) {
    if (range != ranges[local])
      log.emplace_back(local, std::exchange(ranges[local], range));
  }
  size_t mark() const { return log.size(); }

  /// Joins the current state into `path`, which started at `mark`.
  void addTo(Path& path, size_t mark) const {
    if (!isReachable)
      return;
    bool isFirst = !path;
    if (isFirst)
      path.emplace();
    for (auto [local, before] : llvm::drop_begin(log, mark))
      path->try_emplace(local, isFirst ? Range::none() : before);
    for (auto& [local, range] : *path)
      range = join(range, ranges[local]);
  }

  void undo(size_t mark) {
    assert(mark <= log.size());
    for (; log.size() > mark; log.pop_back())
      ranges[log.back().first] = log.back().second;
    isReachable = true;
  }

  void continueWith(const Path& path, size_t mark) {
    undo(mark);
    isReachable = path.has_value();
    if (path)
      for (auto [local, range] : *path)
        set(local, range);
  }

  bool isReachable = true;

private:
  std::vector<Range> ranges;
  std::vector<std::pair<Local, Range>> log;
};

/// A target with no more words than this must say so in `addressBits`. The library then picks a shorter allocator.
constexpr int64_t tinyHeap = 1024;

class RangeInference {
public:
  explicit RangeInference(Module& module)
      : module(module), graph(module), functions(module.functions.size()), globals(module.globals, {Range::exactly(0)}),
        regions(module.regions) {
    regions[anyRegion].range = module.word();
    for (int64_t word : module.data)
      regions[textRegion].range = join(regions[textRegion].range, Range::exactly(word));
    for (const auto& [region, table] : module.tables)
      regions[region].range = join(regions[region].range, rangeOf(table));
    for (FunctionId id : graph.calleesFirst()) {
      const Function& function = module.functions[id];
      functions[id].isCalled = graph.isRoot(id);
      functions[id].parameters.assign(function.parameters, {graph.isRoot(id) ? module.word() : Range::none()});
      functions[id].results.resize(function.results);
      functions[id].loopHeads.resize(function.labels);
    }
  }

  void run() {
    for (grew = true; std::exchange(grew, false);)
      walkModule();
    isSettled = true;
    walkModule();
  }

private:
  struct FunctionFacts {
    bool isCalled = false, returns = false;
    unsigned lastWalk = 0;
    std::vector<Summary> parameters, results;
    std::vector<llvm::SmallDenseMap<Local, Summary, 2>> loopHeads;
  };

  struct Target {
    size_t mark = 0;
    LocalRanges::Path arrivals;
  };

  /// The state of one function's walk.
  struct Walk {
    FunctionFacts& facts;
    LocalRanges locals = {};
    std::vector<Target> targets = {};
  };

  void feed(Summary& summary, Range range) {
    constexpr unsigned exactChanges = 2;
    if (range.within(summary.range))
      return;
    summary.range =
        ++summary.changes <= exactChanges ? join(summary.range, range) : widen(summary.range, range, module.wordBits);
    grew = true;
  }

  void walkModule() {
    ++round;
    for (FunctionId id : llvm::reverse(graph.calleesFirst()))
      if (functions[id].isCalled)
        walkFunction(id);
  }

  void walkFunction(FunctionId id) {
    if (std::exchange(functions[id].lastWalk, round) == round)
      return;
    Function& function = module.functions[id];
    Walk inner{functions[id]};
    inner.locals.reset(function.locals);
    inner.targets.resize(function.labels);
    for (Local parameter = 0; parameter < function.parameters; ++parameter)
      inner.locals.set(parameter, inner.facts.parameters[parameter].range);
    Walk* outer = std::exchange(here, &inner);
    walk(function.body);
    here = outer;
  }

  Range rangeOfLeaf(const Expr& expr) const {
    switch (expr.op) {
    case Op::Const: return Range::exactly(expr.immediate);
    // A local that was never set is read only where its value does not matter.
    case Op::Local: return here->locals[expr.immediate].isEmpty() ? Range::exactly(0) : here->locals[expr.immediate];
    case Op::Global: return globals[expr.immediate].range;
    case Op::Load: return regions[expr.immediate].range;
    case Op::Root: return module.word();
    case Op::HeapEnd: return {module.addresses().high > tinyHeap ? tinyHeap + 1 : 0, module.addresses().high};
    default: return module.addresses();
    }
  }

  Range evaluateNode(Expr& expr, bool annotate) {
    Range operands[2] = {Range::exactly(0), Range::exactly(0)};
    assert(expr.operands.size() <= std::size(operands));
    for (size_t index = 0; index < expr.operands.size(); ++index)
      operands[index] = evaluateNode(expr.operands[index], annotate);
    RangeOutcome outcome = isArithmetic(expr.op)
                               ? evaluate(expr.op, expr.safety, module.wordBits, operands[0], operands[1])
                               : RangeOutcome{rangeOfLeaf(expr)};
    Range range = meet(outcome.range, expr.range);
    if (annotate) {
      expr.range = range.isEmpty() ? meet(expr.range, module.word()) : range;
      if (!outcome.canFail && !range.isEmpty())
        expr.safety = Safety::Proven;
    }
    return range;
  }

  /// Narrows the locals in `expr`, knowing that its value lies in `range`.
  void assume(Expr& expr, Range range) {
    LocalRanges& locals = here->locals;
    range = meet(range, evaluateNode(expr, false));
    if (range.isEmpty()) {
      locals.isReachable = false;
    } else if (expr.isLocal()) {
      locals.set(expr.immediate, range);
    } else if (expr.op == Op::Not && range.isConstant()) {
      assumeTruth(expr.operands[0], !range.low);
    } else if ((expr.op == Op::Eq || expr.op == Op::Lt) && range.isConstant()) {
      Range left = evaluateNode(expr.operands[0], false), right = evaluateNode(expr.operands[1], false);
      assumeComparison(expr.op, range.low, left, right);
      assume(expr.operands[0], left);
      assume(expr.operands[1], right);
    } else if (expr.op == Op::Within && range.low == 1 && expr.operands[1].isConstant()) {
      assume(expr.operands[0], {-expr.operands[1].immediate, expr.operands[1].immediate - 1});
    } else if (expr.op == Op::Add && expr.safety != Safety::Wrapping && expr.operands[1].isConstant()) {
      assume(expr.operands[0],
             evaluate(Op::Sub, Safety::Checked, module.wordBits, range, expr.operands[1].range).range);
    }
  }

  void assumeTruth(Expr& condition, bool truth) {
    Range range = evaluateNode(condition, false), zero = Range::exactly(0);
    assumeComparison(Op::Eq, !truth, range, zero);
    assume(condition, range);
  }

  void walk(Body& body) {
    for (size_t index = 0; index < body.size(); ++index) {
      if (!here->locals.isReachable) {
        if (isSettled)
          cutOff(body, index);
        return;
      }
      walk(body[index]);
    }
  }

  /// The statements from `index` on never run, so any terminator can stand for them.
  static void cutOff(Body& body, size_t index) {
    body.erase(body.begin() + ptrdiff_t(index), body.end());
    body.push_back({Op::Exit});
  }

  void walk(Stmt& stmt) {
    LocalRanges& locals = here->locals;
    llvm::SmallVector<Range, 4> operands;
    for (Expr& operand : stmt.operands)
      operands.push_back(evaluateNode(operand, isSettled));
    if (llvm::any_of(operands, std::mem_fn(&Range::isEmpty)) && stmt.op != Op::If) {
      locals.isReachable = false;
      return;
    }
    switch (stmt.op) {
    case Op::SetLocal: return locals.set(stmt.results[0], operands[0]);
    case Op::SetGlobal: return feed(globals[stmt.immediate], operands[0]);
    case Op::Store: return feed(regions[stmt.immediate], operands[1]);
    case Op::If: return walkIf(stmt);
    case Op::Block:
    case Op::Loop: return walkLabelled(stmt);
    case Op::Call: return walkCall(stmt, operands);
    case Op::Break: locals.addTo(here->targets[stmt.immediate].arrivals, here->targets[stmt.immediate].mark); break;
    case Op::Return:
      grew |= !std::exchange(here->facts.returns, true);
      for (auto [summary, range] : llvm::zip(here->facts.results, operands))
        feed(summary, range);
      break;
    default:
      for (size_t index = 0; index < stmt.results.size(); ++index)
        locals.set(stmt.results[index], rangeOfResult(stmt.op, index, operands));
    }
    if (info(stmt.op).kind == OpKind::Terminator)
      locals.isReachable = false;
  }

  Range rangeOfResult(Op op, size_t index, llvm::ArrayRef<Range> operands) const {
    if (op == Op::DivMod)
      return evaluate(index ? Op::Mod : Op::Div, Safety::Wrapping, module.wordBits, operands[0], operands[1]).range;
    if (givesFlag(op, index))
      return {0, 1};
    if (op == Op::ReadHead && !index)
      return {-10 * roomForDigit(module.wordBits), 10 * roomForDigit(module.wordBits)};
    return op == Op::ReadByte || op == Op::ReadHead ? Range{0, 254} : module.word();
  }

  void walkCall(Stmt& stmt, llvm::ArrayRef<Range> arguments) {
    FunctionFacts& callee = functions[stmt.immediate];
    callee.isCalled = true;
    for (auto [summary, range] : llvm::zip(callee.parameters, arguments))
      feed(summary, range);
    walkFunction(stmt.immediate);
    if (std::optional<Op> op = module.functions[stmt.immediate].standsFor)
      return walkLongOperation(stmt, *op, arguments[0], arguments[1]);
    here->locals.isReachable = callee.returns;
    for (auto [local, summary] : llvm::zip(stmt.results, callee.results))
      here->locals.set(local, summary.range);
  }

  void walkLongOperation(Stmt& call, Op op, Range a, Range b) {
    if (isSettled && isRightOnWords(op, a, b)) {
      Expr plain = apply(op, std::move(call.operands[0]), std::move(call.operands[1]), Safety::Checked);
      call = {.op = Op::SetLocal,
              .operands = {std::move(plain)},
              .results = call.results,
              .place = call.place,
              .isSeldom = call.isSeldom};
      return walk(call);
    }
    Range result = evaluateLong(op, a, b);
    here->locals.set(call.results[0], result);
    here->locals.isReachable = !result.isEmpty();
  }

  void walkIf(Stmt& stmt) {
    LocalRanges& locals = here->locals;
    size_t mark = locals.mark();
    LocalRanges::Path after;
    for (bool truth : {true, false}) {
      locals.undo(mark);
      assumeTruth(stmt.operands[0], truth);
      if (isSettled && !locals.isReachable && stmt.operands[0].range.isFlag() && !stmt.operands[0].canTrap())
        stmt.operands[0].range = Range::exactly(!truth);
      walk(truth ? stmt.body : stmt.otherwise);
      locals.addTo(after, mark);
    }
    locals.continueWith(after, mark);
  }

  void walkLabelled(Stmt& stmt) {
    LocalRanges& locals = here->locals;
    Target& target = here->targets[stmt.immediate];
    target = {locals.mark(), {}};
    if (stmt.op == Op::Loop) {
      walkLoop(stmt);
    } else {
      walk(stmt.body);
      locals.addTo(target.arrivals, target.mark);
    }
    locals.continueWith(std::exchange(target.arrivals, {}), target.mark);
  }

  /// The head's summaries hold what the locals that the loop assigns are when it goes round.
  void walkLoop(Stmt& loop) {
    LocalRanges& locals = here->locals;
    auto& head = here->facts.loopHeads[loop.immediate];
    if (head.empty())
      forEachStmt(loop.body, [&](const Stmt& stmt) {
        for (Local result : stmt.results)
          head.try_emplace(result);
      });
    Target& target = here->targets[loop.immediate];
    bool grewBefore = grew;
    for (bool headGrew = true; headGrew;) {
      locals.continueWith(LocalRanges::Path(std::in_place), target.mark);
      target.arrivals.reset();
      for (auto& [local, summary] : head)
        locals.set(local, join(locals[local], summary.range));
      walk(loop.body);
      grewBefore |= std::exchange(grew, false);
      if (locals.isReachable)
        for (auto& [local, summary] : head)
          feed(summary, locals[local]);
      headGrew = grew;
      grew = false;
    }
    grew = grewBefore;
  }

  Module& module;
  CallGraph graph;
  std::vector<FunctionFacts> functions;
  std::vector<Summary> globals, regions;
  Walk* here = nullptr;
  unsigned round = 0;
  bool grew = false, isSettled = false;
};

} // namespace

void inferRanges(Module& module) { RangeInference(module).run(); }

} // namespace nzc::ir
