// Whitespace is a stack machine, so each IR instruction is a few commands. The heap has the locals, the globals, two
// cells for the subroutines, and then the program's memory.
#include "backends/whitespace/arithmetic.h"
#include "ir/lowering/pipeline.h"
#include "ir/lowering/slots.h"
#include "ir/stack_code.h"
#include "runtime/whitespace/interpreter.h"

#include <llvm/ADT/ScopeExit.h>

namespace nzc::whitespace {
namespace {

using backends::Artifact;
using ir::Op;

bool isLowMask(const ir::Expr& operand) {
  return operand.isConstant() && llvm::isMask_64(operand.immediate) && llvm::isUInt<62>(operand.immediate);
}

/// Interpreters differ on how negative numbers divide, so that is left to the IR's routines too.
ir::Support support(Op op, ir::Safety, llvm::ArrayRef<ir::Expr> operands) {
  bool isMissing = llvm::is_contained(std::array{Op::Div, Op::Mod, Op::Shl, Op::Shr, Op::Index, Op::Or, Op::Xor,
                                                 Op::Within, Op::MulOrMax, Op::ReadInt, Op::ReadHead},
                                      op);
  if (op == Op::DivMod || op == Op::And)
    isMissing = op == Op::And ? !isLowMask(operands[1]) : !ir::isNaturalDivision(operands);
  return isMissing ? ir::Support::Missing : ir::Support::Inline;
}

bool isTest(Op op) { return op == Op::Eq || op == Op::Lt || op == Op::Not; }

/// Whether its second operand is a constant that need not be pushed.
bool absorbsConstant(const ir::Instruction& instruction) {
  Op op = instruction.op;
  return op == Op::And || ((op == Op::Eq || op == Op::Lt) && instruction.operands[1].is(0));
}

class Generator {
public:
  explicit Generator(ir::Module source)
      : module(std::move(source)), slots(ir::assignSlots(module)), locals(slots.words),
        labels(Label(module.functions.size())) {}

  Artifact run() {
    Artifact& artifact = code.artifact;
    artifact.mark(0, "data");
    for (int64_t cell = 0; cell < memoryStart() + module.heapStart(); ++cell) {
      size_t address = cell - memoryStart();
      code.push(cell);
      code.apply(Store, address < module.data.size() ? module.data[address] : 0);
    }
    code.push(firstUnset());
    code.apply(Store, memoryStart() + module.heapStart());
    code.emit(Call, 0);
    code.apply(End, 0);
    for (ir::FunctionId id = 0; id < module.functions.size(); ++id)
      emitFunction(id);
    code.emitSubroutines();
    artifact.size = artifact.bytes.size();
    artifact.machinery = {"data", "helpers", "error messages"};
    return std::move(artifact);
  }

private:
  int64_t variablesEnd() const { return locals + module.globals; }
  int64_t firstUnset() const { return variablesEnd(); }
  int64_t scratch() const { return variablesEnd() + 1; }
  int64_t memoryStart() const { return variablesEnd() + 2; }

  void emitFunction(ir::FunctionId id) {
    const ir::Function& function = module.functions[id];
    code.artifact.mark(code.artifact.bytes.size(), function.name);
    code.emit(Mark, id);
    for (ir::Local slot : llvm::reverse(slots.parameters[id]))
      code.storeAt(slot);
    Label first = labels;
    std::vector<ir::Instruction> instructions = ir::toStackCode(function);
    for (auto next = instructions.begin(); next != instructions.end(); ++next) {
      code.artifact.mark(code.artifact.bytes.size(), function.name, next->place);
      if (next->op == Op::Const && absorbsConstant(next[1]))
        continue;
      if (isTest(next->op) && next[1].op == Op::JumpIf) {
        Command jump = emitTest(*next++);
        code.emit(jump, first + next->immediate);
      } else if (ir::info(next->op).kind == ir::OpKind::Linear) {
        emitJumpOrLabel(next->op, first + next->immediate);
      } else {
        emitInstruction(*next);
      }
    }
  }

  /// Leaves a number, and gives the jump that takes it if the test holds.
  Command emitTest(const ir::Instruction& test) {
    if (test.op != Op::Not && !absorbsConstant(test))
      arithmetic.emitComparison(test.operands[0].range, test.operands[1].range);
    return test.op == Op::Lt ? JumpIfNegative : JumpIfZero;
  }

  void emitJumpOrLabel(Op op, Label label) {
    assert(op == Op::Label || op == Op::Jump || op == Op::JumpIf || op == Op::JumpUnless);
    labels = std::max(labels, label + 1);
    if (op == Op::JumpIf)
      code.emit(Call, flagFor(JumpIfZero));
    code.emit(op == Op::Label ? Mark : op == Op::Jump ? Jump : JumpIfZero, label);
  }

