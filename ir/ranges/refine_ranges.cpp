// Runs the program on ranges instead of numbers. Each call is followed with its own arguments.
#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/liveness.h"
#include "ir/passes/passes.h"
#include "ir/ranges/expression_ranges.h"
#include "ir/ranges/ranges.h"
#include "ir/ranges/value_flow.h"
#include "ir/reached.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/SaveAndRestore.h>

namespace nzc::ir {
namespace {

constexpr size_t mostSteps = 1'500'000;

/// Where ways meet. If a test of `flag` comes next, the ways on which it is 0 are kept apart from the others. That is
/// how a caller learns what a function has tested before it returned True.
struct Junction {
  std::optional<Slot> flag = {};
  std::array<RangeState, 2> cases = {};

  void add(RangeState state) {
    bool isFalse = state.isReachable && flag && state.ranges[*flag] == Range::exactly(0);
    cases[isFalse].join(std::move(state));
  }
  bool isReachable() const { return cases[0].isReachable || cases[1].isReachable; }
  RangeState merged() {
    cases[0].join(std::move(cases[1]));
    return std::move(cases[0]);
  }
};

/// The condition of a loop that starts with `if not condition: break`.
const Expr* headTestOf(const Stmt& loop) {
  auto leaves = [&](const Body& body) { return body.size() == 1 && body[0].op == Op::Break; };
  const Stmt* first = loop.body.empty() ? nullptr : loop.body.data();
  return first && first->op == Op::If && (leaves(first->body) || leaves(first->otherwise)) ? first->operands.data()
                                                                                           : nullptr;
}

bool reads(const Expr& expr, Local local) {
  bool found = false;
  forEachNode(expr, [&](const Expr& node) { found |= node.isLocal() && node.immediate == local; });
  return found;
}

struct FunctionFacts {
  std::map<Label, LiveSet> liveAtHead;
  /// The loops that build up a local besides their counter, which only their number of rounds may bound.
  llvm::DenseSet<Label> accumulating;

  FunctionFacts(const Module& module, Function function) {
    // What is live after a statement that does nothing is what is live where it stands.
    forEachStmt(function.body, [](Stmt& stmt) {
      if (stmt.op == Op::Loop)
        stmt.body.insert(stmt.body.begin(), {Op::Label, stmt.immediate});
    });
    forEachStmtWithLiveness(function, [&](const Stmt& stmt, const LiveSet& live) {
      if (stmt.op == Op::Label)
        (liveAtHead[stmt.immediate] = live).resize(function.locals);
    });
    forEachStmt(function.body, [&](Stmt& loop) {
      if (loop.op != Op::Loop)
        return;
      loop.body.erase(loop.body.begin());
      const Expr* test = headTestOf(loop);
      forEachStmt(loop.body, [&](const Stmt& stmt) {
        if (stmt.op == Op::SetLocal && liveAtHead[loop.immediate][stmt.results[0]] &&
            reads(stmt.operands[0], stmt.results[0]) && !(test && reads(*test, stmt.results[0])))
          accumulating.insert(loop.immediate);
      });
      forEachStmtReached(module, loop, [&](const Stmt& stmt) {
        if ((stmt.op == Op::SetGlobal || stmt.op == Op::Store) && stmt.operands.back().op == Op::Add)
          accumulating.insert(loop.immediate);
      });
    });
  }
};

class Refinement {
public:
  /// In haste, no loop is followed round by round, and no bound is looked for where it is not plain to see.
  Refinement(Module& module, bool isHasty)
      : module(module), word(module.word()), expressions(module), isHasty(isHasty), flow(module),
        landmarksOfClasses(flow.size()), offsets(module.regions, Range::none()) {
    for (unsigned global = 0; global < module.globals; ++global)
      landmarks.push_back(&landmarksOf(ValueFlow::ofGlobal(global)));
    for (Region region = 0; region < module.regions; ++region) {
      Landmarks& own = landmarksOf(flow.ofRegion(region));
      landmarks.insert(landmarks.end(), expressions.regions[region].count, &own);
      // What is stored often comes back changed, as when a piece is turned, and takes a few rounds to repeat.
      own.patience = 4;
    }
    for (FunctionId id = 0; id < module.functions.size(); ++id) {
      facts.emplace_back(module, module.functions[id]);
      if (!isHasty)
        findLandmarks(id);
    }
    for (const auto& [region, table] : module.tables)
      for (int64_t address = 0; address < int64_t(table.size()); ++address)
        if (table[address])
          noteOffset(region, Range::exactly(address), Range::exactly(*table[address]));
  }

