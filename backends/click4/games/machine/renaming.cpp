#include "backends/click4/games/machine/machine_code.h"

namespace nzc::click4::nibbles {
namespace {

bool mentions(const Instruction& instruction, Var var) {
  return reads(instruction.operands, var) || changes(instruction, var);
}

bool copiesRegister(const Instruction& instruction) {
  return instruction.action == Action::Copy && instruction.result < registerCount &&
         instruction.operands[0].var < registerCount && instruction.operands[0].var != instruction.result;
}

bool undoes(const Instruction& a, const Instruction& b) {
  return a.action == Action::Sum && b.action == Action::Sum && a.result == b.result && a.operands[1] != b.operands[1];
}

class CopyAvoider {
public:
  CopyAvoider(Block& block, VarSet atEnd, const VarSet& kept) : block(block), atEnd(std::move(atEnd)), kept(kept) {}

  bool run() {
    bool hasChanged = false;
    for (size_t index = 1; index < block.code.size(); ++index)
      if (undoes(block.code[index], block.code[index - 1])) {
        block.code.erase(block.code.begin() + ptrdiff_t(index - 1), block.code.begin() + ptrdiff_t(index + 1));
        hasChanged = true;
      }
    for (size_t index = block.code.size(); index--;)
      if (copiesRegister(block.code[index]) && (computeInTarget(index) || workInSource(index))) {
        block.code.erase(block.code.begin() + ptrdiff_t(index));
        hasChanged = true;
      } else if (copiesRegister(block.code[index])) {
        hasChanged |= stepBeforeCopying(index);
      }
    return hasChanged;
  }

private:
  /// `a = b; a++; b = a` becomes `b++; a = b`, once the idle copy has gone.
  bool stepBeforeCopying(size_t copyAt) {
    Instruction& back = block.code[copyAt];
    Var target = back.result, source = back.operands[0].var;
    size_t first = copyAt;
    while (first > 0 && block.code[first - 1].result == source && worksInPlace(block.code[first - 1]) &&
           !reads(block.code[first - 1].operands, target))
      --first;
    if (first-- == 0 || block.code[first].result != source || !copiesRegister(block.code[first]) ||
        block.code[first].operands[0].var != target)
      return false;
    block.code[first].result = target;
    renameAfter(first, copyAt - 1, source, target);
    back = copy(source, Value::of(target), back.origin);
    return true;
  }

  bool isLiveAfter(size_t index, Var var) const {
    for (const Instruction& later : llvm::drop_begin(block.code, index + 1))
      if (mentions(later, var))
        return reads(later.operands, var);
    return atEnd[var] || reads(block.exit.operands, var);
  }

  /// The last instruction that reads the value which `var` has after that one, if `other` could stand in for it all the
  /// way. The exit counts as one more instruction.
  std::optional<size_t> endOfUses(size_t index, Var var, Var other, bool mayStep = false) const {
    for (; isLiveAfter(index, var); ++index) {
      if (index + 1 == block.code.size())
        return atEnd[var] ? std::nullopt : std::optional(index + 1);
      const Instruction& later = block.code[index + 1];
      bool steps = later.result == var && worksInPlace(later);
      if ((reads(later.operands, var) && hasFixedRegisters(later)) || (steps && !mayStep))
        return {};
      if (!steps && (changes(later, var) || !isLiveAfter(index + 1, var)))
        return index + 1;
      if (changes(later, other))
        return {};
    }
    return index;
  }

  /// The result of the last keeps its register.
  void renameAfter(size_t index, size_t last, Var from, Var to) {
    for (++index; index <= last; ++index) {
      bool isExit = index == block.code.size();
      std::ranges::replace(isExit ? block.exit.operands : block.code[index].operands, Value::of(from), Value::of(to));
      if (!isExit && block.code[index].result == from && (index < last || worksInPlace(block.code[index])))
        block.code[index].result = to;
    }
  }

  bool computeInTarget(size_t copyAt) {
    Var target = block.code[copyAt].result, source = block.code[copyAt].operands[0].var;
    std::optional<size_t> end = endOfUses(copyAt, source, target);
    for (size_t index = copyAt; end && index--;) {
      Instruction& earlier = block.code[index];
      if (mentions(earlier, source) && (hasFixedRegisters(earlier) || earlier.clobbers))
        return false;
      if (earlier.result == source && !worksInPlace(earlier)) {
        earlier.result = target;
        renameAfter(index, *end, source, target);
        return true;
      }
      if (mentions(earlier, target))
        return false;
    }
    return false;
  }

  bool workInSource(size_t copyAt) {
    Var target = block.code[copyAt].result, source = block.code[copyAt].operands[0].var;
    if (isLiveAfter(copyAt, source) || kept[source])
      return false;
    std::optional<size_t> end = endOfUses(copyAt, target, source, /*mayStep=*/true);
    if (end)
      renameAfter(copyAt, *end, target, source);
    return end.has_value();
  }

  Block& block;
  VarSet atEnd; ///< Without what only a branch needs.
  const VarSet& kept;
};

} // namespace

bool avoidCopies(Program& program) {
  Flow flow(program);
  Liveness liveness(program, flow);
  bool hasChanged = false;
  for (BlockId id : flow.blocks) {
    Block& block = program.blocks[id];
    VarSet beyond(program.vars);
    for (BlockId target : block.exit.targets)
      beyond |= liveness.atStart(target);
    hasChanged |= CopyAvoider(block, block.exit.kind == Exit::Kind::Branch ? beyond : liveness.atEnd(id),
                              liveness.keptForCallers(block.routine))
                      .run();
  }
  return hasChanged;
}

} // namespace nzc::click4::nibbles
