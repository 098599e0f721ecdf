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
};

/// Runs the front end, for all that is then built from this job. Assembly has nothing to run.
llvm::Error lowerOnce(Job& job);
/// Those of the front end, after `lowerOnce`.
std::vector<Report> warningsOf(const Job& job);
/// The optimised IR.
llvm::Expected<ir::Module> buildModule(const Job& job);
/// Fails, naming what takes the room, if the program does not fit.
llvm::Expected<backends::Artifact> buildArtifact(const Job& job);
/// Like `buildArtifact`, but the result may be over the limit.
llvm::Expected<backends::Artifact> buildSmallest(const Job& job);
size_t sizeLimit(const Job& job);

struct Result {
  runtime::Outcome outcome;
  std::optional<backends::Artifact> artifact = {};
  /// Where and why the program stopped, as a message for the user; empty if it raised no error.
  std::string failure = {};
};

llvm::Expected<Result> run(const Job& job, runtime::Streams::Source input, runtime::Streams::Sink output,
                           runtime::RunOptions options, bool flushesLines = false);

llvm::Expected<std::string> readFile(llvm::StringRef path);
/// Replaces the file in one step, so that a failure leaves the old one.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);
/// A job for the program at `path`, which may import from beside it, and then from each of the folders.
llvm::Expected<Job> jobForFile(llvm::StringRef path, std::vector<std::string> folders = {});

/// Deep trees need a deep stack, so every caller of the compiler runs on one.
void onLargeStack(llvm::function_ref<void()> work);

} // namespace nzc::driver
