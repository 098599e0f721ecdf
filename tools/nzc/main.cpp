#include "tools/ide/server.h"
#include "tools/nzc/commands.h"
#include "tools/nzc/process.h"

#include <llvm/Support/FormatVariadic.h>

using namespace nzc;

namespace {

llvm::Expected<int> perform(const cli::CommandLine& line) {
  switch (line.command) {
  case cli::Command::Compile: return cli::compile(line);
  case cli::Command::Run: return cli::run(line);
  case cli::Command::Test: return cli::test(line);
  case cli::Command::Disassemble: return cli::disassemble(line);
  case cli::Command::Ide: return ide::serve(line.file, line.importFolders, !line.has("no-open"));
  case cli::Command::Check: return cli::check(line);
  case cli::Command::Module: return cli::writeModule(line);
  case cli::Command::Version: llvm::outs() << "nzc " NZC_VERSION "\n"; break;
  case cli::Command::Targets:
    for (const backends::Backend* backend : backends::allBackends()) {
      const backends::Description& target = backend->description();
      llvm::outs() << llvm::formatv("{0,-11} {1} ({2}, at most {3} {4})\n", target.name, target.summary,
                                    target.extensions[0], target.defaultMaxSize, target.unit);
    }
    break;
  default: llvm::outs() << cli::helpText();
  }
  return cli::Done;
}

int reportUsage(llvm::Error error) {
  llvm::errs() << "nzc: error: " << toString(std::move(error)) << "\nnote: `nzc --help` shows how it is used\n";
  return cli::WrongUsage;
}

int runCommandLine(llvm::ArrayRef<const char*> arguments) {
  llvm::Expected<cli::CommandLine> line = cli::parseCommandLine(arguments);
  if (!line)
    return reportUsage(line.takeError());
  llvm::Expected<int> status = perform(*line);
  if (status)
    return *status;
  if (status.errorIsA<cli::UsageError>())
    return reportUsage(status.takeError());
  std::string message = toString(status.takeError());
  llvm::errs() << (llvm::StringRef(message).contains("error: ") ? "" : line->file + ": error: ") << message << '\n';
  return cli::ProgramFailed;
}

} // namespace

int main(int argc, const char** argv) {
  cli::prepareProcess();
  int status = cli::Done;
  auto work = [&] { status = runCommandLine({argv + 1, argv + argc}); };
  driver::onLargeStack([&] { cli::withStackWatched(work); });
  cli::finishOutput();
  return status;
}
