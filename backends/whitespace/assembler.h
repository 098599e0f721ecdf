// Writes Whitespace commands, and keeps the subroutines that they ask for until the end.
#pragma once

#include "backends/backend.h"
#include "runtime/whitespace/language.h"

namespace nzc::whitespace {

using namespace runtime::whitespace;

/// Those of the program count up from 0, and those of subroutines down from -1.
using Label = int64_t;

class Assembler {
public:
  explicit Assembler(const ir::Module& module) : module(module) {}

  void emit(Command command, int64_t parameter = 0);
  void push(int64_t value);
  /// Pushes the last operand of the command, and runs it.
  void apply(Command command, int64_t operand);
  void storeAt(int64_t cell);
  void write(llvm::StringRef text);

  Label newLabel() { return --lastLabel; }
  /// Only the first `body` given for a name is written, so a program has just the subroutines that it uses.
  Label subroutine(llvm::StringRef name, std::function<void()> body);
  /// Code that prints the error and ends the program.
  Label trap(llvm::StringRef message);
  void emitSubroutines();

  backends::Artifact artifact;

private:
  const ir::Module& module;
  Label lastLabel = 0;
  llvm::StringMap<Label> subroutines;
  std::deque<std::pair<Label, std::function<void()>>> unwritten;
  std::map<std::string, Label> traps;
};

} // namespace nzc::whitespace
