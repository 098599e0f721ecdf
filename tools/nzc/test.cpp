// `nzc test`: a verdict for each sample.
#include "tools/driver/options.h"
#include "tools/nzc/commands.h"
#include "tools/nzc/process.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace nzc::cli {
namespace {

std::string folderOfSamples(const CommandLine& line) {
  llvm::SmallString<128> beside = llvm::sys::path::parent_path(line.file);
  llvm::sys::path::append(beside, "test");
  return line.samples.empty() ? beside.str().str() : line.samples;
}

std::string describe(const driver::Verdict& verdict) {
  std::string text = llvm::formatv("{0,-12} {1,6:f2} s\n", verdict.name(), verdict.seconds),
              details = verdict.details();
  for (llvm::StringRef rest = details; !rest.empty(); rest = rest.split('\n').second)
    text += "  " + rest.split('\n').first.str() + '\n';
  return text;
}

/// Gives whether it fits.
bool printSize(const driver::Job& job, const driver::Executable& program) {
  // A finished program for a machine of one size is that size.
  if (!program.machine || (program.isFinished && program.machine->description().hasFixedSize))
    return true;
  size_t size = program.isFinished ? program.artifact.bytes.size() : program.artifact.size,
         limit = driver::sizeLimit(job);
  llvm::outs() << llvm::formatv("size: {0} of {1} {2}{3}\n", size, limit, program.machine->description().unit,
                                size > limit ? ", too large" : "");
  return size <= limit;
}

} // namespace

llvm::Expected<int> test(const CommandLine& line) {
  llvm::Expected<driver::Job> job = jobFor(line);
  if (!job)
    return job.takeError();
  llvm::Expected<std::vector<driver::Sample>> samples = driver::readSamples(folderOfSamples(line));
  if (!samples)
    return samples.takeError();
  if (llvm::Error error = lowerAndWarn(*job))
    return error;
  llvm::Expected<driver::Executable> program = driver::buildExecutable(*job);
  if (!program)
    return program.takeError();
  report(*job, program->artifact, line);

  driver::Rules rules = driver::rulesFor(line.options);
  size_t widest = 0, accepted = 0;
  for (const driver::Sample& sample : *samples)
    widest = std::max(widest, sample.name.size());
  for (const driver::Sample& sample : *samples) {
    llvm::Expected<driver::Verdict> verdict = driver::judge(*job, *program, sample, rules);
    if (!verdict)
      return verdict.takeError();
    accepted += verdict->sort == driver::Verdict::Sort::Accepted;
    writeStandardOutput(sample.name + std::string(widest + 2 - sample.name.size(), ' ') + describe(*verdict));
  }
  bool fits = printSize(*job, *program);
  llvm::outs() << accepted << " of " << samples->size() << " accepted\n";
  return fits && accepted == samples->size() ? Done : ProgramFailed;
}

} // namespace nzc::cli
