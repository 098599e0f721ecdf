// The console, tick for tick.
#pragma once

#include "runtime/click4/machine.h"
#include "runtime/machine.h"
#include "runtime/meter.h"

namespace nzc::runtime::click4 {

class Console {
public:
  struct Sound {
    uint64_t tick; ///< When it was queued.
    uint8_t note;
  };

  /// The image is a cartridge, or all of memory up to the end of what is in the annex. With no streams the host port is
  /// plain memory, as on the real console.
  explicit Console(llvm::ArrayRef<uint8_t> image, Streams* host = nullptr);

  /// As the console does when a program is run again: memory stays as it is.
  void restart();
  /// Runs the instructions that end by that tick, or until the program exits through the port.
  void runUntil(uint64_t lastTick);
  void step() { runUntil(endOfNext()); }
  /// The tick at which the next instruction ends.
  uint64_t endOfNext() const { return ticks + 1 + operations[memory[pc] & 15].operands.size(); }
  /// Tells it of each token, and of each zone of native code that has an account, with the ticks as the clock.
  void attach(Meter& attached);

  std::vector<uint8_t> memory;
  std::array<uint8_t, memorySize> screen{};
  std::array<uint8_t, 16> registers{};
  unsigned pc = 0;
  uint64_t ticks = 0;
  uint8_t keys = 0;
  std::vector<Sound> sounds;

  Streams* host;
  /// Off, the program is told that there is no host to read from, and so uses the keys.
  bool hostHasInput = true;
  bool hasUsedPort = false;
  std::optional<int> exitStatus;

private:
  template <bool isMetered> void execute(uint64_t lastTick);
  void draw();
  uint8_t readPort(Port port);
  void writePort(Port port, uint8_t nibble);

  std::optional<uint8_t> highOutput, lowInput;
  Meter* meter = nullptr;
  std::vector<uint32_t> zones;    ///< Of the addresses.
  std::vector<uint8_t> isWatched; ///< The addresses that the meter is told of.
};

} // namespace nzc::runtime::click4
