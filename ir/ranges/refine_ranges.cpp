// Runs the program on ranges instead of numbers. Each call is followed with its own arguments.
#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/ranges/expression_ranges.h"
#include "ir/ranges/junction.h"
#include "ir/ranges/loop_facts.h"
#include "ir/ranges/ranges.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/SaveAndRestore.h>

namespace nzc::ir {
namespace {

constexpr size_t mostSteps = 1'500'000;

enum class Effort : uint8_t {
  Hasty, ///< No loop is followed round by round, and no bound is looked for where it is not plain to see.
  Usual,
  WithDirections, ///< See junction.h.
};

/// The small variables of either sign that are added to something for which no bound is known. Each may triple the
/// work.
std::vector<ValueFlow::Node> findDirections(const Module& module, const ValueFlow& flow) {
  constexpr size_t most = 2;
  constexpr Range steps{-16, 16};
  std::vector<ValueFlow::Node> found;
  for (FunctionId id = 0; id < module.functions.size(); ++id)
    forEachExpr(module.functions[id].body, [&](const Expr& sum) {
      if (sum.op != Op::Add || !isUnbounded(sum.range, module.word()) || sum.operands[0].op == Op::Load)
        return;
      const Expr& step = sum.operands[1];
      std::optional<ValueFlow::Node> node = step.op == Op::Load ? std::nullopt : flow.readBy(id, step);
      if (node && step.range.within(steps) && step.range.low < 0 && step.range.high > 0 && found.size() < most &&
          !llvm::is_contained(found, *node))
        found.push_back(*node);
    });
  return found;
}

class Refinement {
public:
  Refinement(Module& module, Effort effort)
      : module(module), word(module.word()), flow(module), expressions(module, flow), effort(effort),
        landmarksOfClasses(flow.size()), offsets(module.regions, Range::none()) {
    if (effort == Effort::WithDirections)
      nodesOfDirections = findDirections(module, flow);
    for (unsigned global = 0; global < module.globals; ++global)
      addSlot(ValueFlow::ofGlobal(global));
    for (Region region = 0; region < module.regions; ++region) {
      Landmarks& own = landmarksOf(flow.ofRegion(region));
      landmarks.insert(landmarks.end(), expressions.regions[region].count, &own);
      // What is stored often comes back changed, as when a piece is turned, and takes a few rounds to repeat.
      own.patience = 4;
    }
    for (FunctionId id = 0; id < module.functions.size(); ++id) {
      loops.push_back(findLoopFacts(module, module.functions[id]));
      if (effort != Effort::Hasty)
        findLandmarks(id);
    }
    for (const auto& [region, table] : module.tables)
      for (int64_t address = 0; address < int64_t(table.size()); ++address)
        if (table[address])
          noteOffset(region, Range::exactly(address), Range::exactly(*table[address]));
  }

  /// False if it gave up, and left the module as it was.
  bool run() {
    Junction start(directions), end(directions);
    start.add(expressions.startOfProgram());
    expressions.isRecording = true;
    enter(0, nullptr, std::move(start), end);
    if (steps > mostSteps)
      return false;
    for (FunctionId id : CallGraph(module).calleesFirst().vec())
      annotate(module.functions[id].body);
    return true;
  }

private:
  /// A function that is running.
  struct Frame {
    const std::map<Label, LoopFacts>& loops;
    Slot first;
    const Stmt* call;
    Slot firstOfCaller;
    Junction* afterCall;
    std::vector<Junction*> targets; ///< For each label; null where control must not arrive from a trial round.
  };

  /// Variables that are copied to each other must stop at the same bound, or none of them would.
  Landmarks& landmarksOf(ValueFlow::Node node) { return landmarksOfClasses[flow.classOf(node)]; }

  void addSlot(ValueFlow::Node node) {
    if (llvm::is_contained(nodesOfDirections, node))
      directions.push_back(landmarks.size());
    landmarks.push_back(&landmarksOf(node));
  }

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

