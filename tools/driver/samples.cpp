#include "tools/driver/samples.h"

#include "tools/driver/stopwatch.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <cmath>

namespace nzc::driver {
namespace {

namespace fs = llvm::sys::fs;

llvm::Expected<std::string> readSampleFile(const std::string& path) {
  llvm::Expected<std::string> saved = readFile(path);
  if (!saved)
    return saved;
  llvm::StringRef rest = *saved;
  rest.consume_front("\xEF\xBB\xBF");
  std::string text;
  while (!rest.empty()) {
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    line.consume_back("\r");
    text.append(line).push_back('\n');
  }
  return text;
}

struct Attempt {
  std::string output;
  double seconds = 0;
  int status = 0;
  std::string complaint; ///< Of the interpreter.
};

/// A program that prints more than this is stopped, as it may never end.
size_t mostOutput(const Sample& sample) { return 2 * sample.answer.size() + (size_t(1) << 20); }

Attempt runWithin(const Executable& program, const Sample& sample, const Rules& rules) {
  Attempt attempt;
  std::atomic<bool> mustStop = false;
  runtime::RunOptions options = rules.options;
  options.mustStop = &mustStop;
  std::string input = sample.input;
  runtime::Streams streams([&] { return std::exchange(input, {}); },
                           [&](llvm::StringRef text) {
                             if ((attempt.output += text).size() > mostOutput(sample))
                               mustStop = true;
                           });
  Stopwatch watch(rules.seconds, mustStop);
  llvm::Expected<runtime::Outcome> outcome = program.run(streams, options);
  streams.flush();
  attempt.seconds = watch.seconds();
  attempt.status = outcome ? outcome->status : -1;
  attempt.complaint = toString(outcome.takeError());
  return attempt;
}

llvm::Expected<Attempt> runOutside(const Executable& program, const Sample& sample, const Rules& rules) {
  assert(program.machine && "the IR has no file");
  constexpr int cannotExecute = 126, notFound = 127, bytesPerBlock = 512;
  llvm::SmallString<128> folder;
  if (std::error_code problem = fs::createUniqueDirectory("nzc-test", folder))
    return failure("nzc: error: cannot make a temporary folder: " + problem.message());
  auto remove = llvm::make_scope_exit([&] { fs::remove_directories(folder); });
  std::string file = (folder + "/main" + program.machine->description().extensions[0]).str(),
              input = (folder + "/input").str(), output = (folder + "/output").str(),
              errors = (folder + "/errors").str();
  if (llvm::Error error = joinErrors(writeFile(file, program.artifact.bytes), writeFile(input, sample.input)))
    return error;
  // The shell limits the processor's time. The clock is for an interpreter that only waits.
  auto mostSeconds = unsigned(std::floor(rules.seconds)) + 1, mostWaiting = 4 * mostSeconds;
  std::string script = llvm::formatv("ulimit -c 0; ulimit -t {0}; ulimit -f {1}; exec {2} \"$0\"", mostSeconds,
                                     mostOutput(sample) / bytesPerBlock + 1, rules.interpreter);
  Attempt attempt;
  llvm::Optional<llvm::sys::ProcessStatistics> usage;
  auto start = std::chrono::steady_clock::now();
  attempt.status = llvm::sys::ExecuteAndWait("/bin/sh", {"sh", "-c", script, file}, llvm::None,
                                             {llvm::StringRef(input), llvm::StringRef(output), llvm::StringRef(errors)},
                                             mostWaiting, 0, &attempt.complaint, nullptr, &usage);
  std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
  attempt.seconds = (usage ? std::chrono::duration<double>(usage->TotalTime) : waited).count();
  std::string errorText;
  if (llvm::Error error = joinErrors(readFile(output).moveInto(attempt.output), readFile(errors).moveInto(errorText)))
    return error;
  if (attempt.status == -1 || attempt.status == cannotExecute || attempt.status == notFound)
    return failure("nzc: error: cannot run `" + rules.interpreter + "`: " + attempt.complaint);
  attempt.complaint = llvm::StringRef(errorText + attempt.complaint).trim();
  return attempt;
}

} // namespace

llvm::Expected<std::vector<Sample>> readSamples(llvm::StringRef folder) {
  std::vector<std::string> stems;
  std::error_code problem;
  for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end; entry.increment(problem))
    if (llvm::StringRef path = entry->path();
        !llvm::sys::path::filename(path).startswith(".") && (path.consume_back(".in") || path.consume_back(".out")))
      stems.push_back(path.str());
  if (problem)
    return failure(folder + ": error: cannot read the samples: " + problem.message());
  if (stems.empty())
    return failure(folder + ": error: there are no samples\nnote: each is two files, NAME.in and NAME.out");
  llvm::sort(stems, [](llvm::StringRef a, llvm::StringRef b) { return a.compare_numeric(b) < 0; });
  stems.erase(std::unique(stems.begin(), stems.end()), stems.end());
  std::vector<Sample> samples;
  for (const std::string& stem : stems) {
    Sample& sample = samples.emplace_back(Sample{llvm::sys::path::filename(stem).str()});
    if (llvm::Error error = joinErrors(readSampleFile(stem + ".in").moveInto(sample.input),
                                       readSampleFile(stem + ".out").moveInto(sample.answer)))
      return error;
  }
  return samples;
}

llvm::StringRef Verdict::name() const {
  constexpr llvm::StringLiteral names[] = {"accepted", "wrong answer", "error", "too slow"};
  return names[size_t(sort)];
}

llvm::Expected<Verdict> judge(const Job& job, const Executable& program, const Sample& sample, const Rules& rules) {
  using enum Verdict::Sort;
  llvm::Expected<Attempt> attempt =
      rules.interpreter.empty() ? runWithin(program, sample, rules) : runOutside(program, sample, rules);
  if (!attempt)
    return attempt.takeError();
  double seconds = attempt->seconds;
  std::optional<Difference> difference = compareAsJudge(sample.answer, attempt->output, rules.tolerance);
  if (difference && attempt->output.size() >= mostOutput(sample))
    return Verdict{WrongAnswer, seconds, difference};
  if (seconds > rules.seconds)
    return Verdict{TooSlow, seconds};
  if (!difference && !attempt->status)
    return Verdict{Accepted, seconds};
  // Another interpreter exits with 0 after an error, which then shows only in the output.
  if (attempt->status || !rules.interpreter.empty())
    if (std::optional<Traceback> traceback = traceBack(job, sample.input, attempt->output))
      return Verdict{Error, seconds, {}, formatTraceback(*traceback)};
  if (!attempt->status)
    return Verdict{WrongAnswer, seconds, difference};
  std::string error = attempt->complaint.empty() ? "" : attempt->complaint + '\n';
  if (attempt->status > 0)
    error += llvm::formatv("it exits with status {0}\n", attempt->status);
  return Verdict{Error, seconds, {}, error};
}

} // namespace nzc::driver
