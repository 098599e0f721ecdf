// `nzc run`: the program on the standard streams, and then what the user needs to know of the run.
#include "tools/driver/game_reports.h"
#include "tools/driver/profile.h"
#include "tools/driver/stopwatch.h"
#include "tools/driver/traceback.h"
#include "tools/nzc/commands.h"
#include "tools/nzc/process.h"

namespace nzc::cli {
namespace {

void writeStandardError(llvm::StringRef text) { llvm::errs() << text; }

/// What a run has read, and the end of what it has printed.
struct Record {
  std::string input, lastOutput;
};

/// Nothing if the program does not use standard error, or if what it writes there does not compile.
std::optional<driver::Executable> withErrorStream(const driver::Job& job) {
  if (!driver::mayUseErrorStream(job))
    return {};
  llvm::Expected<driver::Executable> program = driver::buildWithErrorStream(job);
  if (program)
    return std::move(*program);
  llvm::errs() << job.source.name << ": warning: standard error is not shown, as nz cannot print all that goes there\n";
  llvm::consumeError(program.takeError());
  return {};
}

llvm::Expected<runtime::Outcome> runOnStandardStreams(const driver::Executable& program, runtime::RunOptions options,
                                                      const CommandLine& line, Record& record) {
  constexpr size_t longestErrorLine = 4096;
  auto read = [&] {
    std::string more = readStandardInput();
    record.input += program.isFinished ? "" : more;
    return more;
  };
  auto write = [&](llvm::StringRef text) {
    writeStandardOutput(text);
    record.lastOutput = llvm::StringRef(record.lastOutput + text.str()).take_back(longestErrorLine);
  };
  runtime::Streams streams(read, write, llvm::outs().is_displayed());
  std::optional<double> limit = line.amount("time-limit");
  if (limit || options.meter)
    options.mustStop = &mustStop;
  if (options.meter)
    stopOnInterrupt();
  std::optional<driver::Stopwatch> watch;
  if (limit)
    watch.emplace(*limit, mustStop);
  llvm::Expected<runtime::Outcome> outcome = program.run(streams, options);
  if (outcome || !mustStop)
    return outcome;
  llvm::consumeError(outcome.takeError());
  return failure(watch && watch->seconds() > *limit ? "the program ran past --time-limit" : "the run was interrupted");
}

void replayErrorStream(const driver::Executable& program, std::string input) {
  runtime::Streams streams([&] { return std::exchange(input, {}); }, [](llvm::StringRef) {});
  llvm::Expected<runtime::Outcome> outcome =
      program.run(streams, {.maxSteps = driver::mostStepsOfReplay, .errorStream = writeStandardError});
  if (errorToBool(outcome.takeError()))
    llvm::errs() << program.name << ": warning: the rest of standard error is not shown\n";
}

} // namespace

llvm::Expected<int> run(const CommandLine& line) {
  llvm::Expected<driver::Job> job = jobFor(line);
  if (!job)
    return job.takeError();
  if (llvm::Error error = lowerAndWarn(*job))
    return error;
  // The IR interpreter shows standard error as it runs. After a target has run, it repeats the run to do so.
  std::optional<driver::Executable> speaking = withErrorStream(*job);
  llvm::Expected<driver::Executable> program =
      speaking && !job->backend ? llvm::Expected<driver::Executable>(*std::exchange(speaking, std::nullopt))
                                : driver::buildExecutable(*job);
  if (!program)
    return program.takeError();

  runtime::RunOptions options{line.options, line.has("stats"), line.count("max-steps")};
  options.errorStream = writeStandardError;
  std::optional<driver::Profiler> profiler;
  if (line.has("profile"))
    options.meter = &profiler.emplace(*job, program->artifact).meter;
  Record record;
  llvm::Expected<runtime::Outcome> outcome = runOnStandardStreams(*program, options, line, record);
  if (speaking && outcome)
    replayErrorStream(*speaking, record.input);
  if (outcome && outcome->game && outcome->game->failure)
    llvm::errs() << driver::formatTraceback(driver::traceBack(*job, *outcome->game->failure));
  else if (outcome && outcome->status == ProgramFailed)
    if (std::optional<driver::Traceback> traceback = driver::traceBack(*job, record.input, record.lastOutput))
      llvm::errs() << driver::formatTraceback(*traceback);
  if (profiler)
    llvm::errs() << driver::formatProfile(profiler->profile());
  if (program->machine && !program->isFinished)
    report(*job, program->judged(), line);
  if (!outcome)
    return outcome.takeError();
  if (line.has("stats") && outcome->tapeCells)
    llvm::errs() << "cells of tape: " << *outcome->tapeCells << '\n';
  if (line.has("stats") && outcome->steps)
    llvm::errs() << "steps: " << *outcome->steps << '\n';
  if (line.has("stats") && outcome->game && !program->artifact.game->frameEnds.empty())
    llvm::errs() << driver::formatLateness(*job, *outcome->game);
  if (llvm::Error error = writeFiles(outcome->files, line))
    return error;
  return outcome->status;
}

} // namespace nzc::cli
