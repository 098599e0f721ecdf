#include "backends/click4/games/nibbles/flow.h"
#include "backends/click4/games/nibbles/optimize.h"

namespace nzc::click4::nibbles {
namespace {

/// Instructions whose results still equal what they would give now.
class Results {
public:
  explicit Results(const Program& program) : program(program) {}

  /// False if it is as it was.
  bool improve(Instruction& instruction) {
    Instruction before = instruction;
    useSources(instruction.operands);
    bool commutes = llvm::is_contained(std::array{Action::Nand, Action::Sum, Action::Carry}, instruction.action);
    if (commutes && instruction.operands[0].var > instruction.operands[1].var)
      std::swap(instruction.operands[0], instruction.operands[1]);
    useSteps(instruction);
    if (std::optional<Value> known = find(instruction))
      instruction = {Action::Copy, instruction.result, {*known}, 0, 0, instruction.origin};
    note(instruction);
    return !instruction.doesTheSameAs(before);
  }

  void useSources(Number& operands) const {
    for (Value& operand : operands)
      if (const Instruction* copy = sourceOf(operand); copy && copy->action == Action::Copy)
        operand = copy->operands[0].within(operand.possible);
  }

private:
  const Instruction* sourceOf(Value value) const {
    auto found = llvm::find_if(valid, [&](const Instruction& earlier) { return earlier.result == value.var; });
    return found == valid.end() ? nullptr : &*found;
  }

  /// To add a flag or a sign needs no table.
  void useSteps(Instruction& instruction) const {
    Number& operands = instruction.operands;
    for (size_t index = 0; index < 2 && instruction.action == Action::Sum && !operands[1].isConstant(); ++index)
      if (Value added = operands[index];
          added.possible == (only(0) | only(1)) || added.possible == (only(0) | only(15))) {
        operands = {operands[1 - index], added};
        instruction.action = added.canBe(1) ? Action::IncIf : Action::DecIf;
      }
    if (instruction.action == Action::IncIf || instruction.action == Action::DecIf)
      if (const Instruction* flag = sourceOf(operands[1]);
          flag && (flag->action == Action::IncIf || flag->action == Action::DecIf) && flag->operands[0].is(0))
        operands[1] = flag->operands[1];
  }

  static bool inverts(const Instruction& instruction) {
    return instruction.action == Action::Nand &&
           (instruction.operands[0] == instruction.operands[1] || instruction.operands[1].is(15));
  }

  std::optional<Value> find(Instruction& instruction) const {
    if (instruction.action == Action::Copy || !isFunction(program, instruction))
      return {};
    const Instruction* source = sourceOf(instruction.operands[0]);
    if (source && inverts(instruction) && inverts(*source))
      return source->operands[0];
    for (const Instruction& earlier : valid)
      if (earlier.doesTheSameAs(instruction))
        return Value::of(earlier.result);
    return {};
  }

  void note(const Instruction& instruction) {
    // To keep a value past these would take a cell, which costs as much as most instructions.
    if (instruction.action >= Action::Frame || valid.size() > mostKept)
      valid.clear();
    if (instruction.result == noVar)
      return;
    std::erase_if(valid, [&](const Instruction& earlier) {
      return earlier.result == instruction.result || reads(earlier.operands, instruction.result);
    });
    if (isFunction(program, instruction) && !reads(instruction.operands, instruction.result))
      valid.push_back(instruction);
  }

  static constexpr size_t mostKept = 200;

  const Program& program;
  std::vector<Instruction> valid;
};

} // namespace

bool reuseResults(Program& program) {
  Flow flow(program);
  std::vector<std::optional<Results>> atEnd(program.blocks.size());
  bool hasChanged = false;
  for (BlockId id : flow.blocks) {
    Block& block = program.blocks[id];
    llvm::ArrayRef<BlockId> before = flow.predecessors[id];
    bool inherits =
        before.size() == 1 && !flow.goesBack(before[0], id) && program.blocks[before[0]].exit.kind != Exit::Kind::Call;
    Results& results = atEnd[id].emplace(inherits ? *atEnd[before[0]] : Results(program));
    for (Instruction& instruction : block.code)
      hasChanged |= results.improve(instruction);
    results.useSources(block.exit.operands);
  }
  return hasChanged;
}

} // namespace nzc::click4::nibbles
