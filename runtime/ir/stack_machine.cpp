#include "runtime/ir/stack_machine.h"

#include "ir/stack_code.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::runtime {

using ir::Op;

StackMachine::StackMachine(const ir::Module& module, Streams& streams, const RunOptions& options)
    : module(module), streams(streams), options(options), memory(module.data), globals(module.globals) {
  assert(!module.functions.empty() && !module.functions[0].parameters);
  for (const ir::Function& function : module.functions)
    link(function);
  stack.resize(routines[0].frameSize);
  position = code.data();
  height = routines[0].locals;
}

void StackMachine::link(const ir::Function& function) {
  std::vector<ir::Instruction> own = ir::toStackCode(function);
  size_t entry = code.size();
  routines.push_back({entry, function.parameters, function.results, function.locals, function.locals + own.size()});
  std::map<int64_t, int64_t> labels;
  for (const ir::Instruction& instruction : own) {
    if (instruction.op == Op::Label) {
      labels[instruction.immediate] = int64_t(code.size());
      continue;
    }
    int64_t immediate = instruction.op == Op::Return ? function.results : instruction.immediate;
    if (instruction.op == Op::Device)
      immediate = module.findDeviceOperation(module.texts[immediate]) - module.deviceOperations.data();
    code.push_back({instruction.op, instruction.safety, immediate});
    places.push_back(instruction.place);
  }
  for (Step& step : llvm::drop_begin(code, entry))
    if (ir::info(step.op).kind == ir::OpKind::Linear) {
      assert(labels.contains(step.immediate));
      step.immediate = labels[step.immediate];
    }
}

ir::FunctionId StackMachine::functionOf(const Step* step) const {
  return std::ranges::upper_bound(routines, size_t(step - code.data()), {}, &Routine::entry) - routines.begin() - 1;
}

std::vector<StackMachine::Call> StackMachine::calls() const {
  std::vector<Call> all;
  auto add = [&](const Step* next, size_t start) {
    ir::FunctionId function = functionOf(std::max(next, code.data() + 1) - 1);
    all.push_back({function, llvm::ArrayRef(stack).slice(start, routines[function].locals)});
  };
  for (const Frame& frame : frames)
    add(frame.returnTo, frame.base);
  add(position, base);
  return all;
}

void StackMachine::trap(llvm::StringRef message, const Step* at) {
  streams.write(module.errorLine(message));
  outcome = IrOutcome{{1, steps}, message.str(), {}};
  auto noteCall = [&](const Step* step) { outcome->calls.emplace_back(functionOf(step), places[step - code.data()]); };
  for (const Frame& frame : frames)
    noteCall(frame.returnTo - 1);
  noteCall(at);
}

int StackMachine::readByte() {
  int byte = streams.read();
  return byte == Streams::endOfInput || byte == 255 ? 0 : byte;
}

const llvm::StringLiteral* StackMachine::readInteger(Op op, int64_t* results) {
  int byte = readByte();
  int sign = byte == '-' ? -1 : byte == '+';
  if (sign)
    byte = readByte();
  ir::Wide value = 0;
  bool found = false;
  int digitLeft = 0;
  for (; llvm::isDigit(char(byte)); found = true) {
    if (op == Op::ReadHead && value >= ir::roomForDigit(module.wordBits)) {
      digitLeft = std::exchange(byte, ' ');
      break;
    }
    if ((value = value * 10 + byte - '0') > ir::Wide(module.word().high) + (sign < 0))
      return &ir::error::overflow;
    if ((byte = readByte()) == '_' && !llvm::isDigit(char(byte = readByte())))
      return &ir::error::value;
  }
  bool lineEnded = byte == '\n' || !byte;
  std::array<int64_t, 5> all{int64_t(sign < 0 ? -value : value), found, lineEnded, !byte && !found, digitLeft};
  std::copy_n(all.begin(), ir::info(op).pushes, results);
  return (sign && !found) || (byte && !llvm::isSpace(char(byte))) ? &ir::error::value : nullptr;
}

/// Only an unchecked index gets outside the memory.
inline int64_t& StackMachine::word(int64_t address) {
  if (uint64_t(address) < memory.size())
    return memory[address];
  if (address < 0 || address >= heapEnd())
    return nowhere = 0;
  memory.resize(std::min(heapEnd(), 2 * address + 1));
  return memory[address];
}