  /// False if it gave up, and left the module as it was.
  bool run() {
    Junction end;
    expressions.isRecording = true;
    enter(0, nullptr, expressions.startOfProgram(), end);
    if (steps > mostSteps)
      return false;
    for (FunctionId id : CallGraph(module).calleesFirst().vec())
      annotate(module.functions[id].body);
    return true;
  }

private:
  /// A function that is running.
  struct Frame {
    FunctionFacts& facts;
    Slot first;
    const Stmt* call;
    Slot firstOfCaller;
    Junction* afterCall;
    std::vector<Junction*> targets; ///< For each label; null where control must not arrive from a trial round.
  };

  /// Variables that are copied to each other must stop at the same bound, or none of them would.
  Landmarks& landmarksOf(ValueFlow::Node node) { return landmarksOfClasses[flow.classOf(node)]; }

  /// The constants that a variable is compared with are where it is likely to stop.
  void findLandmarks(FunctionId id) {
    forEachExpr(module.functions[id].body, [&](const Expr& test) {
      if (auto count = test.op == Op::Shl ? flow.readBy(id, test.operands[1]) : std::nullopt)
        landmarksOf(*count).add(module.wordBits - 1);
      for (size_t side = 0; side < 2 && (test.op == Op::Eq || test.op == Op::Lt); ++side) {
        std::optional<ValueFlow::Node> variable = flow.readBy(id, test.operands[side]);
        const Expr& bound = test.operands[1 - side];
        if (variable && bound.isConstant() && !isUnbounded(bound.range, word))
          for (int64_t step : {-1, 0, 1})
            landmarksOf(*variable).add(bound.immediate + step);
      }
    });
  }

  void noteOffset(Region region, Range address, Range word) {
    bool isKnown =
        address.isConstant() && word.isConstant() && word.within({0, INT16_MAX}) && address.within({0, INT16_MAX});
    offsets[region] = join(offsets[region], isKnown ? Range::exactly(word.low - address.low) : Range());
  }

  void assign(RangeState& state, Slot slot, Range range, llvm::ArrayRef<Link> links = {}) {
    landmarks[slot]->noteBounds(range, word);
    state.assign(slot, range, links);
  }

  void enter(FunctionId id, const Stmt* call, RangeState state, Junction& after) {
    const Function& function = module.functions[id];
    Frame frame{
        facts[id], Slot(state.ranges.size()), call, expressions.frame, &after, std::vector<Junction*>(function.labels)};
    state.ranges.resize(frame.first + function.locals, Range::none());
    for (Local local = 0; local < function.locals; ++local)
      landmarks.push_back(&landmarksOf(flow.ofLocal(id, local)));
    for (Local parameter = 0; call && parameter < function.parameters && state.isReachable; ++parameter) {
      const Expr& argument = call->operands[parameter];
      Range range = expressions.run(argument, state);
      assign(state, frame.first + parameter, range, expressions.linksOf(argument, state));
    }
    llvm::SaveAndRestore inFrame(here, &frame);
    llvm::SaveAndRestore withLocals(expressions.frame, frame.first);
    Junction never;
    walk(function.body, std::move(state), never);
    landmarks.resize(frame.first);
  }

  void leave(RangeState state, llvm::ArrayRef<Range> results) {
    if (!here->afterCall || !here->call)
      return;
    state.truncate(here->first);
    for (auto [local, range] : llvm::zip(here->call->results, results))
      assign(state, here->firstOfCaller + local, range);
    here->afterCall->add(std::move(state));
  }

  void walk(const Body& body, RangeState state, Junction& end) {
    Junction before;
    before.add(std::move(state));
    for (const Stmt& stmt : body) {
      if (!before.isReachable() || ++steps > mostSteps)
        return;
      if (expressions.isRecording)
        reached.insert(&stmt);
      if (&stmt == &body.back())
        return walk(stmt, before, end);
      const Stmt& next = (&stmt)[1];
      Junction after;
      if (next.op == Op::If && next.operands[0].isLocal())
        after.flag = expressions.slotOf(next.operands[0]);
      walk(stmt, before, after);
      before = std::move(after);
    }
    end.add(before.merged());
  }

