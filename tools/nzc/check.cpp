// `nzc check`: one input, every way to run the program, and the first place where two of them part.
#include "tools/driver/comparison.h"
#include "tools/driver/traceback.h"
#include "tools/nzc/commands.h"
#include "tools/nzc/process.h"

#include <llvm/Support/FormatVariadic.h>

namespace nzc::cli {
namespace {

struct Transcript {
  std::string output;
  int status = 0;
};

llvm::Expected<Transcript> record(const driver::Job& job, std::string input, const CommandLine& line) {
  Transcript transcript;
  llvm::Expected<driver::Result> result = driver::run(
      job, [&] { return std::exchange(input, {}); }, [&](llvm::StringRef text) { transcript.output += text; },
      {.settings = line.options, .maxSteps = line.count("max-steps")});
  if (!result)
    return result.takeError();
  transcript.status = result->outcome.status;
  return transcript;
}

std::string describeDifference(const Transcript& expected, const Transcript& actual, llvm::StringRef target) {
  if (std::optional<driver::Difference> difference = driver::compareExactly(expected.output, actual.output))
    return driver::formatDifference(*difference, "ir", target);
  return llvm::formatv("exits with {0}, the IR with {1}", actual.status, expected.status);
}

} // namespace

llvm::Expected<int> check(const CommandLine& line) {
  if (backends::backendForFile(line.file))
    return llvm::make_error<UsageError>("`check` takes a source, and " + line.file + " is compiled already");
  llvm::Expected<driver::Job> job = jobFor(line);
  if (!job)
    return job.takeError();
  std::string input;
  for (std::string more; !(more = readStandardInput()).empty();)
    input += more;
  const backends::Backend* only = std::exchange(job->backend, nullptr);
  if (llvm::Error error = lowerAndWarn(*job))
    return error;
  job->runsPasses = false;
  llvm::Expected<Transcript> expected = record(*job, input, line);
  if (!expected)
    return expected.takeError();
  if (line.has("output"))
    if (llvm::Error error = writeFiles({{line.options.lookup("output"), expected->output}}, line))
      return error;
  llvm::outs() << "ir: " << expected->output.size() << " bytes of output, exit status " << expected->status << '\n';
  job->runsPasses = true;
  std::vector<const backends::Backend*> ways{nullptr};
  llvm::append_range(ways, only ? llvm::ArrayRef(only) : backends::allBackends());
  bool allAgree = true;
  for (const backends::Backend* backend : ways) {
    job->backend = backend;
    llvm::StringRef name = backend ? backend->description().name : "optimised";
    llvm::Expected<Transcript> actual = record(*job, input, line);
    bool agrees = actual && actual->output == expected->output && actual->status == expected->status;
    llvm::outs() << name << ": "
                 << (agrees   ? "the same"
                     : actual ? describeDifference(*expected, *actual, name)
                              : toString(actual.takeError()))
                 << '\n';
    allAgree &= agrees;
  }
  if (allAgree && expected->status) {
    job->backend = nullptr;
    std::optional<driver::Traceback> traceback = driver::traceBack(*job, input, expected->output);
    llvm::outs() << (traceback ? "every target stops with an error\n" + driver::formatTraceback(*traceback)
                               : llvm::formatv("every target exits with status {0}\n", expected->status).str());
  }
  return allAgree && !expected->status ? Done : ProgramFailed;
}

} // namespace nzc::cli
