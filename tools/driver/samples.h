// Runs a program on a problem's samples, and gives a judge's verdicts.
#pragma once

#include "tools/driver/comparison.h"
#include "tools/driver/traceback.h"

namespace nzc::driver {

struct Sample {
  std::string name, input, answer;
};

/// Each `NAME.in` with its `NAME.out`, as a judge has them: no byte-order mark, and `\n` at the end of each line.
/// Fails if there are none, or if either lacks the other.
llvm::Expected<std::vector<Sample>> readSamples(llvm::StringRef folder);

struct Rules {
  double seconds; ///< Of the processor.
  std::optional<double> tolerance = {};
  /// A command of the shell, to which the program's file is added. If empty, nzc runs the program itself.
  std::string interpreter = {};
  runtime::RunOptions options = {}; ///< For that.
};

struct Verdict {
  enum class Sort : uint8_t { Accepted, WrongAnswer, Error, TooSlow };

  Sort sort;
  double seconds;
  std::optional<Difference> difference = {}; ///< Of a wrong answer.
  std::string error = {};                    ///< In lines, for the user.

  llvm::StringRef name() const;
  /// The lines that differ, or the error.
  std::string details() const { return difference ? formatDifference(*difference, "expected", "printed") : error; }
};

/// Fails only if the program cannot be started. The job must have been through `lowerOnce`.
llvm::Expected<Verdict> judge(const Job& job, const Executable& program, const Sample& sample, const Rules& rules);

} // namespace nzc::driver
