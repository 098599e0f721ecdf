#include "backends/click4/games/machine/clock.h"

#include "backends/click4/games/machine/clock_code.h"
#include "backends/click4/games/machine/machine_code.h"

namespace nzc::click4::nibbles {
namespace {

using Kind = Exit::Kind;

/// The ticks that have not been charged. Empty once the clock is known to have run out, as then nothing matters.
using Time = std::optional<int64_t>;

/// With which a routine that has a frame is called.
constexpr int64_t ticksAtEntry = 96;
constexpr int64_t ticksToJump = 5, ticksToPassTest = 4, ticksToTakeIfZero = 7, ticksToTakeIfNonZero = 9,
                  ticksToPassSite = 6;

/// For each loop, the ticks of a round; or, if it has a frame, those with which it starts the next.
using Rounds = std::map<BlockId, int64_t>;

/// One pass over the program, which relies on what the pass before it has measured.
class Accountant {
public:
  Accountant(Program& program, std::vector<BlockId>& order, const Rounds& expected, Precision precision)
      : measured(expected), uncharged(precision == Precision::Fine ? 50 : 240), program(program), order(order),
        expected(expected), flow(program), liveness(program, flow), nextInOrder(program.blocks.size()),
        arrivals(program.blocks.size()), starts(program.blocks.size()), routines(program.routines.size()) {
    for (auto [id, next] : llvm::zip(order, llvm::drop_begin(order)))
      nextInOrder[id] = next;
    for (RoutineId routine : flow.calleesFirst) {
      routines[routine].hasFrame =
          llvm::any_of(flow.routines[routine].blocks, [&](BlockId id) { return hasFrame(id); });
      for (BlockId id : flow.routines[routine].blocks)
        account(id);
    }
  }

  Rounds measured;
  ShortLoops shortLoops;

private:
  struct Arrival {
    BlockId from;
    Time time;
  };

  struct Start {
    Time time;
    int64_t prepaid = 0; ///< Of each round.
    bool isMeasured = false;
  };

  struct RoutineTime {
    bool hasFrame = false;
    Time atReturn; ///< Since its entry, unless it has a frame.
  };

  bool hasFrame(BlockId id) const {
    const Block& block = program.blocks[id];
    return llvm::any_of(block.code,
                        [](const Instruction& instruction) { return instruction.action == Action::Frame; }) ||
           (block.exit.kind == Kind::Call && routines[block.exit.detail].hasFrame);
  }

  static Time later(Time time, int64_t ticks) { return time ? Time(*time + ticks) : time; }

  /// Adds a charge to the code, if one is needed. `idle` has the registers that it may use.
  static void chargeDownTo(Time most, Time& time, std::vector<Instruction>& code, RegisterSet idle, Origin origin) {
    if (!time || (most && *time <= *most))
      return;
    int64_t excess = most ? *time - *most : ticksPerUpdate;
    bool loops = idle && excess > mostChargesInline * (ticksPerUnit - ticksToCharge);
    int64_t gain = ticksPerUnit - (loops ? ticksToChargeInLoop : ticksToCharge);
    int64_t units = std::min(int64_t(llvm::divideCeil(excess, gain)), unitsPerUpdate);
    code.push_back(
        {Action::Charge, noVar, {}, unsigned(units), loops ? only(std::countr_zero(idle)) : RegisterSet(0), origin});
    time = units == unitsPerUpdate ? Time() : Time(*time - units * gain);
  }

  RegisterSet idleAmong(const VarSet& live, RoutineId routine) const {
    RegisterSet idle = 0;
    for (Var var = R0; var <= waitingRegister; ++var)
      idle |= live[var] || liveness.keptForCallers(routine)[var] ? 0 : only(var);
    return idle;
  }

  void chargeAtEnd(BlockId id, Time most, Time& time) {
    Block& block = program.blocks[id];
    chargeDownTo(most, time, block.code, idleAmong(liveness.atEnd(id), block.routine), block.exit.origin);
  }

