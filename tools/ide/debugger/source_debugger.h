// Runs a program line by line on the IR interpreter, and tells its calls and variables. See ir/debugging.h.
#pragma once

#include "tools/driver/driver.h"
#include "tools/ide/debugger/game_devices.h"

#include <set>

namespace nzc::ide {

/// No more is kept of what a program writes to standard error.
inline constexpr size_t longestErrorStream = 1 << 20;

/// Where a run should pause next, besides at a breakpoint.
enum class Until : uint8_t {
  Breakpoint,
  Line,        ///< The next one, wherever it is.
  LineHere,    ///< The next one that is not in a function which this line calls.
  Return,      ///< The next line after this function.
  Instruction, ///< Only on a machine.
};

struct CallFrame {
  std::string function;
  unsigned file; ///< Among the user's files, of which the program's own is the first.
  unsigned line;
  std::vector<std::pair<std::string, std::string>> variables = {};
};

class SourceDebugger {
public:
  enum class Phase : uint8_t { Running, Paused, AwaitsUpdate, Ended };

  /// The program has the job's integers and checks, and what its target tells the front end.
  static llvm::Expected<std::unique_ptr<SourceDebugger>> load(const driver::Job& job, runtime::Streams& streams);
  SourceDebugger(ir::DebugBuild build, runtime::Streams& streams, FileReader readBeside);

  /// Runs at most that many steps of the IR. The breakpoints are lines of the program's own file.
  llvm::Expected<Phase> run(Until until, const std::set<unsigned>& breakpoints, uint64_t steps);

  /// The innermost first. Only that many, and the outermost, get their variables, each cut to `longestValue`.
  std::vector<CallFrame> stack(size_t detailed, size_t longestValue) const;
  /// After an error the stack is still there, as it was at that moment.
  const std::optional<runtime::IrOutcome>& outcome() const { return machine.outcome; }
  const ir::Module& module() const { return build.module; }

  GameDevices devices;
  std::string errorStream; ///< The start of what the program has written to standard error.

private:
  /// Gives whether CPython would report the line.
  bool moveTo(unsigned frame, int64_t line, bool hasJumpedBack);
  bool isGoal(Until until) const;
  void readVariables(CallFrame& frame, const ir::DebugInfo::Frame& described, llvm::ArrayRef<int64_t> locals,
                     size_t longestValue) const;

  ir::DebugBuild build;
  runtime::RunOptions options;
  runtime::StackMachine machine;
  std::vector<std::vector<unsigned>> framesOfFunction; ///< The outermost first.
  size_t depthOfPause = 0;
};

} // namespace nzc::ide
