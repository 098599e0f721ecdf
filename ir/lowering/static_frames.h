// For targets that give each local one fixed place: what recursion then needs, and what to do when places run out.
#pragma once

#include "ir/builder.h"

namespace nzc::ir {

/// A stack of words in memory. With a heap it is a block that doubles; without one it is all of memory.
class MemoryStack {
public:
  /// Growing beyond `limit` words raises RecursionError.
  MemoryStack(Module& module, int64_t limit);

  void push(Builder& code, llvm::ArrayRef<Expr> values) const;
  void pop(Builder& code, llvm::ArrayRef<Variable> variables) const;
  /// Must run before the first push.
  void start(Builder& code) const;

private:
  unsigned top, end;
  FunctionId grow;
  bool isOnHeap;
  int64_t limit;
};

/// Makes each recursive call push the locals that it would overwrite, and pop them afterwards.
/// `needsStack` asks for the stack even if nothing is saved.
std::optional<MemoryStack> saveLocalsAcrossRecursion(Module& module, bool needsStack = false);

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
