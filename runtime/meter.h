// Puts the work of a run down to accounts, such as the lines of a source.
//
// A machine tells the meter which zone of the code it enters, and when. The meter keeps a stack of the functions that
// are running, so that the work of a library goes to the account that called it. It needs no word of calls and returns:
// to enter a function that is on the stack is to return to it.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <functional>
#include <optional>
#include <vector>

namespace nzc::runtime {

/// Where a machine that interprets tokens fetches each, and how its registers then give the token's address.
struct TokenFetch {
  size_t address;
  std::function<size_t(llvm::ArrayRef<uint8_t> registers)> tokenAddress;
};

class Meter {
public:
  /// The code from `address` up to the next zone.
  struct Zone {
    enum class Sort : uint8_t {
      Own,       ///< It has an account.
      Between,   ///< It goes on with the last account of its function.
      Library,   ///< It works for the caller of its function.
      Machinery, ///< It is of no function, and changes nothing. A machine need not tell of it.
    };

    size_t address;
    Sort sort;
    unsigned function = 0, account = 0;
  };

  /// The zones are in order, from address 0 on. Account 0 gets the work that comes before any other's.
  explicit Meter(std::vector<Zone> zones);

  llvm::ArrayRef<Zone> zones() const { return allZones; }
  uint32_t zoneAt(size_t address) const;

  /// `clock` is all the work so far.
  void enter(uint32_t zone, uint64_t clock) {
    if (zone != currentZone)
      cross(zone, clock);
  }
  /// Must be called when the run ends, however it does.
  void settle(uint64_t clock) { work[account] += clock - std::exchange(lastClock, clock); }

  std::vector<uint64_t> work; ///< Of each account.
  std::optional<TokenFetch> tokenFetch;

private:
  struct Frame {
    unsigned function, callersAccount, lastAccount;
  };

  void cross(uint32_t zone, uint64_t clock);

  std::vector<Zone> allZones;
  std::vector<Frame> stack;
  std::vector<size_t> depths; ///< Where each function was last put on the stack.
  uint32_t currentZone = UINT32_MAX;
  unsigned account = 0;
  uint64_t lastClock = 0;
};

} // namespace nzc::runtime
