#include "backends/whitespace/assembler.h"

namespace nzc::whitespace {

void Assembler::emit(Command command, int64_t parameter) {
  const Spelling& spelling = spellings[command];
  assert(spelling.parameter != Parameter::None || !parameter);
  std::string letters = spelling.letters.str(), bits;
  for (int64_t rest = parameter; rest || bits.empty(); rest /= 2)
    bits.insert(0, rest % 2 ? "T" : "S");
  if (spelling.parameter != Parameter::None)
    letters += (parameter < 0 ? "T" : "S") + bits + "L";
  for (char letter : letters)
    artifact.bytes += letter == 'S' ? ' ' : letter == 'T' ? '\t' : '\n';
  artifact.assembly +=
      spelling.name.str() + (spelling.parameter == Parameter::None ? "" : " " + std::to_string(parameter)) + '\n';
}

void Assembler::push(int64_t value) {
  if (value != INT64_MIN)
    return emit(Push, value);
  // A number is written as a sign and a magnitude, and this one's magnitude would not fit.
  emit(Push, value + 1);
  apply(Subtract, 1);
}

void Assembler::apply(Command command, int64_t operand) {
  push(operand);
  emit(command);
}

void Assembler::storeAt(int64_t cell) {
  push(cell);
  emit(Swap);
  emit(Store);
}

void Assembler::write(llvm::StringRef text) {
  for (uint8_t byte : text)
    apply(WriteCharacter, byte);
}

Label Assembler::subroutine(llvm::StringRef name, std::function<void()> body) {
  auto [entry, isNew] = subroutines.try_emplace(name);
  if (isNew)
    unwritten.emplace_back(entry->second = newLabel(), std::move(body));
  return entry->second;
}

Label Assembler::trap(llvm::StringRef message) {
  auto [entry, isNew] = traps.try_emplace(message.str());
  return isNew ? entry->second = newLabel() : entry->second;
}

void Assembler::emitSubroutines() {
  artifact.mark(artifact.bytes.size(), "helpers");
  for (; !unwritten.empty(); unwritten.pop_front()) {
    emit(Mark, unwritten.front().first);
    unwritten.front().second();
  }
  artifact.mark(artifact.bytes.size(), "error messages");
  for (const auto& [message, label] : traps) {
    emit(Mark, label);
    write(module.errorLine(message));
    apply(End, 1);
  }
}

} // namespace nzc::whitespace
