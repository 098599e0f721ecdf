#include "backends/click4/assembly/assembly.h"

#include <llvm/ADT/BitVector.h>

namespace nzc::click4 {
namespace {

size_t lengthAt(llvm::ArrayRef<uint8_t> nibbles, size_t address) {
  return 1 + operations[nibbles[address]].operands.size();
}

/// Where the jump at this address goes, if a label would give the same operands.
std::optional<size_t> targetAt(llvm::ArrayRef<uint8_t> nibbles, size_t address) {
  llvm::ArrayRef<uint8_t> rest = nibbles.drop_front(address + 1);
  if (Opcode(nibbles[address]) == Opcode::Rjmp && !rest.empty())
    return address + 3 + rest[0];
  if (Opcode(nibbles[address]) == Opcode::Jmp && rest.size() >= 4 && rest[0] < 4 && rest[2] < 4)
    return (rest[2] * 16 + rest[3]) * side + rest[0] * 16 + rest[1];
  return {};
}

} // namespace

std::string disassemble(llvm::ArrayRef<uint8_t> nibbles) {
  llvm::BitVector isTarget(cartridgeSize + 32);
  size_t end = 0;
  for (size_t address = 0; address < nibbles.size(); address += lengthAt(nibbles, address)) {
    if (std::optional<size_t> target = targetAt(nibbles, address); target && *target < nibbles.size()) {
      isTarget.set(*target);
      end = std::max(end, *target + 1);
    }
    if (nibbles[address])
      end = std::max(end, std::min(address + lengthAt(nibbles, address), nibbles.size()));
  }
  std::string text;
  for (size_t address = 0, length = 0; address < end; address += length) {
    if (isTarget[address])
      text += "@at_" + std::to_string(address) + '\n';
    const Operation& operation = operations[nibbles[address]];
    length = lengthAt(nibbles, address);
    // What something jumps into the middle of is data, as is what the cartridge cuts off.
    int inside = isTarget.find_first_in(address + 1, address + length);
    bool isData = operation.name.empty() || address + length > end || inside >= 0;
    length = std::min(inside >= 0 ? inside - address : length, end - address);
    text += "  " + (isData ? "data " + std::to_string(nibbles[address]) : operation.name.str());
    if (std::optional<size_t> target = targetAt(nibbles, address); !isData && target && isTarget[*target])
      text += " @at_" + std::to_string(*target);
    else
      for (size_t index = 1; index < length; ++index)
        text +=
            (!isData && operation.operands[index - 1] == 'r' ? " r" : " ") + std::to_string(nibbles[address + index]);
    text += " ;; " + std::to_string(address) + '\n';
  }
  return text;
}

} // namespace nzc::click4
