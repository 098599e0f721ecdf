#include "tools/nzc/commands.h"

#include "ir/text.h"
#include "tools/driver/game_reports.h"
#include "tools/driver/options.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace nzc::cli {
namespace {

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
  std::string stage = line.options.lookup("emit"), output = line.options.lookup("output");
  if (backends::backendForFile(line.file))
    return llvm::make_error<UsageError>(line.file + " is compiled already; `nzc run` runs it");
  llvm::Expected<driver::Job> job = jobFor(line);
  if (!job)
    return job.takeError();
  if (!job->backend && stage != "ast" && stage != "ir")
    return llvm::make_error<UsageError>("say what to compile for with --target; `nzc targets` lists them");
  if (output.empty()) {
    llvm::SmallString<128> path(line.file);
    llvm::sys::path::replace_extension(path, stage.empty() ? job->backend->description().extensions[0] : "");
    output = stage.empty() ? path.str() : "-";
  }
  if (llvm::Error error = stage == "ast" ? llvm::Error::success() : lowerAndWarn(*job))
    return error;
  runtime::Files files;
  if (!stage.empty()) {
    if (llvm::Error error = emitStage(*job, stage).moveInto(files[output]))
      return error;
  } else if (llvm::Expected<backends::Artifact> artifact = driver::buildArtifact(*job)) {
    report(*job, *artifact, line);
    files = std::move(artifact->files);
    files[output] = std::move(artifact->bytes);
  } else {
    return artifact.takeError();
  }
  if (llvm::Error error = writeFiles(files, line))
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
  if (llvm::Error error = writeFiles({{line.has("output") ? line.options.lookup("output") : "-", text}}, line))
    return error;
  return Done;
}

} // namespace nzc::cli
