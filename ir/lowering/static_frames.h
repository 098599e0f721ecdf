// For targets that give each local one fixed place: what recursion then needs, and what to do when places run out.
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

private:
  unsigned top, end, bottom;
  FunctionId grow;
  bool isOnHeap;
  int64_t limit, slack, firstBlock;
};

/// Makes each recursive call push the locals that it would overwrite, and pop them afterwards.
/// With `slack`, the stack is made even if nothing is saved, for the caller to keep return addresses on.
std::optional<MemoryStack> saveLocalsAcrossRecursion(Module& module, int64_t slack = 0);

/// Gives the recursive functions that `wanted` picks a last parameter and result that number the call, so that where
/// to return to is saved like any other local. Gives the functions that it changed.
std::vector<bool> numberRecursiveCalls(Module& module, llvm::function_ref<bool(FunctionId)> wanted);

/// Passes the depth down each recursion, and raises RecursionError beyond the module's limit.
void countRecursionDepth(Module& module);

/// Moves globals, the least used first, to reserved memory until only `kept` are left.
void moveGlobalsToMemory(Module& module, unsigned kept);

/// Once no more memory will be reserved, turns `HeapStart` into a constant and folds what that allows.
void fixHeapStart(Module& module);

/// Makes the collector's roots include the reserved memory.
void addReservedWordsToRoots(Module& module);

/// Moves long-lived locals, the least used first, to reserved memory until at most `kept` are live at once.
void moveLocalsToMemory(Module& module, Function& function, unsigned kept);

} // namespace nzc::ir