  void enter(FunctionId id, const Stmt* call, Junction before, Junction& after) {
    const Function& function = module.functions[id];
    Frame frame{
        loops[id], Slot(landmarks.size()), call, expressions.frame, &after, std::vector<Junction*>(function.labels)};
    for (Local local = 0; local < function.locals; ++local)
      addSlot(flow.ofLocal(id, local));
    Junction start(directions), never(directions);
    for (RangeState& state : before.states) {
      state.ranges.resize(landmarks.size(), Range::none());
      for (Local parameter = 0; call && parameter < function.parameters && state.isReachable; ++parameter) {
        const Expr& argument = call->operands[parameter];
        Range range = expressions.run(argument, state);
        assign(state, frame.first + parameter, range, expressions.linksOf(argument, state));
      }
      start.add(std::move(state));
    }
    llvm::SaveAndRestore inFrame(here, &frame);
    llvm::SaveAndRestore withLocals(expressions.frame, frame.first);
    walk(function.body, std::move(start), never);
    landmarks.resize(frame.first);
    llvm::erase_if(directions, [&](Slot slot) { return slot >= frame.first; });
  }

  void leave(RangeState state, llvm::ArrayRef<Range> results) {
    if (!here->afterCall || !here->call)
      return;
    state.truncate(here->first);
    for (auto [local, range] : llvm::zip(here->call->results, results))
      assign(state, here->firstOfCaller + local, range);
    here->afterCall->add(std::move(state));
  }

  void walk(const Body& body, Junction before, Junction& end) {
    for (const Stmt& stmt : body) {
      if (!before.isReachable() || (steps += before.states.size()) > mostSteps)
        return;
      if (expressions.isRecording)
        reached.insert(&stmt);
      if (&stmt == &body.back())
        return walk(stmt, before, end);
      const Stmt& next = (&stmt)[1];
      bool testsFlag = next.op == Op::If && next.operands[0].isLocal();
      Junction after(directions, testsFlag ? std::optional(expressions.slotOf(next.operands[0])) : std::nullopt);
      walk(stmt, before, after);
      before = std::move(after);
    }
    end.add(std::move(before));
  }

  void walk(const Stmt& stmt, Junction& before, Junction& after) {
    if (stmt.op == Op::If)
      return walkIf(stmt, before, after);
    if (stmt.op == Op::Call)
      return enter(stmt.immediate, &stmt, std::move(before), after);
    if (stmt.op == Op::Block || stmt.op == Op::Loop) {
      here->targets[stmt.immediate] = &after;
      return stmt.op == Op::Block ? walk(stmt.body, std::move(before), after) : walkLoop(stmt, std::move(before));
    }
    for (RangeState& state : before.states)
      walkPlain(stmt, state, after);
  }

  void walkPlain(const Stmt& stmt, RangeState& state, Junction& after) {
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
    if (expressions.isRecording && stmt.operands[0].sameAs(stmt.operands[1]))
      noteOffset(stmt.immediate, Range::exactly(0), Range::exactly(0));
    else if (expressions.isRecording)
      noteOffset(stmt.immediate, addresses, value);
    landmarksOf(flow.ofRegion(stmt.immediate)).noteBounds(value, word);
    expressions.store(stmt.immediate, stmt.operands[0], addresses, value, expressions.linksOf(stmt.operands[1], state),
                      state);
  }

  void walkIf(const Stmt& stmt, Junction& before, Junction& after) {
    Junction whenTrue(directions), whenFalse(directions);
    for (RangeState& state : before.states) {
      expressions.run(stmt.operands[0], state);
      RangeState other = state;
      expressions.assumeTruth(stmt.operands[0], true, state);
      expressions.assumeTruth(stmt.operands[0], false, other);
      whenTrue.add(std::move(state));
      whenFalse.add(std::move(other));
    }
    walk(stmt.body, std::move(whenTrue), after);
    walk(stmt.otherwise, std::move(whenFalse), after);
  }

  /// Gives the states with which it goes round again.
  Junction walkRound(const Stmt& loop, Junction head) {
    Junction end(directions), again(directions);
    walk(loop.body, std::move(head), end);
    const LiveSet& live = here->loops.at(loop.immediate).liveAtHead;
    for (RangeState& next : end.states) {
      for (Local local = 0; local < live.size(); ++local)
        if (!live[local])
          next.ranges[here->first + local] = Range::none();
      next.forget([&](Slot slot) { return next.ranges[slot].isEmpty(); });
    }
    again.add(std::move(end));
    return again;
  }

