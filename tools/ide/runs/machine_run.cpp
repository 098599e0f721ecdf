#include "runtime/click4/stepper.h"
#include "tools/ide/runs/run.h"

namespace nzc::ide {
namespace {

using Mark = backends::Artifact::Mark;

class MachineRun final : public Run {
public:
  MachineRun(std::shared_ptr<const Program> program, RunRequest given)
      : Run(std::move(program)), request(std::move(given)), streams(request.input, output) {}

  llvm::Error load() {
    if (llvm::Error error =
            program->job.backend->loadArtifact(program->job.source.name, artifact, streams).moveInto(machine))
      return error;
    auto* withScreen = dynamic_cast<runtime::click4::Stepper*>(machine.get());
    if (!withScreen)
      return llvm::Error::success();
    console = &withScreen->console;
    // A text program that is played, and has no input, takes it from the keys.
    console->hostHasInput |= !request.isPlayed;
    if (request.mode == RunRequest::Mode::Profile)
      console->attach(profiler.emplace(program->job, artifact).meter);
    return llvm::Error::success();
  }

  llvm::Expected<RunState> advance(const Stretch& stretch) override {
    constexpr uint64_t slice = 1 << 14;
    uint64_t limit = request.isPlayed ? machine->steps + stretch.ticks : UINT64_MAX;
    bool mayPause = stretch.until != Until::Breakpoint || !stretch.breakpoints.empty();
    machine->keys = stretch.keys;
    // The first instruction has had no chance to be paused at.
    bool isPaused = !std::exchange(hasStarted, true) && mayPause && pausesHere(stretch);
    for (auto deadline = Clock::now() + longestStretch;
         !stretch.stops && !isPaused && !machine->status && machine->steps < limit && Clock::now() < deadline;) {
      uint64_t end = std::min(limit, machine->steps + slice);
      if (llvm::Error error = mayPause ? stepUntil(end, stretch).moveInto(isPaused) : machine->runUntil(end)) {
        RunState state = describe(RunState::Phase::Stopped);
        describeFault(std::move(error), state);
        return state;
      }
    }
    using enum RunState::Phase;
    return describe(machine->status ? Ended : stretch.stops ? Stopped : isPaused ? Paused : Running);
  }

private:
  /// Gives whether it has paused.
  llvm::Expected<bool> stepUntil(uint64_t end, const Stretch& stretch) {
    while (machine->steps < end && !machine->status) {
      uint64_t before = machine->steps;
      if (llvm::Error error = machine->runUntil(0))
        return error;
      // A comment in Brainfuck is no instruction.
      if (pausesHere(stretch) && (stretch.until != Until::Instruction || machine->steps != before))
        return true;
    }
    return false;
  }

  /// While a token is being fetched, its own place counts.
  const Mark* markHere() {
    size_t address = machine->address;
    if (console && artifact.tokenFetch && address == artifact.tokenFetch->address)
      address = artifact.tokenFetch->tokenAddress(console->registers);
    if (!mark || address < mark->address || address >= artifact.endOf(*mark)) {
      auto after = std::ranges::upper_bound(artifact.marks, address, {}, &Mark::address);
      mark = after == artifact.marks.begin() ? nullptr : &*std::prev(after);
    }
    addressInMark = address;
    return mark;
  }

  /// A line begins where the run comes from another, or comes back to where the line began.
  bool pausesHere(const Stretch& stretch) {
    const Mark* here = markHere();
    bool beginsLine = here && here->place.line && (!here->place.isOnLineOf(place) || addressInMark == startOfLine);
    if (beginsLine) {
      place = here->place;
      startOfLine = addressInMark;
    }
    return stretch.until == Until::Instruction ||
           (beginsLine &&
            (stretch.until != Until::Breakpoint || (!place.file && stretch.breakpoints.contains(place.line))));
  }

  RunState describe(RunState::Phase phase) {
    constexpr size_t cellsShown = 128, cellsInRow = 16;
    streams.flush();
    runtime::Stepper::View view = machine->view();
    // Only a program of ours leaves a status on a machine that has no port.
    bool hasStatus = console || !program->executable.isFinished;
    RunState state{phase,
                   hasStatus ? machine->status.value_or(0) : 0,
                   std::exchange(output, {}),
                   view.newSounds,
                   view.screen,
                   machine->steps};
    lastOutput.append(state.output);
    if (state.status && !program->isGame)
      state.error = driver::traceBack(program->job, request.input, lastOutput.text);
    if (const runtime::GameReport* report = machine->report()) {
      state.game = *report;
      if (report->failure)
        state.error = driver::traceBack(program->job, *report->failure);
    }
    if (profiler) {
      profiler->meter.settle(machine->steps);
      state.profile = profiler->profile();
    }
    if (request.mode == RunRequest::Mode::Machine && phase != RunState::Phase::Running) {
      size_t first = (std::max(view.focus, cellsShown / 2) - cellsShown / 2) / cellsInRow * cellsInRow;
      first = std::min(first, view.cells.size());
      state.machine = {machine->address, place.file ? 0 : place.line,
                       view.registers,   first,
                       view.focus,       view.cells.drop_front(first).take_front(cellsShown)};
    }
    return state;
  }

  const RunRequest request;
  const backends::Artifact& artifact = program->executable.artifact;
  std::string output;
  OutputTail lastOutput;
  runtime::Streams streams;
  std::optional<driver::Profiler> profiler;
  std::unique_ptr<runtime::Stepper> machine;
  runtime::click4::Console* console = nullptr; ///< Within the machine, if it is one.

  bool hasStarted = false;
  const Mark* mark = nullptr;
  size_t addressInMark = 0, startOfLine = SIZE_MAX;
  ir::Place place; ///< The last line that began.
};

} // namespace

StartedRun startMachineRun(std::shared_ptr<const Program> program, RunRequest request) {
  auto run = std::make_unique<MachineRun>(std::move(program), std::move(request));
  if (llvm::Error error = run->load())
    return error;
  return run;
}

} // namespace nzc::ide
