#include "tools/ide/runs/run.h"

namespace nzc::ide {
namespace {

using runtime::click4::ticksPerUpdate;

class SourceRun final : public Run {
public:
  SourceRun(std::shared_ptr<const Program> program, std::string given)
      : Run(std::move(program)), input(std::move(given)), streams(input, output) {}

  llvm::Error load() {
    driver::Job job = program->job;
    job.language.isUnbounded &= !driver::hasBoundedIntegers(program->executable.artifact);
    return SourceDebugger::load(job, streams).moveInto(debugger);
  }

  llvm::Expected<RunState> advance(const Stretch& stretch) override {
    using enum SourceDebugger::Phase;
    constexpr uint64_t slice = 1 << 18, mostTicksToMakeUp = uint64_t(8) * ticksPerUpdate;
    debugger->devices.console.keys = stretch.keys;
    ticksPassed = std::min(ticksPassed + stretch.ticks, mostTicksToMakeUp);
    if (phase == Paused)
      phase = Running;
    for (auto deadline = Clock::now() + longestStretch; !stretch.stops && Clock::now() < deadline;) {
      if (phase == AwaitsUpdate && ticksPassed >= ticksPerUpdate)
        ticksPassed -= ticksPerUpdate;
      else if (phase != Running)
        break;
      if (llvm::Error error = debugger->run(stretch.until, stretch.breakpoints, slice).moveInto(phase))
        return error;
    }
    return describe(phase == Ended    ? RunState::Phase::Ended
                    : stretch.stops   ? RunState::Phase::Stopped
                    : phase == Paused ? RunState::Phase::Paused
                                      : RunState::Phase::Running);
  }

private:
  RunState describe(RunState::Phase shown) {
    constexpr size_t detailedFrames = 50, longestValue = 2000;
    streams.flush();
    RunState state{.phase = shown, .output = std::exchange(output, {})};
    state.errorStream = debugger->errorStream;
    state.isErrorStreamCut = state.errorStream.size() >= longestErrorStream;
    runtime::click4::Console& console = debugger->devices.console;
    for (runtime::click4::Console::Sound sound : std::exchange(console.sounds, {}))
      state.sounds.push_back(sound.note);
    if (program->isGame)
      state.screen.assign(console.screen.begin(), console.screen.begin() + runtime::click4::cartridgeSize);
    const std::optional<runtime::IrOutcome>& outcome = debugger->outcome();
    bool hasFailed = outcome && !outcome->trap.empty();
    if (shown == RunState::Phase::Paused || hasFailed)
      state.stack = debugger->stack(detailedFrames, longestValue);
    if (outcome)
      state.status = outcome->status;
    if (hasFailed)
      state.error = tracebackOf(state.stack, outcome->trap);
    return state;
  }

  /// The calls are the debugger's own. The message takes another run, which a game cannot have.
  driver::Traceback tracebackOf(llvm::ArrayRef<CallFrame> stack, const std::string& error) const {
    driver::SourceLines lines(program->job);
    driver::Traceback traceback{{}, error};
    if (!program->isGame)
      traceback = driver::traceBack(program->job, input, error + '\n').value_or(traceback);
    traceback.frames.clear();
    for (const CallFrame& frame : llvm::reverse(stack)) {
      driver::SourceLine line = lines.at({frame.file, frame.line});
      traceback.frames.push_back({line.file, frame.line, frame.function, llvm::StringRef(line.source).trim().str()});
    }
    return traceback;
  }

  const std::string input;
  std::string output;
  runtime::Streams streams;
  std::unique_ptr<SourceDebugger> debugger;
  SourceDebugger::Phase phase = SourceDebugger::Phase::Running;
  uint64_t ticksPassed = 0; ///< Since the game's last update began.
};

} // namespace

StartedRun startSourceRun(std::shared_ptr<const Program> program, RunRequest request) {
  auto run = std::make_unique<SourceRun>(std::move(program), std::move(request.input));
  if (llvm::Error error = run->load())
    return error;
  return run;
}

} // namespace nzc::ide
