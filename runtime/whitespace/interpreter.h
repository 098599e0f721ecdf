#pragma once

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

  /// Off, a number of more than 64 bits is an error. Our own code must never make one.
  bool allowsWideNumbers = true;
  std::vector<uint64_t>* profile = nullptr;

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
};

} // namespace nzc::runtime::whitespace
