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
  size_t start = 0, length = 0;
  double gain = 0;
};

/// Sorts the places in the code by the instructions that follow them, one more instruction at a time, and goes on only
/// with those that still have company.
class RepeatFinder {
public:
  RepeatFinder(llvm::ArrayRef<LinkedInstruction> code, llvm::function_ref<double(const LinkedInstruction&)> sizeOf)
      : code(code), sizeOf(sizeOf), callSize(sizeOf({{Op::Call}})), returnSize(sizeOf({{Op::Return}})) {
    llvm::DenseMap<std::pair<unsigned, int64_t>, uint64_t> numbers;
    std::vector<uint64_t> places;
    for (const LinkedInstruction& instruction : code) {
      std::pair key(unsigned(instruction.op) << 8 | unsigned(instruction.safety), instruction.immediate);
      kinds.push_back(canMove(instruction) ? numbers.try_emplace(key, numbers.size() + 1).first->second : 0);
      places.push_back(places.size());
    }
    kinds.push_back(0);
    extend(places, 0, 0);
  }

  Sequence best;

private:
  /// The same `length` instructions start at each place. A place's high half is room for what it is sorted by.
  void extend(llvm::MutableArrayRef<uint64_t> places, size_t length, double size) {
    for (uint64_t& place : places)
      place = kinds[uint32_t(place) + length] << 32 | uint32_t(place);
    std::ranges::sort(places);
    while (!places.empty()) {
      auto group = places.take_while([&](uint64_t place) { return place >> 32 == places[0] >> 32; });
      places = places.drop_front(group.size());
      if (group.size() < 2 || !(group[0] >> 32))
        continue;
      double longer = size + sizeOf(code[uint32_t(group[0]) + length]);
      consider(group, length + 1, longer);
      if (length + 1 < longestSequence)
        extend(group, length + 1, longer);
    }
  }

  void consider(llvm::ArrayRef<uint64_t> places, size_t length, double size) {
    size_t uses = 0, lastEnd = 0;
    for (uint32_t start : places)
      if (start >= lastEnd) {
        ++uses;
        lastEnd = start + length;
      }
    if (double gain = double(uses) * (size - callSize) - size - returnSize; gain > best.gain)
      best = {uint32_t(places[0]), length, gain};
  }

  llvm::ArrayRef<LinkedInstruction> code;
  llvm::function_ref<double(const LinkedInstruction&)> sizeOf;
  double callSize, returnSize;
  std::vector<uint64_t> kinds; ///< Of each instruction; 0 if it cannot move.
};

} // namespace

void shareSequences(std::vector<LinkedInstruction>& code, unsigned& labels,
                    llvm::function_ref<double(const LinkedInstruction&)> sizeOf) {
  for (Sequence best; (best = RepeatFinder(code, sizeOf).best).length;) {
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
