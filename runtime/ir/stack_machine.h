// The machine under the IR interpreter. It can stop and go on, and be looked into, which a debugger needs.
// All functions are linked into one array of stack code, and each call's locals lie on the evaluation stack.
#pragma once

#include "runtime/ir/interpreter.h"

namespace nzc::runtime {

class StackMachine {
public:
  /// Does one operation, whose number is that in `Module::deviceOperations`. Its operands start at `words`, and its
  /// results take their place. Gives whether the machine should pause after it.
  using Device = llvm::function_ref<llvm::Expected<bool>(unsigned operation, int64_t* words)>;

  struct Call {
    ir::FunctionId function;
    llvm::ArrayRef<int64_t> locals;
  };

  /// All three must outlast it.
  StackMachine(const ir::Module& module, Streams& streams, const RunOptions& options);

  /// Runs until the program ends, a device pauses it, or `steps` reaches the limit. Must not be called after the end.
  llvm::Error runUntil(uint64_t limit, Device device);

  /// The functions that are running, the outermost first.
  std::vector<Call> calls() const;
  size_t depth() const { return frames.size(); }
  /// Of the innermost call. A device may change them.
  int64_t* locals() { return &stack[base]; }
  int64_t global(unsigned number) const { return globals[number]; }
  int64_t peek(int64_t address) const { return uint64_t(address) < memory.size() ? memory[address] : 0; }

  uint64_t steps = 0;
  size_t lowestDepth = 0;           ///< That a return has left, since this was last set.
  std::optional<IrOutcome> outcome; ///< Present once the program has ended.

private:
  struct Step {
    ir::Op op;
    ir::Safety safety;
    int64_t immediate;
  };

  struct Routine {
    size_t entry, parameters, results, locals, frameSize;
  };

  struct Frame {
    const Step* returnTo;
    size_t base;
  };

  void link(const ir::Function& function);
  ir::FunctionId functionOf(const Step* step) const;
  void trap(llvm::StringRef message, const Step* at);
  int readByte();
  /// Leaves the results of `ReadInt` or `ReadHead`, or gives the error.
  const llvm::StringLiteral* readInteger(ir::Op op, int64_t* results);
  int64_t heapEnd() const { return module.addresses().high; }
  int64_t& word(int64_t address);

  const ir::Module& module;
  Streams& streams;
  const RunOptions& options;
  std::vector<Step> code;
  std::vector<ir::Place> places;
  std::vector<Routine> routines;
  std::vector<Frame> frames;
  std::vector<int64_t> memory, globals, stack;
  int64_t nowhere = 0;
  // The registers, as they were at the last pause or device.
  const Step* position = nullptr;
  size_t base = 0, height = 0;
};

} // namespace nzc::runtime
