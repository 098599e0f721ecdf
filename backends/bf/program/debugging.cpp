#include "backends/bf/program/debugging.h"

#include "runtime/bf/stepper.h"

namespace nzc::bf {

void describeForDebugger(backends::Artifact& artifact, const TapeLayout& layout, Landmarks landmarks) {
  artifact.locate = [text = artifact.bytes](const runtime::Stepper& machine) {
    return text[machine.address] == '\n' ? std::optional(machine.address) : std::nullopt;
  };
  artifact.readGlobal = [layout, landmarks = std::move(landmarks)](const runtime::Stepper& stepper, unsigned global) {
    const auto& machine = static_cast<const runtime::bf::Stepper&>(stepper);
    size_t origin = machine.head - landmarks.heads.lookup(machine.address).offset;
    uint64_t value = 0;
    for (int digit = 0; digit < layout.digits(); ++digit) {
      size_t cell = origin + layout.at(landmarks.globals[global], digit + 1).offset;
      int stored = cell < machine.tape.size() ? machine.tape[cell] : 0;
      value |= (stored == signDigit ? ~uint64_t(0) : std::max(stored - digitBias, 0)) << digit * layout.digitBits;
      if (stored < digitBias)
        break;
    }
    return int64_t(value);
  };
}

} // namespace nzc::bf
