// The standard streams and the memory of the process. When one fails, nzc says so and exits with status 1.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <atomic>

namespace nzc::cli {

/// For `RunOptions`. Once it is set, standard input has ended too.
extern std::atomic<bool> mustStop;
/// From now on, Ctrl-C and `kill` only set it.
void stopOnInterrupt();

/// Must run before anything else.
void prepareProcess();
/// A low `ulimit -v` leaves less stack than the deepest programs need.
void withStackWatched(llvm::function_ref<void()> work);
/// Whatever has come so far, so that a program can talk with a person.
std::string readStandardInput();
void writeStandardOutput(llvm::StringRef text);
/// Must run last.
void finishOutput();

} // namespace nzc::cli