  void walk(const Stmt& stmt, Junction& before, Junction& after) {
    if (stmt.op == Op::If)
      return walkIf(stmt, before, after);
    RangeState state = before.merged();
    if (stmt.op == Op::Call)
      return enter(stmt.immediate, &stmt, std::move(state), after);
    if (stmt.op == Op::Block || stmt.op == Op::Loop) {
      here->targets[stmt.immediate] = &after;
      return stmt.op == Op::Block ? walk(stmt.body, std::move(state), after) : walkLoop(stmt, std::move(state));
    }
    llvm::SmallVector<Range, 6> operands;
    for (const Expr& operand : stmt.operands)
      operands.push_back(expressions.run(operand, state));
    if (!state.isReachable || stmt.op == Op::Trap || stmt.op == Op::Exit)
      return;
    if (stmt.op == Op::Return)
      return leave(std::move(state), operands);
    if (stmt.op != Op::Break)
      perform(stmt, operands, state);
    if (Junction* target = stmt.op == Op::Break ? here->targets[stmt.immediate] : &after)
      target->add(std::move(state));
  }

  void perform(const Stmt& stmt, llvm::ArrayRef<Range> operands, RangeState& state) {
    if (stmt.op == Op::SetLocal || stmt.op == Op::SetGlobal)
      return assign(state, stmt.op == Op::SetLocal ? here->first + stmt.results[0] : Slot(stmt.immediate), operands[0],
                    expressions.linksOf(stmt.operands[0], state));
    if (stmt.op == Op::Store)
      return store(stmt, operands[0], operands[1], state);
    for (size_t index = 0; index < stmt.results.size(); ++index)
      assign(
          state, here->first + stmt.results[index],
          stmt.op != Op::DivMod
              ? word
              : evaluate(index ? Op::Mod : Op::Div, Safety::Wrapping, module.wordBits, operands[0], operands[1]).range);
  }

  void store(const Stmt& stmt, Range addresses, Range value, RangeState& state) {
    if (expressions.isRecording)
      noteOffset(stmt.immediate, addresses, value);
    landmarksOf(flow.ofRegion(stmt.immediate)).noteBounds(value, word);
    expressions.store(stmt.immediate, stmt.operands[0], addresses, value, expressions.linksOf(stmt.operands[1], state), state);
  }

  void walkIf(const Stmt& stmt, Junction& before, Junction& after) {
    RangeState whenTrue, whenFalse;
    for (RangeState& state : before.cases) {
      if (!state.isReachable)
        continue;
      expressions.run(stmt.operands[0], state);
      RangeState other = state;
      expressions.assumeTruth(stmt.operands[0], true, state);
      expressions.assumeTruth(stmt.operands[0], false, other);
      whenTrue.join(std::move(state));
      whenFalse.join(std::move(other));
    }
    walk(stmt.body, std::move(whenTrue), after);
    walk(stmt.otherwise, std::move(whenFalse), after);
  }

  /// Gives the state with which it goes round again.
  RangeState walkRound(const Stmt& loop, RangeState state) {
    Junction again;
    walk(loop.body, std::move(state), again);
    RangeState next = again.merged();
    const LiveSet& live = here->facts.liveAtHead.at(loop.immediate);
    for (Local local = 0; next.isReachable && local < live.size(); ++local)
      if (!live[local])
        next.ranges[here->first + local] = Range::none();
    next.forget([&](Slot slot) { return next.ranges[slot].isEmpty(); });
    return next;
  }

  RangeState tryRound(const Stmt& loop, const RangeState& state) {
    llvm::SaveAndRestore quiet(expressions.isRecording, false);
    llvm::SaveAndRestore noReturn(here->afterCall, static_cast<Junction*>(nullptr));
    llvm::SaveAndRestore noBreak(here->targets, std::vector<Junction*>(here->targets.size()));
    return walkRound(loop, state);
  }