  void emitInstruction(const ir::Instruction& instruction) {
    int64_t immediate = instruction.immediate;
    llvm::ArrayRef<ir::Expr> operands = instruction.operands;
    switch (instruction.op) {
    case Op::Const: return code.push(immediate);
    case Op::Local: return code.apply(Retrieve, immediate);
    case Op::Global: return code.apply(Retrieve, locals + immediate);
    case Op::SetLocal: return code.storeAt(immediate);
    case Op::SetGlobal: return code.storeAt(locals + immediate);
    case Op::HeapEnd: return code.push(module.addresses().high);
    case Op::RootCount: return code.push(variablesEnd());
    case Op::Root: return code.emit(Retrieve);
    case Op::Load: return code.emit(Call, reach()), code.emit(Retrieve);
    case Op::Store: return code.emit(Swap), code.emit(Call, reach()), code.emit(Swap), code.emit(Store);
    case Op::Add: return arithmetic.emitOperation(Add, instruction.safety);
    case Op::Sub: return arithmetic.emitOperation(Subtract, instruction.safety);
    case Op::Mul: return arithmetic.emitOperation(Multiply, instruction.safety);
    case Op::And: return arithmetic.emitLowBits(operands[0].range, operands[1].immediate);
    case Op::DivMod: return code.emit(Call, divide());
    case Op::ReadByte: return code.emit(Call, readByte());
    case Op::WriteByte: return arithmetic.emitLowBits(operands[0].range, UINT8_MAX), code.emit(WriteCharacter);
    case Op::WriteInt: return code.emit(WriteNumber);
    case Op::WriteText: return code.write(module.texts[immediate]);
    case Op::Call: return code.emit(Call, immediate);
    case Op::Return: return code.emit(Return);
    case Op::Trap: return code.emit(Jump, code.trap(module.texts[immediate]));
    case Op::Exit: return code.apply(End, immediate);
    default: assert(isTest(instruction.op)); return code.emit(Call, flagFor(emitTest(instruction)));
    }
  }

  /// a -> 1 if `jump` would take it, and otherwise 0.
  Label flagFor(Command jump) {
    return code.subroutine(spellings[jump].name, [this, jump] {
      code.emit(jump, code.subroutine("true", [this] { code.apply(Return, 1); }));
      code.apply(Return, 0);
    });
  }

  /// a b -> quotient remainder
  Label divide() {
    return code.subroutine("divide", [this] {
      for (Command part : {Divide, Modulo}) {
        code.emit(Copy, 1 + (part == Modulo));
        code.emit(Copy, 1 + (part == Modulo));
        code.emit(part);
      }
      code.storeAt(scratch());
      code.emit(Slide, 2);
      code.apply(Retrieve, scratch());
      code.emit(Return);
    });
  }

  /// address -> its cell. Reading a cell that was never stored to is an error, so all up to it are cleared first.
  Label reach() {
    return code.subroutine("reach", [this] {
      Label clearNext = code.newLabel(), reached = code.newLabel();
      code.apply(Add, memoryStart());
      code.emit(Mark, clearNext);
      code.emit(Duplicate);
      code.apply(Retrieve, firstUnset());
      code.emit(Subtract);
      code.emit(JumpIfNegative, reached);
      code.apply(Retrieve, firstUnset());
      code.emit(Duplicate);
      code.apply(Store, 0);
      code.apply(Add, 1);
      code.storeAt(firstUnset());
      code.emit(Jump, clearNext);
      code.emit(Mark, reached);
      code.emit(Return);
    });
  }

  /// Gives 0 for the -1 that some interpreters read at the end.
  Label readByte() {
    return code.subroutine("read", [this] {
      code.apply(ReadCharacter, scratch());
      code.apply(Retrieve, scratch());
      code.emit(Duplicate);
      code.emit(Call, flagFor(JumpIfNegative));
      code.emit(Add);
      code.emit(Return);
    });
  }

  ir::Module module;
  ir::Slots slots;
  int64_t locals;
  Label labels; ///< The first that is free. Each function's own is its id.
  Assembler code{module};
  Arithmetic arithmetic{code, module.wordBits};
};

class Whitespace final : public backends::Backend {
public:
  const backends::Description& description() const override {
    static const backends::Description description{.name = "whitespace",
                                                   .summary = "Whitespace 0.3",
                                                   .extensions = {".ws"},
                                                   .unit = "bytes",
                                                   .defaultMaxSize = 512 << 10,
                                                   .shortName = "ws"};
    return description;
  }

  llvm::Expected<Artifact> emit(const ir::Module& source, const backends::EmitOptions& options) const override {
    if (options.isForContest && source.readsToEnd)
      return ir::errorAt(source, *source.readsToEnd,
                         "this reads to the end of the input, where the judge's Whitespace interpreter stops with an "
                         "error",
                         "call `input()` once for each line, or use --target=bf");
    auto generate = [&](ir::Goal goal) {
      ir::Module module = backends::optimized(source, goal, {.foldsConstantGlobals = true});
      ir::fitToMachine(module, {support, ir::ReturnStack::Unbounded}, goal);
      return Generator(std::move(module)).run();
    };
    Artifact fast = generate(ir::Goal::Speed);
    if (fast.size <= options.maxSize && !options.wantsSmallest)
      return fast;
    Artifact small = generate(ir::Goal::Size);
    return std::move(small.size < fast.size ? small : fast);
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
    machine->allowsWideNumbers = !options.isOurs;
    if (options.meter)
      machine->attach(*options.meter);
    auto settle = llvm::make_scope_exit([&] { options.meter ? options.meter->settle(machine->steps) : void(); });
    constexpr uint64_t stepsPerSlice = 1 << 16;
    for (uint64_t limit = options.maxSteps.value_or(UINT64_MAX); !machine->status;) {
      if (machine->steps >= limit)
        return failure("the program ran past --max-steps");
      if (options.isStopped())
        return runtime::stoppedRun();
      if (llvm::Error error = machine->runUntil(std::min(limit, machine->steps + stepsPerSlice)))
        return error;
    }
    return runtime::Outcome{options.isOurs ? *machine->status : 0, machine->steps};
  }
};

} // namespace

const backends::Backend& backend() {
  static const Whitespace instance;
  return instance;
}

} // namespace nzc::whitespace
