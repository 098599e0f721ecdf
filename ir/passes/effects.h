#pragma once

#include "ir/module.h"

#include <llvm/ADT/BitVector.h>

namespace nzc::ir {

/// What code can change, with locals, globals and regions numbered in one sequence of "places".
class Effects {
public:
  explicit Effects(const Module& module);

  size_t places(const Function& function) const { return firstLocal + function.locals; }
  size_t placeOfLocal(Local local) const { return firstLocal + local; }
  /// The place that this node reads, if any.
  std::optional<size_t> placeRead(const Expr& node) const;
  /// Visits the places that the statement itself, or a function that it calls, may write.
  void forEachPlaceWritten(const Stmt& stmt, llvm::function_ref<void(size_t)> visit) const;

private:
  size_t firstRegion, firstLocal;
  std::vector<llvm::BitVector> writtenBy;
};

/// Whether computing `expr` takes long enough that a local to keep it in pays, and may be skipped if it was done
/// before.
bool isWorthKeeping(const Expr& expr);

} // namespace nzc::ir
