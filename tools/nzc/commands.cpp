#include "tools/nzc/commands.h"

#include "ir/text.h"
#include "tools/driver/game_reports.h"
#include "tools/driver/options.h"
#include "tools/player/page.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace nzc::cli {
namespace {

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> pythonModules[] = {
#include "python_module.inc"
};

std::string outputOr(const CommandLine& line, std::string otherwise) {
  return line.has("output") ? line.options.lookup("output") : std::move(otherwise);
}

std::string besideSource(const CommandLine& line, llvm::StringRef extension) {
  llvm::SmallString<128> path(line.file);
  llvm::sys::path::replace_extension(path, extension);
  return path.str().str();
}

llvm::Expected<std::string> emitStage(const driver::Job& job, llvm::StringRef stage) {
  if (stage == "ast")
    return frontend::printSyntaxTree(job.source);
  if (stage == "ir") {
    llvm::Expected<ir::Module> module = driver::buildModule(job);
    return module ? llvm::Expected<std::string>(ir::print(*module)) : module.takeError();
  }
  llvm::Expected<backends::Artifact> artifact = driver::buildSmallest(job);
  if (!artifact)
    return artifact.takeError();
  return stage == "isa" ? artifact->instructionSet : artifact->assembly;
}

/// The program or its page, and whatever else the options ask for.
llvm::Expected<runtime::Files> buildFiles(const driver::Job& job, const CommandLine& line) {
  llvm::Expected<driver::Executable> program = driver::buildExecutable(job);
  if (!program)
    return program.takeError();
  backends::Artifact& artifact = program->artifact;
  report(job, artifact, line);
  if (line.makesPage())
    if (llvm::Error error = player::makePage(llvm::sys::path::stem(line.file), artifact.bytes).moveInto(artifact.bytes))
      return error;
  llvm::StringRef extension = line.makesPage() ? ".html" : job.backend->description().extensions[0];
  artifact.files[outputOr(line, besideSource(line, extension))] = std::move(artifact.bytes);
  return std::move(artifact.files);
}

} // namespace

char UsageError::ID;

llvm::Expected<driver::Job> jobFor(const CommandLine& line) {
  llvm::Expected<driver::Job> job = driver::jobForFile(line.file, line.importFolders);
  if (!job)
    return job;
  job->backend = line.target();
  if (llvm::Error error = driver::applyOptions(*job, line.options))
    return llvm::make_error<UsageError>(llvm::toString(std::move(error)));
  job->emit.runsHere = line.command == Command::Run;
  return job;
}

void report(const driver::Job& job, const backends::Artifact& artifact, const CommandLine& line) {
  if (!artifact.warning.empty())
    llvm::errs() << line.file << ": warning: " << artifact.warning << '\n';
  if (line.has("stats")) {
    llvm::errs() << "size: " << artifact.size << '\n';
    for (const auto& [owner, size] : artifact.shares())
      llvm::errs() << "size of " << owner << ": " << size << '\n';
  }
  if (artifact.game && (line.has("stats") || line.has("map")))
    llvm::errs() << driver::formatCosts(job, artifact);
}

llvm::Error writeFiles(const runtime::Files& files, const CommandLine& line) {
  for (const std::string& path : llvm::make_first_range(files))
    if (llvm::sys::fs::equivalent(path, line.file))
      return llvm::make_error<UsageError>("the output would replace " + line.file);
  for (const auto& [path, bytes] : files)
    if (llvm::Error error = driver::writeFile(path, bytes))
      return error;
  return llvm::Error::success();
}

llvm::Error lowerAndWarn(driver::Job& job) {
  llvm::Error error = driver::lowerOnce(job);
  for (const Report& warning : driver::warningsOf(job))
    llvm::errs() << warning.rendered << '\n';
  return error;
}

llvm::Expected<int> compile(const CommandLine& line) {
  std::string stage = line.makesPage() ? "" : line.options.lookup("emit");
  if (line.makesPage() && line.target()->description().name != "click4")
    return llvm::make_error<UsageError>("--emit=html is for --target=click4");
  if (backends::backendForFile(line.file) && !line.makesPage())
    return llvm::make_error<UsageError>(line.file + " is compiled already; `nzc run` runs it");
  llvm::Expected<driver::Job> job = jobFor(line);
  if (!job)
    return job.takeError();
  if (!job->backend && stage != "ast" && stage != "ir")
    return llvm::make_error<UsageError>("say what to compile for with --target; `nzc targets` lists them");
  if (llvm::Error error = stage == "ast" ? llvm::Error::success() : lowerAndWarn(*job))
    return error;
  runtime::Files files;
  if (llvm::Error error = stage.empty() ? buildFiles(*job, line).moveInto(files)
                                        : emitStage(*job, stage).moveInto(files[outputOr(line, "-")]))
    return error;
  if (llvm::Error error = writeFiles(files, line))
    return error;
  return Done;
}

llvm::Expected<int> writeModule(const CommandLine& line) {
  if (llvm::Error error = writeFiles({{outputOr(line, "-"), pythonModules[0].second.str()}}, line))
    return error;
  return Done;
}

llvm::Expected<int> disassemble(const CommandLine& line) {
  const backends::Backend* machine = backends::backendForFile(line.file);
  if (!machine)
    return llvm::make_error<UsageError>("`disasm` takes a finished program, such as a cartridge");
  std::string bytes, text;
  if (llvm::Error error = driver::readFile(line.file).moveInto(bytes))
    return error;
  if (llvm::Error error = machine->disassemble(bytes).moveInto(text))
    return error;
  if (llvm::Error error = writeFiles({{outputOr(line, "-"), text}}, line))
    return error;
  return Done;
}

} // namespace nzc::cli
