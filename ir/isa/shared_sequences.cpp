#include "ir/isa/shared_sequences.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::ir {
namespace {

constexpr size_t longestSequence = 12;

bool canMove(const LinkedInstruction& instruction) {
  return instruction.op == Op::Append || info(instruction.op).kind < OpKind::Structure;
}

bool isSame(const Instruction& a, const Instruction& b) {
  return a.op == b.op && a.safety == b.safety && a.immediate == b.immediate;
}

struct Sequence {
  size_t start = 0, length = 0, lastEnd = 0;
  double size = 0;
  unsigned uses = 0;
};

/// Counts all sequences at once in a trie, without the uses that overlap.
Sequence findBest(llvm::ArrayRef<LinkedInstruction> code, llvm::function_ref<double(const LinkedInstruction&)> sizeOf) {
  double callSize = sizeOf({{Op::Call}}), returnSize = sizeOf({{Op::Return}}), bestGain = 0;
  std::vector<Sequence> sequences(1);
  llvm::DenseMap<std::pair<uint64_t, int64_t>, unsigned> children;
  Sequence best;
  for (size_t start = 0; start < code.size(); ++start) {
    uint64_t node = 0;
    for (size_t end = start; end < std::min(code.size(), start + longestSequence) && canMove(code[end]); ++end) {
      uint64_t key = node << 16 | unsigned(code[end].op) << 8 | unsigned(code[end].safety);
      auto [child, isNew] = children.try_emplace({key, code[end].immediate}, sequences.size());
      if (isNew)
        sequences.push_back({start, end - start + 1, 0, sequences[node].size + sizeOf(code[end])});
      Sequence& sequence = sequences[node = child->second];
      if (start < sequence.lastEnd)
        continue;
      sequence.lastEnd = end + 1;
      if (double gain = ++sequence.uses * (sequence.size - callSize) - sequence.size - returnSize; gain > bestGain) {
        bestGain = gain;
        best = sequence;
      }
    }
  }
  return best;
}

} // namespace

void shareSequences(std::vector<LinkedInstruction>& code, unsigned& labels,
                    llvm::function_ref<double(const LinkedInstruction&)> sizeOf) {
  for (Sequence best; (best = findBest(code, sizeOf)).length;) {
    std::vector<LinkedInstruction> body = llvm::ArrayRef(code).slice(best.start, best.length).vec(), shorter;
    Label label = labels++;
    for (size_t index = 0; index < code.size(); ++index) {
      shorter.push_back(code[index]);
      if (!std::ranges::equal(llvm::ArrayRef(code).drop_front(index).take_front(best.length), body, isSame))
        continue;
      shorter.back() = {{Op::Call, Safety::Proven, label, code[index].place}, code[index].function};
      index += best.length - 1;
    }
    shorter.push_back({{Op::Label, Safety::Proven, label}, body[0].function});
    for (LinkedInstruction& instruction : body)
      shorter.emplace_back(instruction).place = {};
    shorter.push_back({{Op::Return}, body[0].function});
    code = std::move(shorter);
  }
}

} // namespace nzc::ir
