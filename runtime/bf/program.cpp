#include "runtime/bf/program.h"

#include "ir/errors.h"

#include <llvm/ADT/Twine.h>

namespace nzc::runtime::bf {
namespace {

Drift combine(Drift a, Drift b) { return a == Drift::None || a == b ? b : b == Drift::None ? a : Drift::Either; }

/// A loop whose closing bracket is still to come.
struct OpenLoop {
  uint32_t index;
  int32_t offset = 0, counterChange = 0;
};

void close(Loop& loop, const OpenLoop& open, Loop& outer, int32_t offsetInOuter) {
  assert(loop.open < loop.close && "both brackets are known");
  loop.drift = combine(loop.drift, open.offset > 0 ? Drift::Right : open.offset < 0 ? Drift::Left : Drift::None);
  loop.isMultiplication = loop.height == 1 && loop.isPure && !open.offset && std::abs(open.counterChange) == 1;
  loop.ownCommands += loop.close - loop.open;
  outer.ownCommands -= loop.close - loop.open;
  outer.height = std::max(outer.height, loop.height + 1);
  outer.lowest = std::min(outer.lowest, offsetInOuter + loop.lowest);
  outer.highest = std::max(outer.highest, offsetInOuter + loop.highest);
  outer.drift = combine(outer.drift, loop.drift);
  outer.isSteady &= loop.drift == Drift::None;
  outer.isPure &= loop.isPure;
}

} // namespace

llvm::Error Program::errorAt(size_t position, const llvm::Twine& message) const {
  return failureAt(name, text, position, message);
}

llvm::Expected<Program> parse(llvm::StringRef name, llvm::StringRef text) {
  Program program{name, text, {}, std::vector<Loop>(1)}; // Loop 0 stands for the whole program.
  if (text.size() > largestProgram)
    return program.errorAt(0, "the program is larger than " + llvm::Twine(largestProgram >> 20) + " MiB");
  std::vector<Command>& commands = program.commands;
  commands.reserve(text.size() / 2);
  std::vector<OpenLoop> open{{0}};
  for (uint32_t position = 0; position < text.size(); ++position) {
    char symbol = text[position];
    Loop& loop = program.loops[open.back().index];
    if (symbol == '+' || symbol == '-' || symbol == '>' || symbol == '<') {
      uint32_t start = position;
      while (position + 1 < text.size() && text[position + 1] == symbol)
        ++position;
      auto count = int32_t(position + 1 - start), amount = symbol == '+' || symbol == '>' ? count : -count;
      bool isMove = symbol == '>' || symbol == '<';
      commands.push_back({isMove ? Kind::Move : Kind::Add, amount, start});
      int32_t offset = open.back().offset += isMove ? amount : 0;
      open.back().counterChange += !isMove && !offset ? amount : 0;
      loop.lowest = std::min(loop.lowest, offset);
      loop.highest = std::max(loop.highest, offset);
      loop.roundSteps += count;
    } else if (symbol == ',' || symbol == '.') {
      commands.push_back({symbol == ',' ? Kind::Read : Kind::Write, 0, position});
      loop.isPure = false;
    } else if (symbol == '[') {
      program.loops.push_back({.open = uint32_t(commands.size()), .parent = open.back().index, .roundSteps = 1});
      open.push_back({uint32_t(program.loops.size() - 1)});
      commands.push_back({Kind::Open, int32_t(open.back().index), position});
    } else if (symbol == ']') {
      if (open.size() == 1)
        return program.errorAt(position, "this `]` has no `[`");
      OpenLoop closed = open.back();
      open.pop_back();
      loop.close = commands.size();
      commands.push_back({Kind::Close, int32_t(closed.index), position});
      close(loop, closed, program.loops[open.back().index], open.back().offset);
    }
  }
  if (open.size() > 1)
    return program.errorAt(commands[program.loops[open.back().index].open].position, "this `[` has no `]`");
  commands.push_back({Kind::End, 0, uint32_t(text.size())});
  return program;
}

} // namespace nzc::runtime::bf
