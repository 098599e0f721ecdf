// A machine that runs one instruction at a time, for the debugger.
#pragma once

#include "runtime/machine.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace nzc::runtime {

class Stepper {
public:
  struct View {
    std::vector<std::pair<std::string, std::string>> registers = {};
    llvm::ArrayRef<uint8_t> cells = {}; ///< The tape or the memory.
    size_t focus = 0;                   ///< The cell that matters now.
    llvm::ArrayRef<uint8_t> screen = {};
    std::vector<uint8_t> newSounds = {};
  };

  virtual ~Stepper() = default;

  /// Runs at least one instruction, and stops once `steps` has reached the limit. Must not be called after the end.
  virtual llvm::Error runUntil(uint64_t limit) = 0;
  virtual View view() = 0;
  /// Of the run so far. Null unless it is a game that was compiled here.
  virtual const GameReport* report() const { return nullptr; }

  size_t address = 0; ///< Of the next instruction.
  uint64_t steps = 0;
  uint8_t keys = 0;
  std::optional<int> status; ///< Present once the program has ended.
};

} // namespace nzc::runtime
