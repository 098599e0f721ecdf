// For targets that give each local one fixed place: what recursion then needs.
#pragma once

#include "ir/builder.h"

namespace nzc::ir {

/// A stack of words in memory. With a heap it is a block that doubles; without one it is all of memory.
class MemoryStack {
public:
  /// Growing beyond `limit` words raises RecursionError. There is always room for `slack` more words.
  MemoryStack(Module& module, int64_t limit, int64_t slack);

  /// This may allocate, which the library does not allow just anywhere; it is safe at a recursive call.
  void makeRoom(Builder& code, int64_t words) const;
  void push(Builder& code, llvm::ArrayRef<Expr> values) const;
  void pop(Builder& code, llvm::ArrayRef<Variable> variables) const;
  /// Must run before the first push.
  void start(Builder& code) const;
  unsigned globalOfTop() const { return top; }

private:
  unsigned top, end, bottom;
  FunctionId grow;
  bool isOnHeap;
  int64_t limit, slack, firstBlock;
};

/// Makes each recursive call push the locals that it would overwrite, and pop them afterwards.
/// With `slack`, the stack is made even if nothing is saved, for the caller to keep return addresses on.
/// With `limitsDepth`, a call that has nothing to save pushes a word anyway, so that endless recursion fills the stack.
std::optional<MemoryStack> saveLocalsAcrossRecursion(Module& module, int64_t slack = 0, bool limitsDepth = false);

/// Gives the recursive functions a last parameter and result that number the call, so that where
/// to return to is saved like any other local. Gives the functions that it changed.
std::vector<bool> numberRecursiveCalls(Module& module);

/// Passes the depth down each recursion, and raises RecursionError beyond the module's limit.
void countRecursionDepth(Module& module);

} // namespace nzc::ir