  /// The first round is always followed by itself, as what it tests holds for the later ones and after the loop.
  unsigned roundsToFollow(const Stmt& loop, const RangeState& state) {
    constexpr int64_t mostRounds = 260, roundsOfDivision = 10;
    const Expr* test = headTestOf(loop);
    if (isHasty)
      return 0;
    if (!here->facts.accumulating.contains(loop.immediate))
      return 1;
    if (!test || test->op != Op::Lt)
      return contains(loop.body, Op::Loop) || contains(loop.body, Op::Device) ? 1 : roundsOfDivision;
    Wide rounds = Wide(expressions.rangeOf(test->operands[1], state).high) -
                  expressions.rangeOf(test->operands[0], state).low + 1;
    return rounds > std::min<int64_t>(mostRounds, roundsAllowed) ? 1 : unsigned(std::max<Wide>(rounds, 1));
  }

  /// A counter will get to its limit, which saves finding that out.
  RangeState guessHead(const Stmt& loop, const RangeState& entry, RangeState head) {
    const Expr* test = headTestOf(loop);
    for (size_t side = 0; test && test->op == Op::Lt && side < 2; ++side) {
      if (!test->operands[side].isLocal())
        continue;
      Slot slot = expressions.slotOf(test->operands[side]);
      Range &counter = head.ranges[slot], limit = expressions.rangeOf(test->operands[1 - side], head);
      if (!counter.isEmpty() && !limit.isEmpty() && !counter.within(entry.ranges[slot]))
        counter = side ? Range{std::min(counter.low, limit.low), counter.high}
                       : Range{counter.low, std::max(counter.high, limit.high)};
    }
    return head;
  }

  void walkLoop(const Stmt& loop, const RangeState& entry) {
    unsigned rounds = roundsToFollow(loop, entry);
    RangeState state = entry;
    {
      llvm::SaveAndRestore shared(roundsAllowed, roundsAllowed / std::max(rounds, 1U));
      for (; rounds && state.isReachable; --rounds)
        state = walkRound(loop, std::move(state));
    }
    if (state.isReachable)
      settle(
          state, guessHead(loop, entry, state), word,
          [&](const RangeState& head, bool isTrial) { return isTrial ? tryRound(loop, head) : walkRound(loop, head); },
          [&](Slot slot) -> Landmarks& { return *landmarks[slot]; });
  }

  void annotate(Expr& expr) const {
    for (Expr& operand : expr.operands)
      annotate(operand);
    auto found = expressions.seen.find(&expr);
    if (found == expressions.seen.end() || found->second.range.isEmpty())
      return;
    expr.range = found->second.range;
    if (!found->second.canFail)
      expr.safety = Safety::Proven;
    if (auto wrap = matchSignedWrap(expr); wrap && wrap->first->range.within(wrap->second))
      expr = Expr(*wrap->first);
    // As in a list of rows, each word is its address plus a constant.
    if (expr.op == Op::Load && !module.hasPools && !expr.range.isConstant() && offsets[expr.immediate].isConstant()) {
      Range range = expr.range;
      expr = Expr(expr.operands[0]) + offsets[expr.immediate].low;
      expr.range = range;
    }
  }

  void annotate(Body& body) const {
    for (auto stmt = body.begin(); stmt != body.end(); ++stmt) {
      if (!reached.contains(&*stmt)) {
        // These never run, so any terminator can stand for them.
        body.erase(stmt, body.end());
        return body.push_back({Op::Exit});
      }
      for (Expr& operand : stmt->operands)
        annotate(operand);
      for (bool truth : {true, false})
        if (const Body& branch = truth ? stmt->body : stmt->otherwise;
            stmt->op == Op::If && !branch.empty() && !reached.contains(branch.data()) && !stmt->operands[0].canTrap())
          stmt->operands[0] = !truth;
      annotate(stmt->body);
      annotate(stmt->otherwise);
    }
  }

  Module& module;
  Range word;
  ExpressionRanges expressions;
  bool isHasty;
  std::deque<FunctionFacts> facts;
  ValueFlow flow;
  std::vector<Landmarks> landmarksOfClasses;
  std::vector<Landmarks*> landmarks; ///< For each slot.
  Frame* here = nullptr;
  std::vector<Range> offsets; ///< For each region, its words less their addresses.
  llvm::DenseSet<const Stmt*> reached;
  size_t steps = 0;
  unsigned roundsAllowed = 1000; ///< Shared out among nested loops.
};

} // namespace

void refineRanges(Module& module) {
  assert(module.data.empty() && "all memory is in tables");
  if (!CallGraph(module).hasRecursion() && !Refinement(module, false).run())
    Refinement(module, true).run();
}

} // namespace nzc::ir
