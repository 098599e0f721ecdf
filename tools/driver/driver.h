// From a source to a result: the few functions that the command line, the IDE and the tests all call.
#pragma once

#include "backends/registry.h"
#include "frontend/frontend.h"
#include "runtime/ir/interpreter.h"

namespace nzc::driver {

struct Job {
  Source source;
  const backends::Backend* backend = nullptr; ///< Null for the IR interpreter.
  frontend::Options language = {};
  backends::EmitOptions emit = {}; ///< A `maxSize` of 0 means the target's own.
  bool runsPasses = true;          ///< For `buildModule`.
  bool verifiesEachPass = false;
  std::optional<ir::Module> lowered = {};
  /// Nobody asked for unbounded integers by name, so they may be given up for room or speed, with a warning.
  bool mayBoundIntegers = false;
};

/// Takes the value of `--int-bits`, or none. The target and the other options must be set.
llvm::Error chooseIntegers(Job& job, llvm::StringRef intBits);

/// Runs the front end, for all that is then built from this job. Assembly and finished programs need none.
llvm::Error lowerOnce(Job& job);
/// Those of the front end, after `lowerOnce`.
std::vector<Report> warningsOf(const Job& job);
/// The optimised IR.
llvm::Expected<ir::Module> buildModule(const Job& job);
/// Fails, naming what takes the room, if the program does not fit. With `runsHere`, a game gets a warning instead.
llvm::Expected<backends::Artifact> buildArtifact(const Job& job);
/// Like `buildArtifact`, but the result may be over the limit.
llvm::Expected<backends::Artifact> buildSmallest(const Job& job);
size_t sizeLimit(const Job& job);
/// Whether the build made use of `Job::mayBoundIntegers`.
bool hasBoundedIntegers(const backends::Artifact& artifact);

/// A program that is ready to run, any number of times.
struct Executable {
  std::string name;
  const backends::Backend* machine = nullptr; ///< Null for the IR interpreter.
  std::optional<ir::Module> module = {};      ///< For that.
  backends::Artifact artifact = {};           ///< For a machine. Of a finished program, only the bytes are known.
  bool isFinished = false;
  /// With `runsHere`, a game's prints are for debugging and take no room.
  std::optional<backends::Artifact> withoutPrints = {};

  /// The build whose size, notes and warning count.
  const backends::Artifact& judged() const { return withoutPrints ? *withoutPrints : artifact; }
  llvm::Expected<runtime::Outcome> run(runtime::Streams& streams, runtime::RunOptions options) const;
};

/// The source may also be a finished program, which its extension tells.
llvm::Expected<Executable> buildExecutable(const Job& job);

struct Result {
  runtime::Outcome outcome;
};

/// Builds and runs once.
llvm::Expected<Result> run(const Job& job, runtime::Streams::Source input, runtime::Streams::Sink output,
                           runtime::RunOptions options);

llvm::Expected<std::string> readFile(llvm::StringRef path);
/// Replaces the file in one step, so that a failure leaves the old one.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);
/// Looks beside `path`, and then in each of the folders.
FileReader readerBeside(llvm::StringRef path, std::vector<std::string> folders = {});
/// Fails if one of them does not exist.
llvm::Error checkFolders(llvm::ArrayRef<std::string> folders);
/// A job for the program at `path`, which imports through that reader.
llvm::Expected<Job> jobForFile(llvm::StringRef path, std::vector<std::string> folders = {});

/// Deep trees need a deep stack, so every caller of the compiler runs on one.
void onLargeStack(llvm::function_ref<void()> work);

} // namespace nzc::driver
