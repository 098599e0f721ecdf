// Runs any Brainfuck.
//
// A plain interpreter starts at once, counts steps and finds errors exactly. A loop in which it has spent long enough
// is optimised and handed to an engine, which hands back when the loop ends or the head comes near an end of the tape.
#pragma once

#include "runtime/bf/program.h"
#include "runtime/machine.h"

namespace nzc::runtime::bf {

enum class Engine : uint8_t { Native, Portable, Plain };

struct Options {
  unsigned cellBits = 8;
  std::optional<uint32_t> endOfInput = 0; ///< Empty to leave the cell alone.
  size_t maxTape = size_t(1) << 30;
  /// Counting steps takes the plain one.
  Engine engine = Engine::Native;
  /// Optimises each loop when it is first reached; for tests.
  bool isEager = false;
};

llvm::Expected<Outcome> run(const Program& program, Streams& streams, const Options& options,
                            const RunOptions& runOptions = {});

} // namespace nzc::runtime::bf