  /// On that way alone, so it may need a block of its own.
  void chargeOnWay(Arrival& arrival, BlockId to, Time most) {
    if (!arrival.time || (most && *arrival.time <= *most))
      return;
    if (program.blocks[arrival.from].exit.kind == Kind::Jump)
      return chargeAtEnd(arrival.from, most, arrival.time);
    Exit& exit = program.blocks[arrival.from].exit;
    Block way{{}, {.kind = Kind::Jump, .targets = {to}, .origin = exit.origin}, program.blocks[to].routine};
    arrival.time = later(arrival.time, 2 * ticksToJump);
    chargeDownTo(most, arrival.time, way.code, idleAmong(liveness.atStart(to), way.routine), exit.origin);
    std::ranges::replace(exit.targets, to, BlockId(program.blocks.size()));
    order.push_back(program.blocks.size());
    program.blocks.push_back(std::move(way));
  }

  Time meet(BlockId id) {
    Time least, most;
    for (const Arrival& arrival : arrivals[id])
      if (arrival.time)
        least = std::min(*arrival.time, least.value_or(*arrival.time));
    for (Arrival& arrival : arrivals[id]) {
      bool needsBlock = program.blocks[arrival.from].exit.kind != Kind::Jump;
      if (least && arrival.time > *least + (needsBlock ? 2 * uncharged : uncharged))
        chargeOnWay(arrival, id, *least + uncharged);
      most = std::max(most, arrival.time);
    }
    return most;
  }

  Start enterLoop(BlockId id, const Loop& loop, Time time) {
    constexpr int64_t mostLostTicks = 5 * ticksPerUnit / 2, ticksToCount = 30;
    auto found = expected.find(id);
    int64_t round = found == expected.end() ? 0 : found->second, total = round * loop.mostRepeats.value_or(0);
    if (loop.hasFrame || (loop.isExact && total >= ticksPerUpdate)) {
      Time start = loop.hasFrame ? Time(round) : Time();
      for (Arrival& arrival : arrivals[id])
        chargeOnWay(arrival, id, start);
      return {start};
    }
    if (loop.roundsPerUnit)
      return {later(time, ticksPerUnit), ticksPerUnit / loop.roundsPerUnit};
    if (loop.isExact)
      return {later(time, total), round};
    // Each round charges its whole units. What is over is paid for in advance, counted, or else rounded up.
    int64_t rest = round % (ticksPerUnit - ticksToCharge), allRests = rest * loop.mostRepeats.value_or(0);
    if (loop.mostRepeats && allRests <= mostLostTicks && (2 * rest < ticksPerUnit || allRests < ticksPerUnit))
      return {later(time, allRests), rest};
    if (int64_t roundsPerUnit = ticksPerUnit / (rest + ticksToCount); time && rest && roundsPerUnit > 1)
      shortLoops[id] = roundsPerUnit;
    return {time};
  }

  Time timeAtEntry(RoutineId id) const {
    const Routine& routine = program.routines[id];
    if (routine.isRoot)
      return routine.calledByTokensAs && routines[id].hasFrame ? Time(0) : Time();
    return routines[id].hasFrame ? ticksAtEntry : 0;
  }

  Start enter(BlockId id) {
    const Block& block = program.blocks[id];
    std::optional<Loop> loop = block.loop;
    if (id == program.routines[block.routine].entry)
      return {timeAtEntry(block.routine)};
    Time time = loop && loop->hasFrame ? Time() : meet(id);
    return loop ? enterLoop(id, *loop, time) : Start{time};
  }

  Time runThrough(BlockId id, Time time) {
    std::vector<Instruction>& code = program.blocks[id].code;
    for (Instruction& instruction : std::exchange(code, {})) {
      if (instruction.action == Action::Frame) {
        chargeDownTo(freeTicks, time, code, only(R0), instruction.origin);
        instruction.detail = time ? std::min<int64_t>(1 + (freeTicks - *time) / ticksOfWaitingRound, 16) : 1;
        time = 0;
      } else {
        time = instruction.action == Action::CallTokens ? Time() : later(time, ticksOf(instruction));
      }
      code.push_back(std::move(instruction));
    }
    return time;
  }

  int64_t ticksOf(const Instruction& instruction) const {
    return instruction.action == Action::Assembly ? program.ticksOfAssembly.at(instruction.detail)
                                                  : lengthOf(instruction);
  }

  Time call(BlockId id, Time time) {
    const RoutineTime& callee = routines[program.blocks[id].exit.detail];
    time = later(time, ticksToJump);
    if (callee.hasFrame)
      chargeAtEnd(id, ticksAtEntry, time);
    Time since = callee.hasFrame ? callee.atReturn : time ? later(callee.atReturn, *time) : Time();
    return later(since, ticksToTakeIfZero + ticksToPassSite * program.blocks[id].exit.site);
  }