  Junction tryRound(const Stmt& loop, Junction head) {
    llvm::SaveAndRestore quiet(expressions.isRecording, false);
    llvm::SaveAndRestore noReturn(here->afterCall, static_cast<Junction*>(nullptr));
    llvm::SaveAndRestore noBreak(here->targets, std::vector<Junction*>(here->targets.size()));
    return walkRound(loop, std::move(head));
  }

  /// The first round is always followed by itself, as what it tests holds for the later ones and after the loop.
  unsigned roundsToFollow(const LoopFacts& loop, const RangeState& state) {
    constexpr unsigned mostRounds = 260, mostOuterRounds = 34, mostUncountedRounds = 18, roundsOfDivision = 10;
    if (effort == Effort::Hasty || !loop.accumulates)
      return effort != Effort::Hasty;
    unsigned most = std::min(loop.hasLoopThatAccumulates ? mostOuterRounds : mostRounds, roundsAllowed);
    if (loop.test) {
      Wide rounds =
          Wide(expressions.rangeOf(loop.test->high, state).high) - expressions.rangeOf(loop.test->low, state).low + 2;
      if (rounds <= (loop.test->hasCounter ? most : std::min(most, mostUncountedRounds)))
        return unsigned(std::max<Wide>(rounds, 1));
    }
    return loop.divides && roundsOfDivision <= most ? roundsOfDivision : 1;
  }

  /// A counter will get to its limit, which saves finding that out.
  void guessHead(const LoopFacts::Test& test, const RangeState& entry, RangeState& head) {
    for (bool countsUp : {true, false}) {
      if (!(countsUp ? test.low : test.high).isLocal())
        continue;
      Slot slot = expressions.slotOf(countsUp ? test.low : test.high);
      Range &counter = head.ranges[slot], limit = expressions.rangeOf(countsUp ? test.high : test.low, head);
      if (counter.isEmpty() || limit.isEmpty())
        continue;
      if (countsUp && counter.high > entry.ranges[slot].high)
        counter.high = std::max(counter.high, limit.high);
      if (!countsUp && counter.low < entry.ranges[slot].low)
        counter.low = std::min(counter.low, limit.low);
    }
  }

  void walkLoop(const Stmt& loop, Junction head) {
    const LoopFacts& facts = here->loops.at(loop.immediate);
    const RangeState entry = head.states.front();
    unsigned rounds = roundsToFollow(facts, entry);
    {
      llvm::SaveAndRestore shared(roundsAllowed, roundsAllowed / std::max(rounds, 1U));
      for (; rounds && head.isReachable(); --rounds)
        head = walkRound(loop, std::move(head));
    }
    if (!head.isReachable())
      return;
    RangeState first = head.packed();
    for (RangeState& state : head.states)
      if (facts.test && facts.test->hasCounter)
        guessHead(*facts.test, entry, state);
    size_t slots = landmarks.size();
    auto round = [&](const RangeState& packed, bool isTrial) {
      Junction start(directions);
      start.addPacked(packed, slots);
      return (isTrial ? tryRound(loop, std::move(start)) : walkRound(loop, std::move(start))).packed();
    };
    settle(first, head.packed(), word, round, [&](Slot slot) -> Landmarks& { return *landmarks[slot % (slots + 1)]; });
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
  ValueFlow flow;
  ExpressionRanges expressions;
  Effort effort;
  std::vector<std::map<Label, LoopFacts>> loops; ///< Of each function.
  std::vector<ValueFlow::Node> nodesOfDirections;
  std::vector<Slot> directions; ///< Of those that exist at present.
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
  if (CallGraph(module).hasRecursion())
    return;
  if (!Refinement(module, Effort::Usual).run())
    Refinement(module, Effort::Hasty).run();
  else if (!findDirections(module, ValueFlow(module)).empty())
    Refinement(module, Effort::WithDirections).run();
}

} // namespace nzc::ir
