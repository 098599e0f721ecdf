// The console's keys, from what a terminal sends. One with the kitty keyboard protocol reports releases, so any keys
// can be held together. Any other only repeats the last key.
#pragma once

#include "runtime/click4/machine.h"

#include <string>

namespace nzc::runtime::click4 {

class TerminalKeys {
public:
  /// Asks for every key with its releases, and for the focus; then asks whether that was understood.
  static constexpr llvm::StringLiteral request = "\33[>11u\33[?1004h\33[?u", withdrawal = "\33[?1004l\33[<u";

  /// Takes what has come since the last call, even nothing. Times are the console's ticks.
  void read(llvm::StringRef typed, uint64_t now);
  uint8_t held(uint64_t now) const;

  bool wantsToLeave = false;

private:
  enum class Event : uint8_t { Press = 1, Repeat, Release };

  struct Key {
    bool isDown = false;
    uint64_t heldUntil = 0; ///< Whether or not it is down.
  };

  void onSequence(llvm::StringRef parameters, char ending, uint64_t now);
  void onCharacter(unsigned code, Event event, uint64_t now);
  void onKey(size_t bit, Event event, uint64_t now);

  std::array<Key, keyNames.size()> keys;
  bool reportsReleases = false;
  std::string unfinished; ///< The start of a sequence.
  uint64_t lastInput = 0;
};

} // namespace nzc::runtime::click4
