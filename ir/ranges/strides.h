// A variable that moves in steps of 2 from 24 is always even, so `x != 48` keeps it from passing 48.
#pragma once

#include "ir/ranges/value_flow.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::ir {

/// The numbers that are `residue` plus a multiple of `step`. With a step of 0, that is one number.
struct Stride {
  int64_t step = 1, residue = 0;

  /// Moves each end of the range in to such a number, if it has any.
  Range tighten(Range range) const;
  bool operator==(const Stride&) const = default;
};

/// For each read of a variable or region whose values lie more than 1 apart. It takes no notice of the control flow.
llvm::DenseMap<const Expr*, Stride> findStrides(const Module& module, const ValueFlow& flow);

} // namespace nzc::ir
