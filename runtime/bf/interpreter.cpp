#include "runtime/bf/interpreter.h"

#include "runtime/bf/engine.h"
#include "runtime/bf/metering.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/Twine.h>

#include <sys/mman.h>

namespace nzc::runtime::bf {
namespace {

/// A loop is compiled once it has cost this many interpreted commands for each of its own, about what compiling takes.
constexpr uint64_t heatPerCommand = 60, leastHeat = 8000, heatPerHandover = 10;
/// Once this share of a loop has run, to compile the rest too costs less than to come back for it.
constexpr uint64_t mostCommandsPerSeen = 12;

template <class Cell> class Interpreter {
public:
  Interpreter(const Program& program, const Options& options, const RunOptions& runOptions, Environment environment)
      : program(program), options(options), runOptions(runOptions), environment(environment),
        first(reinterpret_cast<Cell*>(environment.first)), last(reinterpret_cast<Cell*>(environment.last)), head(first),
        farthest(first) {}
  ~Interpreter() {
    if (environment.meter)
      environment.meter->settle(environment.work);
  }

  /// A run that is watched has a meter, or may be told to stop.
  template <bool isPlain, bool isWatched> llvm::Expected<Outcome> run() {
    const uint64_t maxSteps = runOptions.maxSteps.value_or(UINT64_MAX);
    if constexpr (!isPlain)
      tiers.resize(program.loops.size());
    uint32_t declined = ~0U; // The loop that an engine has just handed back.
    for (uint32_t next = 0;; ++clock) {
      if constexpr (isWatched) {
        if (runOptions.isStopped())
          return stoppedRun();
        meterCommand(next);
      }
      const Command& command = program.commands[next++];
      uint64_t cost = 1;
      switch (command.kind) {
      case Kind::Add:
        *head += command.amount;
        cost = std::abs(command.amount);
        break;
      case Kind::Move:
        if (!canReach(command.amount, command.amount))
          return leftTape(command, head);
        head += command.amount;
        if constexpr (isPlain)
          farthest = std::max(farthest, head);
        cost = std::abs(command.amount);
        break;
      case Kind::Read: *head = environment.read(*head); break;
      case Kind::Write: environment.streams->write(uint8_t(*head)); break;
      case Kind::End: return outcome(isPlain);
      default: {
        const Loop& loop = program.loops[command.amount];
        if (*head && loop.isMultiplication && canReach(loop.lowest, loop.highest)) {
          cost += multiply(loop) * loop.roundSteps;
          if constexpr (isPlain)
            farthest = std::max(farthest, head + loop.highest);
        }
        next = 1 + (*head ? loop.open : loop.close);
        if constexpr (!isPlain)
          if (isHot(command, loop) && *head && std::exchange(declined, ~0U) != loop.open) {
            environment.head = reinterpret_cast<uint8_t*>(head);
            declined = next = compiled[tiers[command.amount].compiled - 1](environment);
            if (next == Environment::stopped)
              return stoppedRun();
            head = reinterpret_cast<Cell*>(environment.head);
            clock += heatPerHandover;
            if (!canReach(0, 0))
              return leftTapeScanning(next);
          }
      }
      }
      if (isPlain && (steps += cost) > maxSteps)
        return program.errorAt(command.position, "the program ran past --max-steps");
    }
  }

private:
  struct Tier {
    uint64_t heat = 0, lastSeen = 0;
    uint32_t compiled = 0; ///< Counts from 1.
    uint32_t commandsSeen = 0, commandsCompiled = 0;
    Rounds rounds = Rounds::None;
  };

  Outcome outcome(bool hasFigures) const {
    int status = runOptions.isOurs ? int(*head) : 0;
    return hasFigures ? Outcome{.status = status, .steps = steps, .tapeCells = farthest - first + 1} : Outcome{status};
  }

  void meterCommand(uint32_t index) {
    if (!environment.meter)
      return;
    if (program.probes[index] != noProbe)
      environment.meter->enter(program.probes[index], environment.work);
    environment.work += program.commands[index].kind != Kind::Move;
  }

  bool canReach(int32_t lowest, int32_t highest) const { return first - head <= lowest && last - head >= highest; }

  llvm::Error leftTape(const Command& move, const Cell* from) const {
    if (move.amount < 0)
      return program.errorAt(move.position + (from - first), "the head moved left of cell 0");
    return program.errorAt(move.position + (last - from),
                           "the head moved past --max-tape (" + llvm::Twine(options.maxTape) + " cells)");
  }

  /// Only a scan leaves the tape unchecked, and its move is the last one before the handover.
  llvm::Error leftTapeScanning(uint32_t next) const {
    while (program.commands[--next].kind != Kind::Move) {
    }
    return leftTape(program.commands[next], head - program.commands[next].amount);
  }

  /// Gives the number of rounds.
  uint64_t multiply(const Loop& loop) {
    Cell counter = *head, step = 0, *at = head;
    auto body = llvm::ArrayRef(program.commands).slice(loop.open + 1, loop.close - loop.open - 1);
    for (const Command& command : body)
      command.kind == Kind::Move ? void(at += command.amount) : void(step += at == head ? command.amount : 0);
    Cell rounds = step == 1 ? -counter : counter;
    for (const Command& command : body)
      command.kind == Kind::Move ? void(at += command.amount)
                                 : void(*at += uint32_t(rounds) * uint32_t(command.amount));
    clock += body.size();
    return rounds;
  }

  /// Compiled code hands back what it has not seen, so a loop can grow hot again and be compiled anew.
  bool isHot(const Command& bracket, const Loop& loop) {
    Tier& tier = tiers[bracket.amount];
    tier.heat += bracket.kind == Kind::Close ? clock - tier.lastSeen : 0;
    tier.lastSeen = clock;
    if (Rounds rounds = bracket.kind == Kind::Close ? Rounds::Many : Rounds::One; *head && rounds > tier.rounds) {
      tier.rounds = rounds;
      noteSeen(loop, rounds == Rounds::One ? loop.ownCommands + 1 : 1);
    }
    // A loop that never goes round again is left to the loop around it.
    bool isDue = options.isEager ? !tier.compiled
                                 : bracket.kind == Kind::Close && *head && tier.commandsSeen > tier.commandsCompiled &&
                                       tier.heat > leastHeat + heatPerCommand * tier.commandsSeen;
    if (!isDue || loop.height > tallestOptimized)
      return tier.compiled;
    bool takesAll = options.isEager || loop.close - loop.open <= mostCommandsPerSeen * tier.commandsSeen;
    auto roundsSeen = [&](uint32_t inner) {
      Rounds rounds = tiers[inner].rounds;
      return options.isEager || (takesAll && rounds == Rounds::None) ? Rounds::Many : rounds;
    };
    std::unique_ptr<OptimizedLoop> optimized = optimize(program, loop, 8 * sizeof(Cell), roundsSeen);
    if (environment.meter)
      addCounts(optimized->nodes);
    if (environment.mustStop)
      addPolls(optimized->nodes);
    CompiledLoop native =
        options.engine == Engine::Native ? compileNatively(optimized, sizeof(Cell), environment.meter) : nullptr;
    compiled.push_back(native ? std::move(native) : walkPortably(std::move(optimized), sizeof(Cell)));
    tier.compiled = compiled.size();
    tier.commandsCompiled = tier.commandsSeen;
    tier.heat = 0;
    return true;
  }

  void noteSeen(const Loop& seen, uint32_t commands) {
    const Loop* loop = &seen;
    for (; loop != program.loops.data() && loop->height <= tallestOptimized; loop = &program.loops[loop->parent])
      tiers[loop - program.loops.data()].commandsSeen += commands;
  }

  const Program& program;
  const Options& options;
  const RunOptions& runOptions;
  Environment environment;
  Cell *first, *last, *head, *farthest;
  std::vector<Tier> tiers;
  std::vector<CompiledLoop> compiled;
  uint64_t steps = 0, clock = 0;
};

template <class Cell>
llvm::Expected<Outcome> runWith(const Program& program, const Options& options, const RunOptions& runOptions,
                                Environment environment) {
  Interpreter<Cell> interpreter(program, options, runOptions, environment);
  bool isPlain = options.engine == Engine::Plain || runOptions.countsSteps || runOptions.maxSteps;
  if (runOptions.meter || runOptions.mustStop)
    return isPlain ? interpreter.template run<true, true>() : interpreter.template run<false, true>();
  return isPlain ? interpreter.template run<true, false>() : interpreter.template run<false, false>();
}

} // namespace

llvm::Expected<Outcome> run(const Program& program, Streams& streams, const Options& options,
                            const RunOptions& runOptions) {
  assert((options.cellBits == 8 || options.cellBits == 16 || options.cellBits == 32) && "no engine has such cells");
  assert(!program.commands.empty() && program.commands.back().kind == Kind::End && "the program comes from `parse`");
  assert((!runOptions.meter || !program.probes.empty()) && "a meter needs `placeProbes`");
  assert(options.maxTape > 0 && "the head starts on a cell");
  // The whole tape is reserved, and the system supplies its pages as they are touched.
  size_t cellBytes = options.cellBits / 8, margin = (program.text.size() + 1) * cellBytes,
         size = options.maxTape * cellBytes + 2 * margin;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return failure("cannot reserve the tape; lower --max-tape");
  auto release = llvm::make_scope_exit([&] { munmap(memory, size); });
  uint8_t* first = static_cast<uint8_t*>(memory) + margin;
  Environment environment{first, first, first + (options.maxTape - 1) * cellBytes, &streams, options.endOfInput};
  environment.meter = runOptions.meter;
  environment.mustStop = runOptions.mustStop;
  return cellBytes == 1   ? runWith<uint8_t>(program, options, runOptions, environment)
         : cellBytes == 2 ? runWith<uint16_t>(program, options, runOptions, environment)
                          : runWith<uint32_t>(program, options, runOptions, environment);
}

} // namespace nzc::runtime::bf