  void goBack(Arrival arrival, BlockId to) {
    Start& start = starts[to];
    if (const std::optional<Loop>& loop = program.blocks[to].loop; loop && start.time && arrival.time) {
      int64_t ticks = *arrival.time - (loop->hasFrame ? 0 : *start.time);
      // The least is that of a way with a frame on it.
      bool isBetter = loop->hasFrame ? ticks < measured[to] : ticks > measured[to];
      if (!std::exchange(start.isMeasured, true) || isBetter)
        measured[to] = ticks;
    }
    chargeOnWay(arrival, to, later(start.time, start.prepaid));
  }

  int64_t ticksToReach(BlockId target, BlockId from) const {
    const Exit& exit = program.blocks[from].exit;
    bool fallsIn = nextInOrder[from] == target;
    if (exit.kind == Kind::Branch)
      return fallsIn ? ticksToPassTest : target == exit.targets[0] ? ticksToTakeIfNonZero : ticksToTakeIfZero;
    return exit.kind == Kind::Jump && !fallsIn ? ticksToJump : 0;
  }

  void account(BlockId id) {
    starts[id] = enter(id);
    Time time = runThrough(id, starts[id].time);
    const Exit exit = program.blocks[id].exit;
    if (exit.kind == Kind::Return)
      routines[program.blocks[id].routine].atReturn = time;
    if (exit.kind == Kind::Call)
      time = call(id, time);
    for (BlockId target : exit.targets) {
      Arrival arrival{id, later(time, ticksToReach(target, id))};
      flow.goesBack(id, target) ? goBack(arrival, target) : arrivals[target].push_back(arrival);
    }
  }

  /// A way that is longer by no more than this is not worth the code that charges for it.
  int64_t uncharged;
  Program& program;
  std::vector<BlockId>& order;
  const Rounds& expected;
  Flow flow;
  Liveness liveness;
  std::vector<std::optional<BlockId>> nextInOrder;
  std::vector<std::vector<Arrival>> arrivals;
  std::vector<Start> starts;
  std::vector<RoutineTime> routines;
};

} // namespace

ShortLoops keepTime(Program& program, std::vector<BlockId>& order, Precision precision) {
  // Each pass gets one more level of loops right. Any pass is safe, as it charges for what it did not expect.
  constexpr unsigned mostPasses = 8;
  Rounds expected;
  for (unsigned pass = 1;; ++pass) {
    Program timed = program;
    std::vector<BlockId> timedOrder = order;
    Accountant accountant(timed, timedOrder, expected, precision);
    if (accountant.measured == expected || pass == mostPasses) {
      program = std::move(timed);
      order = std::move(timedOrder);
      return accountant.shortLoops;
    }
    expected = accountant.measured;
  }
}

void countRounds(Program& program, const ShortLoops& loops) {
  Flow flow(program);
  for (auto [start, rounds] : loops) {
    Value left = Value::of(program.vars++);
    for (BlockId from : flow.predecessors[start])
      if (Block& before = program.blocks[from]; !flow.goesBack(from, start))
        before.code.push_back({Action::Copy, left.var, {rounds}, 0, 0, before.exit.origin});
  }
  Var left = program.vars - loops.size();
  for (auto [start, rounds] : loops) {
    BlockId charging = program.blocks.size(), rest = charging + 1;
    Block body = program.blocks[start];
    body.loop.reset();
    Origin origin = body.exit.origin;
    program.blocks.insert(program.blocks.end(), 2, body);
    program.blocks[charging].code = {{Action::Charge, noVar, {}, 1, 0, origin},
                                     {Action::Copy, left, {rounds}, 0, 0, origin}};
    program.blocks[charging].exit = {.kind = Kind::Jump, .targets = {rest}, .origin = origin};
    program.blocks[start].code = {{Action::Sum, left, {Value::of(left), 15}, 0, 0, origin}};
    program.blocks[start].exit = {Kind::Branch, {rest, charging}, {Value::of(left++)}, 0, 0, origin};
    program.blocks[start].loop->roundsPerUnit = rounds;
  }
}

} // namespace nzc::click4::nibbles
