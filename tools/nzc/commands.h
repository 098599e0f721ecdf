#pragma once

#include "tools/driver/driver.h"
#include "tools/nzc/command_line.h"

namespace nzc::cli {

enum ExitStatus : uint8_t { Done = 0, ProgramFailed = 1, WrongUsage = 2 };

/// A command line that parses, but whose parts do not go together.
class UsageError : public llvm::ErrorInfo<UsageError, llvm::StringError> {
public:
  explicit UsageError(const llvm::Twine& message) : ErrorInfo(message, llvm::inconvertibleErrorCode()) {}
  static char ID;
};

llvm::Expected<driver::Job> jobFor(const CommandLine& line);
/// Runs the front end, and prints its warnings.
llvm::Error lowerAndWarn(driver::Job& job);
/// Prints its warning, and with --stats its sizes. For a game, that or --map adds what each line takes.
void report(const driver::Job& job, const backends::Artifact& artifact, const CommandLine& line);
/// Refuses to replace the file that the command reads.
llvm::Error writeFiles(const runtime::Files& files, const CommandLine& line);

/// Each gives the exit status.
llvm::Expected<int> compile(const CommandLine& line);
llvm::Expected<int> disassemble(const CommandLine& line);
llvm::Expected<int> writeModule(const CommandLine& line);
llvm::Expected<int> run(const CommandLine& line);
llvm::Expected<int> test(const CommandLine& line);
llvm::Expected<int> check(const CommandLine& line);

} // namespace nzc::cli
