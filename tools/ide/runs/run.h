// One run of a program, in stretches short enough for a page to stay alive.
#pragma once

#include "tools/driver/profile.h"
#include "tools/driver/samples.h"
#include "tools/ide/debugger/source_debugger.h"
#include "tools/ide/program.h"

#include <chrono>

namespace nzc::ide {

/// What the page wants of the next stretch.
struct Stretch {
  Until until = Until::Breakpoint;
  std::set<unsigned> breakpoints = {};
  /// How much of the console's time has passed, for a program that is played.
  uint64_t ticks = 0;
  uint8_t keys = 0;
  bool stops = false; ///< The run is to end, and tell what it has found.
};

struct MachineView {
  size_t address; ///< Of the next instruction.
  unsigned line;  ///< Of the program's own file, or 0.
  std::vector<std::pair<std::string, std::string>> registers;
  size_t firstCell, focus;
  std::vector<uint8_t> cells;
};

struct RunState {
  enum class Phase : uint8_t { Running, Paused, Ended, Stopped };

  Phase phase = Phase::Running;
  int status = 0;
  // Since the last stretch:
  std::string output = {};
  std::vector<uint8_t> sounds = {};

  std::vector<uint8_t> screen = {};
  std::optional<uint64_t> steps = {};
  std::optional<double> seconds = {}; ///< Of the processor.
  std::optional<driver::Traceback> error = {};
  unsigned lineOfFault = 0;     ///< Of an error that the machine itself met, in a finished program.
  std::string errorStream = {}; ///< What the program has written to standard error, since the start.
  bool isErrorStreamCut = false;
  std::optional<driver::Profile> profile = {};
  std::optional<runtime::GameReport> game = {};
  // While it is paused:
  std::vector<CallFrame> stack = {};
  std::optional<MachineView> machine = {};
};

class Run {
public:
  explicit Run(std::shared_ptr<const Program> program) : program(std::move(program)) {}
  virtual ~Run() = default;

  /// Must not be called once the run has ended, stopped or failed.
  virtual llvm::Expected<RunState> advance(const Stretch& stretch) = 0;

  const std::shared_ptr<const Program> program;

protected:
  /// Tells why the machine could not go on, as when the head leaves the tape.
  void describeFault(llvm::Error fault, RunState& state) const;

  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds longestStretch{30};
};

/// The end of what a run has printed, which has the line of its error if it has one.
struct OutputTail {
  void append(llvm::StringRef more) {
    constexpr size_t longestErrorLine = 4096;
    text += more;
    if (text.size() > 2 * longestErrorLine)
      text.erase(0, text.size() - longestErrorLine);
  }

  std::string text;
};

struct RunRequest {
  enum class Mode : uint8_t { Run, Profile, Debug, Machine };

  Mode mode;
  std::string input;
  bool isPlayed; ///< At the console's speed, with its screen and keys.
};

using StartedRun = llvm::Expected<std::unique_ptr<Run>>;

/// On the target's fastest engine, in a thread of its own.
StartedRun startFastRun(std::shared_ptr<const Program> program, RunRequest request);
/// On the target's machine, which can pause at any instruction.
StartedRun startMachineRun(std::shared_ptr<const Program> program, RunRequest request);
/// In the debugger of Python source.
StartedRun startSourceRun(std::shared_ptr<const Program> program, RunRequest request);

/// Those of the options, for a run that nobody plays.
driver::Rules rulesOf(const Program& program);

} // namespace nzc::ide
