#include "tools/driver/stopwatch.h"
#include "tools/ide/runs/run.h"

#include <condition_variable>
#include <thread>

namespace nzc::ide {
namespace {

class FastRun final : public Run {
public:
  FastRun(std::shared_ptr<const Program> program, RunRequest request)
      : Run(std::move(program)), request(std::move(request)),
        result(std::async(std::launch::async, [this] { return executeOnLargeStack(); })),
        watchdog([this] { stopIfAbandoned(); }) {}

  ~FastRun() override {
    stop();
    watchdog.join();
  }

  llvm::Expected<RunState> advance(const Stretch& stretch) override {
    if (stretch.stops) {
      stop();
      result.wait();
    }
    RunState state = result.wait_for(longestStretch) == std::future_status::ready ? result.get() : RunState();
    std::scoped_lock lock(busy);
    state.output = std::exchange(output, {});
    lastAsked = Clock::now();
    changed.notify_all();
    return state;
  }

private:
  void stop() {
    std::scoped_lock lock(busy);
    mustStop = isDismissed = true;
    changed.notify_all();
  }

  /// A page that has crashed says no goodbye, and its program may never end.
  void stopIfAbandoned() {
    constexpr std::chrono::seconds patience(120);
    std::unique_lock lock(busy);
    while (!isDismissed && Clock::now() < lastAsked + patience)
      changed.wait_until(lock, lastAsked + patience);
    mustStop = isDismissed = true;
    changed.notify_all();
  }

  /// Waits while the page is far behind.
  void write(llvm::StringRef text) {
    constexpr size_t mostWaiting = 1 << 20;
    lastOutput.append(text);
    std::unique_lock lock(busy);
    changed.wait(lock, [&] { return output.size() < mostWaiting || isDismissed; });
    output += text;
  }

  RunState executeOnLargeStack() {
    RunState state;
    driver::onLargeStack([&] { state = execute(); });
    return state;
  }

  RunState execute() {
    const driver::Job& job = program->job;
    driver::Rules rules = rulesOf(*program);
    rules.options.mustStop = &mustStop;
    std::optional<driver::Profiler> profiler;
    if (request.mode == RunRequest::Mode::Profile)
      rules.options.meter = &profiler.emplace(job, program->executable.artifact).meter;
    double limit = job.emit.settings.count("time-limit") ? rules.seconds : INFINITY;

    std::string input = request.input;
    runtime::Streams streams([&] { return std::exchange(input, {}); }, [&](llvm::StringRef text) { write(text); },
                             /*flushesLines=*/true);
    driver::Stopwatch watch(limit, mustStop);
    llvm::Expected<runtime::Outcome> outcome = program->executable.run(streams, rules.options);
    streams.flush();
    RunState state{.phase = outcome ? RunState::Phase::Ended : RunState::Phase::Stopped, .seconds = watch.seconds()};
    if (profiler)
      state.profile = profiler->profile();
    if (outcome) {
      describeEnd(*outcome, state);
    } else if (!mustStop) {
      describeFault(outcome.takeError(), state);
    } else {
      consumeError(outcome.takeError());
      if (!isDismissed)
        state.error = {{}, "the program ran past --time-limit"};
    }
    return state;
  }

  /// Standard error and the traceback both come of running the IR on the same input.
  void describeEnd(const runtime::Outcome& outcome, RunState& state) const {
    state.status = outcome.status;
    state.steps = outcome.steps;
    if (outcome.status)
      state.error = driver::traceBack(program->job, request.input, lastOutput.text);
    if (!driver::mayUseErrorStream(program->job))
      return;
    auto keep = [&](llvm::StringRef text) {
      state.errorStream += state.errorStream.size() < longestErrorStream ? text : "";
    };
    std::string unused;
    runtime::Streams streams(request.input, unused);
    llvm::Optional<driver::Executable> speaking = llvm::expectedToOptional(driver::buildWithErrorStream(program->job));
    runtime::RunOptions options{.maxSteps = driver::mostStepsOfReplay, .mustStop = &isDismissed, .errorStream = keep};
    state.isErrorStreamCut = !speaking || errorToBool(speaking->run(streams, options).takeError()) ||
                             state.errorStream.size() >= longestErrorStream;
  }

  const RunRequest request;
  OutputTail lastOutput; ///< Only for the thread that runs the program.
  /// The time limit sets only the first.
  std::atomic<bool> mustStop = false, isDismissed = false;

  std::mutex busy;
  std::condition_variable changed;
  std::string output;
  Clock::time_point lastAsked = Clock::now();

  // These come last, as their threads use all the above.
  std::future<RunState> result;
  std::thread watchdog;
};

} // namespace

StartedRun startFastRun(std::shared_ptr<const Program> program, RunRequest request) {
  return std::make_unique<FastRun>(std::move(program), std::move(request));
}

} // namespace nzc::ide
