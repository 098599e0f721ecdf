// The code that finds a slot for a new object: the next one whose number nothing holds.
#pragma once

#include "ir/pools/shape.h"

namespace nzc::ir {

struct SlotSearch {
  /// A region that may hold objects of the pool.
  struct Scan {
    Region region;
    PoolShape shape;
    std::optional<unsigned> longest; ///< A global with the most items that any array of the region has had.
  };

  Range slots;
  std::vector<unsigned> globals;
  std::vector<Scan> scans;
  bool mayRunOut = false;
};

/// Adds a function that gives the slot, or raises MemoryError.
FunctionId addSlotFinder(Module& module, const SlotSearch& search);

/// Runs `body` for each number from 0 to just below `count`.
void countUpTo(Builder& code, const Expr& count, llvm::function_ref<void(Expr)> body);

} // namespace nzc::ir
