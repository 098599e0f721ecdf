// The two ways to run an optimised loop.
#pragma once

#include "runtime/bf/optimizer.h"
#include "runtime/machine.h"
#include "runtime/meter.h"

namespace nzc::runtime::bf {

/// What running code sees. Zeros lie beyond both ends of the tape, as far as the longest run of moves.
struct Environment {
  /// In place of a command, from a loop that was told to stop.
  static constexpr uint32_t stopped = UINT32_MAX;

  uint8_t* head;
  uint8_t *first, *last; ///< The tape's first and last cells.
  Streams* streams;
  std::optional<uint32_t> endOfInput; ///< What a cell becomes there, if it changes.
  Meter* meter = nullptr;
  uint64_t work = 0; ///< The meter's clock.
  const std::atomic<bool>* mustStop = nullptr;

  uint32_t read(uint32_t old) const {
    int byte = streams->read();
    return byte != Streams::endOfInput ? byte : endOfInput.value_or(old);
  }
};

/// Runs from `head`, and gives the command at which the plain interpreter takes over.
using CompiledLoop = std::function<uint32_t(Environment&)>;

CompiledLoop walkPortably(std::unique_ptr<OptimizedLoop> loop, unsigned cellBytes);
/// Empty where there is no JIT for this processor, or the system allows none.
CompiledLoop compileNatively(std::unique_ptr<OptimizedLoop>& loop, unsigned cellBytes, bool countsWork);

} // namespace nzc::runtime::bf
