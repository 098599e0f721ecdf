#include "tools/ide/runs/run.h"

#include "tools/driver/options.h"

namespace nzc::ide {

void Run::describeFault(llvm::Error fault, RunState& state) const {
  auto note = [&](const llvm::ErrorInfoBase& cause) { state.error = {{}, cause.message()}; };
  handleAllErrors(
      std::move(fault),
      [&](const SourceErrors& placed) {
        note(placed);
        // Otherwise it is a line of the compiled code, which the page does not show.
        if (program->executable.isFinished)
          state.lineOfFault = placed.reports.front().line;
      },
      note);
}

/// Without a number of ticks, a console would play in the terminal that nzc was started from.
driver::Rules rulesOf(const Program& program) {
  driver::Rules rules = driver::rulesFor(program.job.emit.settings);
  rules.options.settings["ticks"] = std::to_string(INT64_MAX);
  return rules;
}

} // namespace nzc::ide
