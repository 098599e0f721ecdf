// A rough size of code on a machine that works on one hexadecimal digit at a time. The unit is one digit of a table.
#pragma once

#include "ir/module.h"

namespace nzc::ir {

inline int64_t digitsOf(Range range) { return std::max(1U, (range.width() + 3) / 4); }
int64_t costOfAdding(Range sum);
int64_t costOf(const Expr& expr);
/// Without the functions that it calls.
int64_t costOf(llvm::ArrayRef<Stmt> body);
/// What a call takes besides working out its arguments.
int64_t costOfCalling(const Stmt& stmt);
/// Of its code, and of the tables that are not all zeros.
int64_t costOf(const Module& module);

} // namespace nzc::ir
