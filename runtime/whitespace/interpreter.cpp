#include "runtime/whitespace/interpreter.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringExtras.h>

namespace nzc::runtime::whitespace {
namespace {

constexpr size_t mostCells = 1 << 27, deepestStack = 1 << 23, longestNumber = 127;
constexpr const char* tooLarge = "a number needs more than 128 bits";
constexpr const char* tooWide = "a number needs more than 64 bits";

std::string decimal(Number number) {
  return llvm::toString(llvm::APInt(128, {uint64_t(number), uint64_t(number >> 64)}), 10, true);
}

} // namespace

llvm::Error Interpreter::errorAt(size_t position, const llvm::Twine& message) const {
  return failureAt(name, text, position, message);
}

llvm::Expected<std::unique_ptr<Interpreter>> Interpreter::load(llvm::StringRef name, llvm::StringRef text,
                                                               Streams& streams) {
  auto interpreter = std::make_unique<Interpreter>(name, text, streams);
  if (llvm::Error error = interpreter->parse())
    return error;
  return interpreter;
}

llvm::Error Interpreter::parse() {
  std::string letters;
  std::vector<size_t> positions;
  for (size_t position = 0; (position = text.find_first_of(" \t\n", position)) != std::string::npos; ++position) {
    letters += text[position] == ' ' ? 'S' : text[position] == '\t' ? 'T' : 'L';
    positions.push_back(position);
  }
  llvm::StringMap<size_t> labels;
  std::vector<std::pair<size_t, llvm::StringRef>> jumps;
  // Editors add line feeds at the end; fewer than three are no command.
  for (llvm::StringRef rest = letters; !rest.empty() && rest != "L" && rest != "LL";) {
    size_t position = positions[letters.size() - rest.size()];
    const auto* spelling =
        llvm::find_if(spellings, [&](const Spelling& row) { return rest.consume_front(row.letters); });
    if (spelling == spellings.end() || (spelling->parameter != Parameter::None && !rest.contains('L')))
      return errorAt(position, "this is no complete command");
    Instruction instruction{Command(spelling - spellings.begin()), position, 0};
    llvm::StringRef bits;
    if (spelling->parameter != Parameter::None)
      std::tie(bits, rest) = rest.split('L');
    if (spelling->parameter == Parameter::Number) {
      if (bits.substr(1).ltrim('S').size() > longestNumber)
        return errorAt(position, tooLarge);
      for (char bit : bits.substr(1))
        instruction.parameter = 2 * instruction.parameter + (bit == 'S' ? 0 : bits[0] == 'S' ? 1 : -1);
    } else if (instruction.command == Mark) {
      if (!labels.try_emplace(bits, code.size()).second)
        return errorAt(position, "this label is defined twice");
      continue;
    } else if (spelling->parameter == Parameter::Label) {
      jumps.emplace_back(code.size(), bits);
    }
    code.push_back(instruction);
  }
  code.push_back({End, text.size(), 0});
  for (auto [index, label] : jumps) {
    if (!labels.count(label))
      return errorAt(code[index].position, "this label is not defined");
    code[index].parameter = labels[label];
  }
  return llvm::Error::success();
}

const char* Interpreter::calculate(Command command, Number& left, Number right) const {
  if (command == Add || command == Subtract || command == Multiply) {
    bool overflows = command == Add        ? __builtin_add_overflow(left, right, &left)
                     : command == Subtract ? __builtin_sub_overflow(left, right, &left)
                                           : __builtin_mul_overflow(left, right, &left);
    return overflows ? tooLarge : allowsWideNumbers || left == int64_t(left) ? nullptr : tooWide;
  }
  if (!right)
    return "division by zero";
  if (right == -1)
    return calculate(Multiply, left, command == Divide ? -1 : 0);
  Number rest = left % right;
  bool roundsDown = rest && (rest < 0) != (right < 0);
  left = command == Divide ? left / right - roundsDown : rest + (roundsDown ? right : 0);
  return nullptr;
}

const char* Interpreter::store(Number cell, Number value) {
  if (cell < 0 || cell >= Number(mostCells))
    return "a heap address must be from 0 to 2^27 - 1";
  if (size_t(cell) >= heap.size()) {
    heap.resize(size_t(cell) + 1);
    isStored.resize(heap.size());
  }
  heap[size_t(cell)] = value;
  isStored.set(unsigned(cell));
  return nullptr;
}

std::optional<Number> Interpreter::cell(Number address) const {
  bool isThere = address >= 0 && address < Number(heap.size()) && isStored[unsigned(address)];
  return isThere ? std::optional(heap[size_t(address)]) : std::nullopt;
}

const char* Interpreter::readNumber(Number cell) {
  std::string line;
  for (int byte = streams.read(); byte != '\n' && byte != Streams::endOfInput; byte = streams.read())
    line += char(byte);
  int64_t number = 0;
  return llvm::to_integer(llvm::StringRef(line).trim(), number, 10) ? store(cell, number)
                                                                    : "the input line is not a number of 64 bits";
}

const char* Interpreter::execute(const Instruction& instruction) {
  auto [command, position, parameter] = instruction;
  bool reachesDown = command == Copy || command == Slide;
  if (stack.size() < spellings[command].needs || (reachesDown && (parameter < 0 || parameter >= Number(stack.size()))))
    return "the stack is too short";
  if (stack.size() + returns.size() > deepestStack)
    return "the stack is too deep";
  auto pop = [&] {
    Number top = stack.back();
    stack.pop_back();
    return top;
  };
  switch (command) {
  case Push:
    if (!allowsWideNumbers && (parameter > INT64_MAX || parameter < -INT64_MAX))
      return tooWide;
    stack.push_back(parameter);
    break;
  case Duplicate:
  case Copy: stack.push_back(stack.rbegin()[ptrdiff_t(parameter)]); break;
  case Swap: std::swap(stack.back(), stack.rbegin()[1]); break;
  case Discard: pop(); break;
  case Slide: stack.erase(stack.end() - 1 - ptrdiff_t(parameter), stack.end() - 1); break;
  case Retrieve:
    if (std::optional<Number> value = cell(stack.back()))
      stack.back() = *value;
    else
      return "nothing was stored at this heap address";
    break;
  case Call: returns.push_back(std::exchange(next, parameter)); break;
  case Jump: next = parameter; break;
  case JumpIfZero: next = pop() == 0 ? size_t(parameter) : next; break;
  case JumpIfNegative: next = pop() < 0 ? size_t(parameter) : next; break;
  case Return:
    if (returns.empty())
      return "there is no call to return from";
    next = returns.back();
    returns.pop_back();
    break;
  case End: status = stack.empty() ? 0 : uint8_t(stack.back()); break;
  case WriteCharacter: streams.write(uint8_t(pop())); break;
  case WriteNumber: streams.write(decimal(pop())); break;
  case ReadCharacter: return store(pop(), streams.read());
  case ReadNumber: return readNumber(pop());
  default: {
    Number right = pop();
    return command == Store ? store(pop(), right) : calculate(command, stack.back(), right);
  }
  }
  return nullptr;
}

void Interpreter::attach(Meter& attached) {
  meter = &attached;
  for (const Instruction& instruction : code)
    zones.push_back(meter->zoneAt(instruction.position));
}

llvm::Error Interpreter::runUntil(uint64_t limit) {
  assert(!status && "the program has ended");
  do {
    if (meter)
      meter->enter(zones[next], steps);
    const Instruction& instruction = code[next++];
    if (const char* problem = execute(instruction))
      return errorAt(instruction.position, problem);
  } while (++steps < limit && !status);
  address = status ? text.size() : code[next].position;
  return llvm::Error::success();
}

Stepper::View Interpreter::view() {
  constexpr size_t shown = 16;
  View view;
  for (Number value : llvm::reverse(llvm::ArrayRef(stack).take_back(shown)))
    view.registers.emplace_back("stack " + std::to_string(view.registers.size()), decimal(value));
  return view;
}

} // namespace nzc::runtime::whitespace
