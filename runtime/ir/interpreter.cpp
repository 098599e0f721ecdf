// Runs stack code. All functions are linked into one array, and each frame's locals lie on the evaluation stack.
#include "runtime/ir/interpreter.h"

#include "ir/error_stream.h"
#include "ir/stack_code.h"

#include <llvm/ADT/StringExtras.h>

namespace nzc::runtime {
namespace {

using ir::Op;

constexpr size_t deepestUnchecked = 1 << 22;

struct Step {
  Op op;
  ir::Safety safety;
  int64_t immediate;
};

class Interpreter {
public:
  Interpreter(const ir::Module& module, Streams& streams, const RunOptions& options)
      : module(module), streams(streams), options(options), memory(module.data), globals(module.globals) {
    for (const ir::Function& function : module.functions)
      link(function);
  }

  llvm::Expected<IrOutcome> run();

private:
  struct Routine {
    size_t entry, parameters, results, locals, frameSize;
  };

  struct Frame {
    const Step* returnTo;
    size_t base;
  };

  void link(const ir::Function& function) {
    std::vector<ir::Instruction> own = ir::toStackCode(function);
    size_t entry = code.size();
    routines.push_back({entry, function.parameters, function.results, function.locals, function.locals + own.size()});
    std::map<int64_t, int64_t> labels;
    for (const ir::Instruction& instruction : own) {
      if (instruction.op == Op::Label) {
        labels[instruction.immediate] = int64_t(code.size());
        continue;
      }
      code.push_back({instruction.op, instruction.safety,
                      instruction.op == Op::Return ? function.results : instruction.immediate});
      places.push_back(instruction.place);
    }
    for (Step& step : llvm::drop_begin(code, entry))
      if (ir::info(step.op).kind == ir::OpKind::Linear) {
        assert(labels.contains(step.immediate));
        step.immediate = labels[step.immediate];
      }
  }

  IrOutcome trap(llvm::StringRef message, const Step* at, uint64_t steps) {
    streams.write(module.errorLine(message));
    IrOutcome outcome{{1, steps}, message.str(), {}};
    auto noteCall = [&](const Step* step) {
      size_t index = step - code.data();
      outcome.calls.emplace_back(std::ranges::upper_bound(routines, index, {}, &Routine::entry) - routines.begin() - 1,
                                 places[index]);
    };
    for (const Frame& frame : frames)
      noteCall(frame.returnTo - 1);
    noteCall(at);
    return outcome;
  }

  /// What was printed before comes first.
  void writeError(uint8_t byte) {
    streams.flush();
    errors.write(byte);
  }

  int readByte() {
    int byte = streams.read();
    return byte == Streams::endOfInput || byte == 255 ? 0 : byte;
  }

  /// Leaves the results of `ReadInt` or `ReadHead`, or gives the error.
  const llvm::StringLiteral* readInteger(Op op, int64_t* results) {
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

  int64_t heapEnd() const { return module.addresses().high; }

  /// Only an unchecked index gets outside the memory.
  int64_t& word(int64_t address) {
    if (uint64_t(address) < memory.size())
      return memory[address];
    if (address < 0 || address >= heapEnd())
      return nowhere = 0;
    memory.resize(std::min(heapEnd(), 2 * address + 1));
    return memory[address];
  }

  const ir::Module& module;
  Streams& streams;
  const RunOptions& options;
  Streams errors{{}, options.errorStream, /*flushesLines=*/true};
  std::vector<Step> code;
  std::vector<ir::Place> places;
  std::vector<Routine> routines;
  std::vector<Frame> frames;
  std::vector<int64_t> memory, globals, stack;
  int64_t nowhere = 0;
};

llvm::Expected<IrOutcome> Interpreter::run() {
  const uint64_t maxSteps = options.maxSteps.value_or(UINT64_MAX);
  // Targets count depth in their own ways, so the limit has some slack.
  const size_t deepest = module.recursionLimit ? 4 * size_t(module.recursionLimit) : deepestUnchecked;
  const unsigned bits = module.wordBits;
  stack.resize(routines[0].frameSize);
  int64_t *locals = stack.data(), *top = locals + routines[0].locals;
  uint64_t steps = 0;
  const llvm::StringLiteral* error = nullptr;
  const Step* next = code.data();
  auto compute = [&](Op op, ir::Safety safety) __attribute__((always_inline)) {
    ir::Evaluation result = ir::evaluate(op, safety, bits, top[-2], top[-1]);
    (--top)[-1] = result.value;
    error = result.error;
  };
  for (; !error && steps < maxSteps; ++steps) {
    const Step& step = *next++;
    switch (step.op) {
    case Op::Const: *top++ = step.immediate; break;
    case Op::Local: *top++ = locals[step.immediate]; break;
    case Op::Global: *top++ = globals[step.immediate]; break;
    case Op::SetLocal: locals[step.immediate] = *--top; break;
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
        return trap(ir::error::recursion, &step, steps);
      size_t base = top - stack.data() - callee.parameters;
      frames.push_back({next, size_t(locals - stack.data())});
      if (base + callee.frameSize > stack.size())
        stack.resize(2 * (base + callee.frameSize));
      locals = &stack[base];
      top = std::fill_n(locals + callee.parameters, callee.locals - callee.parameters, 0);
      next = &code[callee.entry];
      break;
    }
    case Op::Return:
      if (frames.empty())
        return IrOutcome{{0, steps}, {}, {}};
      top = std::copy(top - step.immediate, top, locals);
      next = frames.back().returnTo;
      locals = &stack[frames.back().base];
      frames.pop_back();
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
    case Op::Trap: return trap(module.texts[step.immediate], &step, steps);
    case Op::Exit: return IrOutcome{{int(step.immediate), steps}, {}, {}};
    case Op::Device:
      if (module.texts[step.immediate] != ir::writeErrorDevice || !options.errorStream)
        return failure("the IR interpreter has no devices; run with --target");
      writeError(uint8_t(*--top));
      break;
    }
  }
  if (error)
    return trap(*error, next - 1, steps);
  return failure("the program ran past --max-steps");
}

} // namespace

llvm::Expected<IrOutcome> interpret(const ir::Module& module, Streams& streams, const RunOptions& options) {
  assert(!module.functions.empty() && !module.functions[0].parameters);
  return Interpreter(module, streams, options).run();
}

} // namespace nzc::runtime
