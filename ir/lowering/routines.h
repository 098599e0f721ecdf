#pragma once

#include "ir/builder.h"

namespace nzc::ir {

/// One operation, in one of its cases.
struct RoutineKind {
  Op op;
  Safety safety;
  bool isNatural; ///< No operand is negative, and a divisor is not 0.

  auto operator<=>(const RoutineKind&) const = default;
};

/// Writes the body of a function that does what the operation does. The hard cases use the natural one.
void buildRoutine(Builder& code, RoutineKind kind);

} // namespace nzc::ir
