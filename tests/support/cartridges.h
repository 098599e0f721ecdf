#pragma once

#include "runtime/click4/console.h"
#include "runtime/click4/picture.h"
#include "tests/support/testing.h"

namespace nzc::testing {

using namespace runtime::click4;

inline backends::Artifact build(const std::string& source, const std::string& name = "test.nz") {
  return take(driver::buildArtifact(jobFor(source, "click4", name)));
}
inline Console boot(const std::string& source, const std::string& name = "test.nz") {
  return Console(take(decodeCartridge(build(source, name).bytes)));
}

/// Runs to just after the next instruction of this kind, and gives the ticks that it took.
inline uint64_t runPast(Console& console, Opcode opcode) {
  uint64_t start = console.ticks;
  for (bool isDone = false; !isDone; console.step()) {
    isDone = Opcode(console.memory[console.pc]) == opcode;
    if (console.ticks - start > 1'000'000)
      BOOST_FAIL("the cartridge is stuck");
  }
  return console.ticks - start;
}

} // namespace nzc::testing
