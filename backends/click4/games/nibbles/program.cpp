#include "backends/click4/games/nibbles/program.h"

#include "backends/click4/games/nibbles/flow.h"

#include <llvm/Support/raw_ostream.h>

namespace nzc::click4::nibbles {
namespace {

/// Empty for a gap in a table.
std::optional<unsigned> resultOf(const Program& program, const Instruction& instruction, unsigned a, unsigned b,
                                 bool carry) {
  switch (instruction.action) {
  case Action::Nand: return ~(a & b) & 15;
  case Action::Sum:
  case Action::SumWith: return (a + b + carry) & 15;
  case Action::Carry:
  case Action::CarryWith: return a + b + carry > 15 ? program.carried() : 0;
  case Action::IncIf: return (a + (b != 0)) & 15;
  case Action::DecIf: return (a - (b != 0)) & 15;
  default:
    const auto& contents = program.planes[instruction.detail].contents;
    return 16 * b + a < contents.size() ? contents[16 * b + a] : std::nullopt;
  }
}

std::string nameOf(Value value) {
  return value.isConstant() ? std::to_string(value.constant())
                            : (value.var < registerCount ? "r" : "v") + std::to_string(value.var);
}

} // namespace

bool isFunction(const Program& program, const Instruction& instruction) {
  return instruction.action < Action::Read ||
         (instruction.action == Action::Read && !program.planes[instruction.detail].isWritten);
}

Outcome foresee(const Program& program, const Instruction& instruction) {
  if (!isFunction(program, instruction) || (instruction.action == Action::Read && instruction.operands.size() > 2))
    return {};
  Value first = instruction.operands[0], second = instruction.operands.size() > 1 ? instruction.operands[1] : Value();
  if (instruction.action == Action::Copy)
    return {first.possible, first};
  NibbleSet possible = 0;
  bool isFirst = true, isSecond = true;
  forEachMember(instruction.operands.size() > 2 ? instruction.operands[2].possible : only(0), [&](unsigned carry) {
    forEachMember(first.possible, [&](unsigned a) {
      forEachMember(first == second ? only(a) : second.possible, [&](unsigned b) {
        if (std::optional<unsigned> result = resultOf(program, instruction, a, b, carry)) {
          possible |= only(*result);
          isFirst &= *result == a;
          isSecond &= *result == b;
        }
      });
    });
  });
  if (std::popcount(possible) <= 1)
    return {possible, Value(std::countr_zero(possible))};
  return {possible, isFirst ? std::optional(first) : isSecond ? std::optional(second) : std::nullopt};
}

std::string print(const Program& program) {
  static constexpr std::array actions{"copy",   "nand",     "sum",        "carry", "sum.with",    "carry.with",
                                      "inc.if", "dec.if",   "read",       "load",  "load.beside", "keys",
                                      "write",  "store",    "peek",       "draw",  "sound",       "frame",
                                      "charge", "assembly", "call.tokens"};
  static constexpr std::array exits{"jump", "branch", "call", "return", "fail", "halt", "to.tokens"};
  std::string text;
  llvm::raw_string_ostream out(text);
  auto printLine = [&](llvm::StringRef name, unsigned detail, NumberRef operands) {
    out << name << (detail ? "#" + std::to_string(detail) : "");
    for (Value operand : operands)
      out << ' ' << nameOf(operand);
  };
  for (BlockId id : inSourceOrder(program)) {
    const Block& block = program.blocks[id];
    out << 'b' << id << ":\n";
    for (const Instruction& instruction : block.code) {
      out << "  " << (instruction.result == noVar ? "" : nameOf(Value::of(instruction.result)) + " = ");
      printLine(actions[size_t(instruction.action)], instruction.detail, instruction.operands);
      out << "  ; " << instruction.origin.place.line << '\n';
    }
    out << "  ";
    printLine(exits[size_t(block.exit.kind)], block.exit.detail, block.exit.operands);
    for (BlockId target : block.exit.targets)
      out << " b" << target;
    out << '\n';
  }
  return text;
}

} // namespace nzc::click4::nibbles