llvm::Error StackMachine::runUntil(uint64_t limit, Device device) {
  assert(!outcome && "the program has ended");
  constexpr size_t deepestUnchecked = 1 << 22;
  // Targets count depth in their own ways, so the limit has some slack.
  const size_t deepest = module.recursionLimit ? 4 * size_t(module.recursionLimit) : deepestUnchecked;
  const unsigned bits = module.wordBits;
  // Copies of the registers, as a store could otherwise change any of them.
  int64_t *own = stack.data() + base, *top = stack.data() + height;
  const Step* next = position;
  uint64_t count = steps;
  const llvm::StringLiteral* error = nullptr;
  auto keepRegisters = [&]() __attribute__((always_inline)) {
    position = next;
    base = own - stack.data();
    height = top - stack.data();
    steps = count;
  };
  auto end = [&](llvm::StringRef message, const Step* at) __attribute__((always_inline))->llvm::Error {
    keepRegisters();
    trap(message, at);
    return llvm::Error::success();
  };
  auto exit = [&](int status) __attribute__((always_inline))->llvm::Error {
    keepRegisters();
    outcome = IrOutcome{{status, steps}, {}, {}};
    return llvm::Error::success();
  };
  auto compute = [&](Op op, ir::Safety safety) __attribute__((always_inline)) {
    ir::Evaluation result = ir::evaluate(op, safety, bits, top[-2], top[-1]);
    (--top)[-1] = result.value;
    error = result.error;
  };
  for (; !error && count < limit; ++count) {
    const Step& step = *next++;
    switch (step.op) {
    case Op::Const: *top++ = step.immediate; break;
    case Op::Local: *top++ = own[step.immediate]; break;
    case Op::Global: *top++ = globals[step.immediate]; break;
    case Op::SetLocal: own[step.immediate] = *--top; break;
    case Op::SetGlobal: globals[step.immediate] = *--top; break;
    case Op::Load: top[-1] = word(top[-1]); break;
    case Op::Store:
      top -= 2;
      word(top[0]) = top[1];
      break;
    case Op::HeapStart: *top++ = module.heapStart(); break;
    case Op::HeapEnd: *top++ = heapEnd(); break;
    case Op::RootCount:
      *top = int64_t(globals.size()) + (top - stack.data());
      ++top;
      break;
    case Op::Root:
      top[-1] = size_t(top[-1]) < globals.size() ? globals[top[-1]] : stack[top[-1] - globals.size()];
      break;
    case Op::Not: top[-1] = !top[-1]; break;
    // The commonest are spelled out so that each gets its own specialised code.
    case Op::Add: compute(Op::Add, step.safety); break;
    case Op::Sub: compute(Op::Sub, step.safety); break;
    case Op::Eq: compute(Op::Eq, step.safety); break;
    case Op::Lt: compute(Op::Lt, step.safety); break;
    default: compute(step.op, step.safety); break;
    case Op::DivMod: {
      int64_t quotient = ir::evaluate(Op::Div, ir::Safety::Wrapping, bits, top[-2], top[-1]).value;
      compute(Op::Mod, ir::Safety::Wrapping);
      *top = std::exchange(top[-1], quotient);
      ++top;
      break;
    }
    case Op::Jump:
      if (options.isStopped())
        return stoppedRun();
      next = &code[step.immediate];
      break;
    case Op::JumpIf: next = *--top ? &code[step.immediate] : next; break;
    case Op::JumpUnless: next = *--top ? next : &code[step.immediate]; break;
    case Op::Call: {
      if (options.isStopped())
        return stoppedRun();
      const Routine& callee = routines[step.immediate];
      if (frames.size() >= deepest)
        return end(ir::error::recursion, &step);
      size_t start = top - stack.data() - callee.parameters;
      frames.push_back({next, size_t(own - stack.data())});
      if (start + callee.frameSize > stack.size())
        stack.resize(2 * (start + callee.frameSize));
      own = &stack[start];
      top = std::fill_n(own + callee.parameters, callee.locals - callee.parameters, 0);
      next = &code[callee.entry];
      break;
    }
    case Op::Return:
      if (frames.empty())
        return exit(0);
      top = std::copy(top - step.immediate, top, own);
      next = frames.back().returnTo;
      own = &stack[frames.back().base];
      frames.pop_back();
      lowestDepth = std::min(lowestDepth, frames.size());
      break;
    case Op::ReadByte: *top++ = readByte(); break;
    case Op::ReadInt:
    case Op::ReadHead:
      error = readInteger(step.op, top);
      top += ir::info(step.op).pushes;
      break;
    case Op::WriteByte: streams.write(uint8_t(*--top)); break;
    case Op::WriteInt: streams.write(llvm::itostr(*--top)); break;
    case Op::WriteText: streams.write(module.texts[step.immediate]); break;
    case Op::Trap: return end(module.texts[step.immediate], &step);
    case Op::Exit: return exit(int(step.immediate));
    case Op::Device: {
      const ir::DeviceOperation& operation = module.deviceOperations[step.immediate];
      top -= operation.operands.size();
      keepRegisters();
      llvm::Expected<bool> pauses = device(step.immediate, top);
      if (!pauses)
        return pauses.takeError();
      top += operation.results;
      limit = *pauses ? 0 : limit;
      break;
    }
    }
  }
  if (error)
    return end(*error, next - 1);
  keepRegisters();
  return llvm::Error::success();
}

} // namespace nzc::runtime
