// Where the items of a pool lie in each of its regions.
#pragma once

#include "ir/builder.h"

namespace nzc::ir {

struct PoolShape {
  int64_t slots = 0; ///< Those that have been handed out.
  int64_t items = 1; ///< In each slot. A region of fields has one.

  /// Each of the two numbers gets hexadecimal digits of its own if that wastes little, so that there is nothing to add.
  Expr address(Expr slot, Expr index) const {
    auto [isSlotLow, bits] = order();
    return isSlotLow ? (std::move(index) << bits) + std::move(slot) : (std::move(slot) << bits) + std::move(index);
  }
  int64_t address(int64_t slot, int64_t index) const {
    auto [isSlotLow, bits] = order();
    return isSlotLow ? index << bits | slot : slot << bits | index;
  }
  int64_t words() const { return address(slots - 1, items - 1) + 1; }

private:
  std::pair<bool, int64_t> order() const {
    auto bitsFor = [](int64_t low, int64_t high) -> int64_t {
      auto bits = int64_t(llvm::Log2_64_Ceil(std::max<int64_t>(low, 1)));
      return bits <= 4 && (bits == 0 || high <= 64) ? (bits ? 4 : 0) : bits <= 8 && high <= 2 ? 8 : bits;
    };
    int64_t slotBits = bitsFor(slots, items), indexBits = bitsFor(items, slots);
    auto cost = [](int64_t bits, int64_t high) { return (high << bits) * (bits % 4 ? 3 : 1); };
    bool isSlotLow = cost(slotBits, items) < cost(indexBits, slots);
    return {isSlotLow, isSlotLow ? slotBits : indexBits};
  }
};

using PoolShapes = std::map<unsigned, PoolShape>;

} // namespace nzc::ir
