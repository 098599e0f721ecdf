#pragma once

#include "runtime/meter.h"
#include "runtime/stepper.h"
#include "runtime/whitespace/language.h"

namespace nzc::runtime::whitespace {

/// The end of the input reads as -1. `status` is the top of the stack.
class Interpreter final : public Stepper {
public:
  static llvm::Expected<std::unique_ptr<Interpreter>> load(llvm::StringRef name, llvm::StringRef text,
                                                           Streams& streams);
  Interpreter(llvm::StringRef name, llvm::StringRef text, Streams& streams)
      : name(name), text(text), streams(streams) {}

  llvm::Error runUntil(uint64_t limit) override;
  View view() override;
  /// Nothing if the program has not stored there.
  std::optional<Number> cell(Number address) const;
  /// Tells it of each zone that the run enters, with the steps as the clock.
  void attach(Meter& attached);

  /// Off, a number of more than 64 bits is an error. Our own code must never make one.
  bool allowsWideNumbers = true;

private:
  struct Instruction {
    Command command;
    size_t position;
    Number parameter;
  };

  llvm::Error parse();
  llvm::Error errorAt(size_t position, const llvm::Twine& message) const;
  /// What went wrong, or null.
  const char* execute(const Instruction& instruction);
  const char* calculate(Command command, Number& left, Number right) const;
  const char* store(Number cell, Number value);
  const char* readNumber(Number cell);

  std::string name, text;
  Streams& streams;
  std::vector<Instruction> code;
  std::vector<Number> stack, heap;
  llvm::BitVector isStored;
  std::vector<size_t> returns;
  size_t next = 0;
  Meter* meter = nullptr;
  std::vector<uint32_t> zones; ///< Of the instructions, if there is a meter.
};

} // namespace nzc::runtime::whitespace
