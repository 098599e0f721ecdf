#include "runtime/bf/facts.h"

namespace nzc::runtime::bf {

bool Facts::passes(const Node& node) const {
  if (node.sort == Node::Sort::Loop)
    return isZero(node.offset);
  return node.sort == Node::Sort::Check && (node.lowest || node.highest) && node.lowest.value_or(lowest) >= lowest &&
         node.highest.value_or(highest) <= highest;
}

std::optional<unsigned> Facts::registerOf(int32_t offset) const {
  const Copy* copy = std::ranges::find(copies, offset, &Copy::offset);
  return copy == copies.end() ? std::nullopt : std::optional(copy->reg);
}

void Facts::noteZero(int32_t offset) {
  constexpr size_t mostZeros = 32;
  forgetCell(offset);
  if (zeros.size() == mostZeros)
    zeros.erase(zeros.begin());
  zeros.push_back(offset);
}

void Facts::forgetCell(int32_t offset) {
  llvm::erase_value(zeros, offset);
  llvm::erase_if(copies, [&](Copy copy) { return copy.offset == offset; });
}

void Facts::forgetRegister(unsigned reg) {
  llvm::erase_if(copies, [&](Copy copy) { return copy.reg == reg; });
}

void Facts::shift(int32_t stride) {
  for (Copy& copy : copies)
    copy.offset -= stride;
  for (int32_t& offset : zeros)
    offset -= stride;
  lowest -= lowest == nothingKnown ? 0 : stride;
  highest -= highest == -nothingKnown ? 0 : stride;
}

void Facts::meet(const Facts& other) {
  llvm::erase_if(copies, [&](Copy copy) { return !llvm::is_contained(other.copies, copy); });
  llvm::erase_if(zeros, [&](int32_t offset) { return !other.isZero(offset); });
  lowest = std::max(lowest, other.lowest);
  highest = std::min(highest, other.highest);
}

} // namespace nzc::runtime::bf
