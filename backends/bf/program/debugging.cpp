#include "backends/bf/program/debugging.h"

#include "runtime/bf/stepper.h"

namespace nzc::bf {

void describeForDebugger(backends::Artifact& artifact, Heads heads, GlobalReader readGlobal) {
  artifact.locate = [text = artifact.bytes](const runtime::Stepper& machine) {
    return text[machine.address] == '\n' ? std::optional(machine.address) : std::nullopt;
  };
  artifact.readGlobal = [heads = std::move(heads), readGlobal = std::move(readGlobal)](const runtime::Stepper& stepper,
                                                                                       unsigned global) {
    const auto& machine = static_cast<const runtime::bf::Stepper&>(stepper);
    size_t origin = machine.head - heads.lookup(machine.address).offset;
    return readGlobal(global, [&](Cell cell) -> int {
      return origin + cell.offset < machine.tape.size() ? machine.tape[origin + cell.offset] : 0;
    });
  };
}

} // namespace nzc::bf
