// What the compiler tells a host about a game, and what the host then learns from a run. A cartridge has room for none
// of it.
#pragma once

#include "ir/source/place.h"
#include "runtime/meter.h"

#include <map>
#include <string>

namespace nzc::runtime {

struct GameMap {
  /// The code from `address` up to the next stretch. What the lines share has line 0.
  struct Stretch {
    size_t address;
    ir::Place place;
  };

  std::vector<uint8_t> memory; ///< The cartridge, and the annex if the code is there.
  std::vector<Stretch> stretches;
  std::optional<TokenFetch> tokenFetch;
  /// The instructions that run only after an error, with its message.
  std::map<size_t, std::string> failures;
  /// The instructions that run once each time that `frame()` stops waiting.
  std::vector<size_t> frameEnds;
  /// Lines that are only for debugging, and so never make an update late.
  std::vector<ir::Place> freeLines;
  std::string caption; ///< For a player to show beside the screen.
};

struct GameReport {
  struct Failure {
    ir::Place place; ///< The last of the user's lines that ran.
    std::string message;
  };

  std::optional<Failure> failure;
  /// An update goes from the end of one `frame()` to that of the next.
  uint64_t updates = 0, lateUpdates = 0, longestUpdate = 0;
  /// What each line took in all the late updates together. Shared code counts for the line that ran before it.
  std::map<ir::Place, uint64_t> lateTicks;
};

} // namespace nzc::runtime
