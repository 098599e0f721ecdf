// What CPython writes to standard error. A compiled program has no such stream and no lines, so both come from running
// the IR again on the same input.
#pragma once

#include "tools/driver/driver.h"

namespace nzc::driver {

struct Traceback {
  struct Frame {
    std::string file;
    unsigned line;
    std::string function, source;

    bool operator==(const Frame&) const = default;
  };

  std::vector<Frame> frames; ///< The outermost first. None if the error is one that only the target has.
  std::string error;         ///< The class, and the message if that is known.
  std::string advice = {};
};

/// For a run that read `input`, and whose output ended with `printed`. Nothing if no error ended it.
/// The job must have been through `lowerOnce`, as must those below.
std::optional<Traceback> traceBack(const Job& job, llvm::StringRef input, llvm::StringRef printed);
/// A game cannot be run again, so its traceback has only the innermost line.
Traceback traceBack(const Job& job, const runtime::GameReport::Failure& failure);
/// As CPython prints it.
std::string formatTraceback(const Traceback& traceback);

bool mayUseErrorStream(const Job& job);
/// The same program for the IR interpreter, with what it writes to standard error.
llvm::Expected<Executable> buildWithErrorStream(const Job& job);

/// Where a target has ended, the IR need not, so a run that only repeats one gets a limit.
inline constexpr uint64_t mostStepsOfReplay = uint64_t(1) << 30;

} // namespace nzc::driver
