#include "runtime/bf/stepper.h"

namespace nzc::runtime::bf {

Stepper::Stepper(const Program& program, Streams& streams)
    : name(program.name), text(program.text), partners(text.size()), streams(streams) {
  for (const Loop& loop : program.loops) {
    uint32_t open = program.commands[loop.open].position, close = program.commands[loop.close].position;
    partners[open] = close;
    partners[close] = open;
  }
}

llvm::Error Stepper::runUntil(uint64_t limit) {
  assert(!status && "the program has ended");
  constexpr size_t longestTape = 1 << 28;
  // Copies, as a write to the tape could otherwise change any of them.
  size_t at = address, cell = head;
  uint64_t count = steps;
  const char* code = text.c_str();
  do {
    switch (code[at]) {
    case '+': ++tape[cell]; break;
    case '-': --tape[cell]; break;
    case '.': streams.write(tape[cell]); break;
    case ',': tape[cell] = std::max(streams.read(), 0); break;
    case '[': at = tape[cell] ? at : partners[at]; break;
    case ']': at = tape[cell] ? partners[at] : at; break;
    case '<':
    case '>':
      if ((cell += code[at] == '>' ? 1 : -1) < tape.size())
        break;
      if (cell >= longestTape)
        return failureAt(name, text, at,
                         code[at] == '<' ? "the head moved left of cell 0" : "the head has left the tape");
      tape.resize(2 * cell);
      break;
    default: --count;
    }
    ++count;
  } while (++at < text.size() && count < limit);
  std::tie(address, head, steps) = std::tuple(at, cell, count);
  if (at >= text.size())
    status = tape[head];
  return llvm::Error::success();
}

} // namespace nzc::runtime::bf
