// Whitespace is a stack machine with numbers of any size, so each IR instruction is a few commands, and what a word
// cannot hold is found afterwards. The heap has the locals, then the globals, then the program's memory.
#include "backends/backend.h"
#include "ir/lowering/expand.h"
#include "ir/lowering/reserved_memory.h"
#include "ir/lowering/slots.h"
#include "ir/lowering/static_frames.h"
#include "ir/stack_code.h"
#include "runtime/whitespace/interpreter.h"

namespace nzc::whitespace {
namespace {

using namespace runtime::whitespace;
using backends::Artifact;
using ir::Op;

/// Interpreters differ on how negative numbers divide, so that is left to the IR's routines too.
ir::Support support(Op op, ir::Safety, llvm::ArrayRef<ir::Expr> operands) {
  bool isMissing = op == Op::DivMod ? !ir::isNaturalDivision(operands)
                                    : llvm::is_contained(std::array{Op::Div, Op::Mod, Op::Shl, Op::Shr, Op::Index,
                                                                    Op::And, Op::Or, Op::Xor, Op::ReadInt},
                                                         op);
  return isMissing ? ir::Support::Missing : ir::Support::Inline;
}

class Generator {
public:
  explicit Generator(ir::Module source)
      : module(std::move(source)), slots(ir::assignSlots(module, ir::Convention::Stack)), locals(slots.words),
        labels(module.functions.size()) {
    artifact.mark(0, "data");
    for (int64_t cell = 0; cell < memoryStart() + module.heapStart(); ++cell) {
      size_t address = cell - memoryStart();
      emit(Push, cell);
      emit(Push, address < module.data.size() ? module.data[address] : 0);
      emit(Store);
    }
    emit(Push, memoryStart() + module.heapStart());
    storeAt(firstUnset());
    emit(Call, 0);
    exit(0);
    for (ir::FunctionId id = 0; id < module.functions.size(); ++id)
      emitFunction(id);
    emitHelpers();
    artifact.size = artifact.bytes.size();
    artifact.readGlobal = [first = size_t(locals)](const runtime::Stepper& machine, unsigned global) {
      const auto& heap = static_cast<const Interpreter&>(machine).heap;
      return first + global < heap.size() ? int64_t(heap[first + global].value_or(0)) : 0;
    };
  }

  Artifact artifact;

private:
  int64_t memoryStart() const { return locals + module.globals; }

  void emit(Command command, Number parameter = 0) {
    const Spelling& spelling = spellings[command];
    std::string letters = spelling.letters.str(), bits;
    for (Number rest = parameter < 0 ? -parameter : parameter; rest || bits.empty(); rest /= 2)
      bits.insert(0, rest % 2 ? "T" : "S");
    if (spelling.parameter != Parameter::None)
      letters += (parameter < 0 ? "T" : "S") + bits + "L";
    for (char letter : letters)
      artifact.bytes += letter == 'S' ? ' ' : letter == 'T' ? '\t' : '\n';
    artifact.assembly += spelling.name.str() +
                         (spelling.parameter == Parameter::None ? "" : " " + std::to_string(int64_t(parameter))) + '\n';
  }

  void apply(Command command, Number operand) {
    emit(Push, operand);
    emit(command);
  }

  void storeAt(int64_t cell) {
    emit(Push, cell);
    emit(Swap);
    emit(Store);
  }

  void write(llvm::StringRef text) {
    for (uint8_t byte : text)
      apply(WriteCharacter, byte);
  }

  void exit(int64_t status) { apply(End, status); }

  void emitFunction(ir::FunctionId id) {
    const ir::Function& function = module.functions[id];
    artifact.mark(artifact.bytes.size(), function.name);
    emit(Mark, id);
    for (ir::Local slot : llvm::reverse(slots.parameters[id]))
      storeAt(slot);
    int64_t first = labels;
    for (const ir::Instruction& instruction : ir::toStackCode(function)) {
      artifact.mark(artifact.bytes.size(), function.name, instruction.place);
      if (ir::info(instruction.op).kind != ir::OpKind::Linear) {
        emitInstruction(instruction);
        continue;
      }
      labels = std::max(labels, first + instruction.immediate + 1);
      if (instruction.op == Op::JumpIf)
        emit(Call, isZero);
      emit(instruction.op == Op::Label  ? Mark
           : instruction.op == Op::Jump ? Jump
                                        : JumpIfZero,
           first + instruction.immediate);
    }
  }

  void emitInstruction(const ir::Instruction& instruction) {
    int64_t immediate = instruction.immediate;
    switch (instruction.op) {
    case Op::Const: return emit(Push, immediate);
    case Op::Local: return apply(Retrieve, immediate);
    case Op::Global: return apply(Retrieve, locals + immediate);
    case Op::SetLocal: return storeAt(immediate);
    case Op::SetGlobal: return storeAt(locals + immediate);
    case Op::HeapEnd: return emit(Push, module.addresses().high);
    case Op::RootCount: return emit(Push, memoryStart());
    case Op::Root: return emit(Retrieve);
    case Op::Load: return emit(Call, reach), emit(Retrieve);
    case Op::Store: return emit(Swap), emit(Call, reach), emit(Swap), emit(Store);
    case Op::Eq: return emit(Subtract), emit(Call, isZero);
    case Op::Lt: return emit(Subtract), emit(Call, isNegative);
    case Op::Not: return emit(Call, isZero);
    case Op::DivMod: return emit(Call, divide);
    case Op::ReadByte: return emit(Call, readByte);
    case Op::WriteByte: return apply(Add, Number(1) << 64), apply(Modulo, 256), emit(WriteCharacter);
    case Op::WriteInt: return emit(WriteNumber);
    case Op::WriteText: return write(module.texts[immediate]);
    case Op::Call: return emit(Call, immediate);
    case Op::Return: return emit(Return);
    case Op::Trap: return emit(Jump, trap(module.texts[immediate]));
    case Op::Exit: return exit(immediate);
    default:
      emit(instruction.op == Op::Add ? Add : instruction.op == Op::Sub ? Subtract : Multiply);
      if (instruction.safety != ir::Safety::Proven)
        emit(Call, instruction.safety == ir::Safety::Checked ? check : wrap);
    }
  }

