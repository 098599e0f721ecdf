// Recognises a `for` over a constant range. Its time is known, and one digit tells when it ends.
#pragma once

#include "ir/module.h"

namespace nzc::click4 {

struct CountedLoop {
  int64_t rounds;
  /// The loop without the test that it starts with.
  llvm::ArrayRef<ir::Stmt> body;
  /// True after each round but the last.
  ir::Expr goesOn;
};

/// `before` is what comes before the loop in its own body.
std::optional<CountedLoop> findCountedLoop(llvm::ArrayRef<ir::Stmt> before, const ir::Stmt& loop);

} // namespace nzc::click4