  int64_t trap(llvm::StringRef message) {
    return traps.try_emplace(message.str(), readByte - 1 - int64_t(traps.size())).first->second;
  }

  void emitHelpers() {
    artifact.mark(artifact.bytes.size(), "helpers");
    Number half = Number(1) << (module.wordBits - 1);
    for (auto [helper, test] : {std::pair(isZero, JumpIfZero), {isNegative, JumpIfNegative}}) {
      emit(Mark, helper);
      emit(test, isTrue);
      apply(Return, 0);
    }
    emit(Mark, isTrue);
    apply(Return, 1);

    emit(Mark, check);
    for (Command side : {Add, Subtract}) {
      emit(Push, half - (side == Subtract));
      emit(Copy, 1);
      emit(side);
      emit(JumpIfNegative, trap(ir::error::overflow));
    }
    emit(Return);

    // The bias makes any product positive, and is a whole number of words and a half.
    emit(Mark, wrap);
    apply(Add, half * half - half);
    apply(Modulo, 2 * half);
    apply(Subtract, half);
    emit(Return);

    emit(Mark, divide);
    for (Command part : {Divide, Modulo}) {
      emit(Copy, 1 + (part == Modulo));
      emit(Copy, 1 + (part == Modulo));
      emit(part);
    }
    storeAt(scratch());
    emit(Slide, 2);
    apply(Retrieve, scratch());
    emit(Return);

    // Reading a cell that was never stored to is an error, so all cells up to an address are cleared first.
    emit(Mark, reach);
    apply(Add, memoryStart());
    emit(Mark, clearNext);
    emit(Duplicate);
    apply(Retrieve, firstUnset());
    emit(Subtract);
    emit(JumpIfNegative, reached);
    apply(Retrieve, firstUnset());
    emit(Duplicate);
    apply(Store, 0);
    apply(Add, 1);
    storeAt(firstUnset());
    emit(Jump, clearNext);
    emit(Mark, reached);
    emit(Return);

    emit(Mark, readByte);
    apply(ReadCharacter, scratch());
    apply(Retrieve, scratch());
    emit(Duplicate);
    emit(Call, isNegative);
    emit(Add);
    emit(Return);

    artifact.mark(artifact.bytes.size(), "error messages");
    for (const auto& [message, label] : traps) {
      emit(Mark, label);
      write(module.errorLine(message));
      exit(1);
    }
  }

  int64_t scratch() const { return memoryStart() - 1; }
  int64_t firstUnset() const { return memoryStart() - 2; }

  /// The labels of the helpers. Those of errors follow them, and those of functions count up from 0.
  enum : int8_t { readByte = -10, reach, clearNext, reached, isZero, isNegative, isTrue, check, wrap, divide };

  ir::Module module;
  ir::Slots slots;
  int64_t locals, labels;
  std::map<std::string, int64_t> traps;
};

class Whitespace final : public backends::Backend {
public:
  const backends::Description& description() const override {
    static const backends::Description description{"whitespace", "Whitespace 0.3", {".ws"}, "bytes", 512 << 10};
    return description;
  }

  llvm::Expected<Artifact> emit(const ir::Module& source, const backends::EmitOptions& options) const override {
    for (ir::Goal goal = options.isForDebugging ? ir::Goal::Debugging : ir::Goal::Speed;; goal = ir::Goal::Size) {
      ir::Module module = backends::optimized(source, goal);
      ir::expandMissing(module, support, goal);
      ir::saveLocalsAcrossRecursion(module);
      ir::countRecursionDepth(module);
      ir::addReservedWordsToRoots(module);
      ir::fixHeapStart(module);
      module.globals += 2; // For the helpers.
      if (Artifact artifact = Generator(std::move(module)).artifact;
          artifact.size <= options.maxSize || goal != ir::Goal::Speed)
        return artifact;
    }
  }

  llvm::Expected<std::unique_ptr<runtime::Stepper>> load(llvm::StringRef name, llvm::StringRef bytes,
                                                         runtime::Streams& streams) const override {
    return Interpreter::load(name, bytes, streams);
  }

  llvm::Expected<runtime::Outcome> run(llvm::StringRef name, llvm::StringRef bytes, runtime::Streams& streams,
                                       const runtime::RunOptions& options) const override {
    std::unique_ptr<Interpreter> machine;
    if (llvm::Error error = Interpreter::load(name, bytes, streams).moveInto(machine))
      return error;
    if ((machine->profile = options.profile))
      options.profile->assign(bytes.size() + 1, 0);
    if (llvm::Error error = machine->runUntil(options.maxSteps.value_or(UINT64_MAX)))
      return error;
    if (!machine->status)
      return failure("the program ran past --max-steps");
    return runtime::Outcome{options.isOurs ? *machine->status : 0, machine->steps};
  }
};

} // namespace

const backends::Backend& backend() {
  static const Whitespace instance;
  return instance;
}

} // namespace nzc::whitespace
