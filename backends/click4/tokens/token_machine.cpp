// A word's digits lie in the same cell of consecutive pages, up to the last. So R3 is the digit's number, a loop over
// the digits ends when it wraps, and no address needs arithmetic. A 64-bit word takes two squares, one after the other.
//
// Each instruction has a column in a table of four rows of 16: three nibbles of its handler's address, which are
// written into a `JMP`, and the length of its operand.
#include "backends/click4/tokens/token_machine.h"

#include "backends/click4/tables.h"
#include "backends/click4/tokens/text_console.h"

#include <set>

namespace nzc::click4 {
namespace {

using ir::Op;
using ir::Safety;
using Code = llvm::function_ref<void()>;

constexpr std::array operand{R7, R8, R9}, counter{R13, R14, R15}; // Each from its lowest nibble.
constexpr Register page = R5, half = R6, mode = R10, returnTop = R11, stackTop = R12;
constexpr unsigned returnPage = tablePage + 1, returnRowCell = 8, shallowCalls = 15;

/// The counter's top nibble is R3 in its low bits and R4 in its high ones, as x reaches over four rows.
constexpr std::array<Nibble::Part, 3> counterParts{
    [](unsigned address) { return address % 16; }, [](unsigned address) { return address / 16 % 16; },
    [](unsigned address) { return address / 1024 % 4 | address / 256 % 4 << 2; }};

/// How deep calls can nest; more than `shallowCalls` if they recur.
unsigned callDepth(const ir::TokenProgram& program) {
  std::set<int64_t> routines{0};
  auto isCall = [&](const ir::Token& token) {
    return token.instruction && program.instructions[*token.instruction].op == Op::Call;
  };
  for (const ir::Token& token : llvm::make_filter_range(program.tokens, isCall))
    routines.insert(token.immediate);
  std::map<int64_t, unsigned> depths;
  for (unsigned round = 0; round <= shallowCalls; ++round) {
    int64_t routine = 0;
    for (const ir::Token& token : program.tokens) {
      routine = !token.instruction && routines.contains(token.immediate) ? token.immediate : routine;
      if (isCall(token))
        depths[routine] = std::max(depths[routine], depths[token.immediate] + 1);
    }
  }
  return depths[0];
}

class Machine {
public:
  Machine(const ir::Module& module, const ir::TokenProgram& program, bool hasScreen)
      : module(module), program(program), memory{module.wordBits, program.slots}, console(code, hasScreen),
        hasDeepCalls(callDepth(program) > shallowCalls) {
    for (unsigned label = 0; label < program.labels; ++label)
      tokenLabels.push_back(code.newLabel());
    emitStart();
    emitDispatch();
    emitEntries();
    emitStackHandlers();
    emitArithmetic();
    emitControl();
    emitConsole();
    emitTokens();
    emitTable();
    if (hasScreen && usesConsole)
      console.emitFont();
  }

  Image finish() const {
    Image image = code.finish();
    image.locate = [fetching = image.addresses[next.id]](const Console& console) -> std::optional<size_t> {
      auto part = [&](size_t index) { return size_t(console.registers[counter[index]]); };
      return console.pc == fetching ? std::optional(part(0) + 16 * part(1) + 256 * (part(2) / 4) + 1024 * (part(2) % 4))
                                    : std::nullopt;
    };
    image.readGlobal = [slots = program.slotsOfGlobals, bits = module.wordBits, page = firstPage(),
                        square = topSquare()](const Console& console, unsigned global) {
      unsigned slot = slots[global];
      uint64_t value = 0;
      for (unsigned digit = 0; digit < bits / 4; ++digit)
        value |= uint64_t(console.memory[((page + digit % 8) * 16 + 15 - slot / 16) * side + (square + digit / 8) * 16 +
                                         slot % 16])
                 << 4 * digit;
      return llvm::SignExtend64(value, bits);
    };
    return image;
  }

private:
  Assembler code;

  enum class Ending : uint8_t { Plain, Checked, Comparison };

  bool uses(Op op) const {
    return llvm::any_of(program.instructions, [&](const ir::TokenInstruction& row) { return row.op == op; });
  }
  Label handler(Op op, Safety safety = Safety::Proven) {
    auto [entry, isNew] = handlers.try_emplace({op, safety == Safety::Checked}, Label());
    return isNew ? entry->second = code.newLabel() : entry->second;
  }
  bool begin(Op op, Safety safety = Safety::Proven) {
    bool isWanted = handlers.contains({op, safety == Safety::Checked});
    if (isWanted)
      code.bind(handler(op, safety));
    return isWanted;
  }
  bool isWide() const { return module.wordBits == 64; }
  unsigned firstPage() const { return 16 - std::min(module.wordBits, 32U) / 4; }
  unsigned topSquare() const { return isWide() ? 2 : 3; }

  void addHalf() { isWide() ? code.incIfNonZero(R1, half) : void(); }
  void pointAtStack() {
    code.set(R1, topSquare());
    addHalf();
    code.copy(R2, stackTop);
    code.set(R4, memory.stackRow());
  }
  void pointAtOperand() {
    code.copy(R1, operand[2]);
    addHalf();
    code.copy(R2, operand[0]);
    code.copy(R4, operand[1]);
  }

  void forEachDigit(Register digitPage, Code body) {
    if (isWide())
      code.set(half, 0U);
    Label nextHalf = code.here();
    code.set(digitPage, firstPage());
    Label nextDigit = code.here();
    code.copy(R3, digitPage);
    body();
    code.inc(digitPage);
    code.jumpIfNonZero(digitPage, nextDigit);
    if (isWide()) {
      code.invert(half, half);
      code.jumpIfNonZero(half, nextHalf);
    }
  }

  void setOperandToLabel(Label target) {
    for (size_t index = 0; index < operand.size(); ++index)
      code.set(operand[index], {target, counterParts[index]});
  }

  void raise(llvm::StringRef error) {
    setOperandToLabel(tokenLabels[program.errorLabels.find(error)->second]);
    code.jump(handler(Op::Jump));
  }

  void emitStart() {
    // A look at the port tells a host that this cartridge will speak to it.
    code.mark("start");
    TextConsole::pointAtPort(code, Port::Exit);
    code.load();
    code.set(R2, 0U);
    code.set(R4, 0U);
    buildTables(code);
    code.mark("start");
    setOperandToLabel(tokenLabels[0]);
    code.bind(handler(Op::Jump));
    for (size_t index = 0; index < counter.size(); ++index)
      code.copy(counter[index], operand[index]);
  }

  /// `page` counts the nibbles to fetch, and `half` says whether they are an operand.
  void emitDispatch() {
    Label go = code.newLabel();
    code.mark("dispatch");
    code.bind(next);
    code.set(page, 1U);
    code.set(half, 0U);
    code.bind(fetch);
    code.set(operand[0], 0U);
    code.set(operand[1], 0U);
    Label nibble = code.here();
    code.copy(operand[2], operand[1]);
    code.copy(operand[1], operand[0]);
    code.copy(R1, counter[1]);
    code.copy(R2, counter[0]);
    code.mask(R3, counter[2], 3, R3);
    code.mask(R4, counter[2], 12, R4);
    code.load(operand[0]);
    code.inc(counter[0]);
    code.ifZero(counter[0], [&] {
      code.inc(counter[1]);
      code.ifZero(counter[1], [&] {
        code.inc(R4, 4);
        code.inc(counter[2], 4);
        code.ifZero(R4, [&] { code.inc(counter[2]); });
      });
    });
    code.dec(page);
    code.jumpIfNonZero(page, nibble);
    code.jumpIfNonZero(half, go);

    code.set(R4, tableRow() % 16);
    code.bind(lookUp);
    code.set(R3, tableRow() / 16);
    code.set(R1, 0U);
    code.copy(R2, operand[0]);
    const std::array fields{page, operand[1], operand[2], R0};
    for (Register field : fields) {
      code.load(field);
      if (field != R0)
        code.inc(R1);
    }
    code.point(coordinates(go, 1));
    code.save();
    code.inc(R2);
    code.save(operand[2]);
    for (unsigned bits : {3, 12}) {
      code.inc(R2);
      code.mask(R0, operand[1], bits, R0);
      code.save();
    }
    code.set(half, 1U);
    code.jumpIfNonZero(page, fetch);
    // R2 alone must step through the jump's operands. What is skipped is all `NOP`.
    code.keepTogether(5);
    code.bind(go);
    code.emit(Opcode::Jmp, {0U, 0U, 0U, 0U});
  }

  unsigned tableGroups() const { return 1 + program.escapes(); }
  unsigned tableRow() const { return (console.hasScreen ? fontStart() : cartridgeSize) / side - tableGroups(); }

  /// An escape or a folded instruction starts at a stub that sets its operand.
  void emitEntries() {
    code.mark("instruction stubs");
    for (unsigned escape = 0; escape < program.escapes(); ++escape) {
      escapeEntries.push_back(code.here());
      code.set(R4, (tableRow() + 1 + escape) % 16);
      code.jump(lookUp);
    }
    for (const ir::TokenInstruction& row : program.instructions) {
      Label target = handler(row.op, row.safety);
      if (!row.folded ||
          !(row.takesLabel() || ir::info(row.op).immediate == ir::Immediate::Number || row.op == Op::SetLocal) ||
          row.op == Op::Load || row.op == Op::Store) {
        entries.push_back(target);
        continue;
      }
      entries.push_back(code.here());
      bool takesThree = row.op == Op::Const || row.op == Op::Append;
      for (unsigned index = 0; !row.takesLabel() && index < (row.op == Op::Exit ? 1U : 2U + takesThree); ++index)
        code.set(operand[index], unsigned(*row.folded >> 4 * index & 15));
      if (row.takesLabel())
        setOperandToLabel(tokenLabels[*row.folded]);
      code.jump(target);
    }
    for (Op op : {Op::Lt, Op::Not, Op::ReadByte})
      if (uses(op))
        handler(Op::Const);
  }

  void addressVariable() {
    code.invert(operand[1], operand[1]);
    code.set(operand[2], topSquare());
  }

  /// Takes the low nibbles of the word at the top of the stack as the operand.
  void readOperand(unsigned nibbles) {
    code.set(R1, topSquare());
    code.copy(R2, stackTop);
    code.set(R4, memory.stackRow());
    for (unsigned index = 0; index < nibbles; ++index) {
      code.set(R3, firstPage() + index);
      code.load(operand[index]);
    }
    if (nibbles == operand.size() && isWide())
      code.incIfNonZero(operand[2], operand[2]);
  }

  void emitCopyHandlers(Op withAddress, Op withSlot, bool isStore) {
    if (!uses(withAddress) && !uses(withSlot))
      return;
    Label copy = code.newLabel();
    if (begin(withAddress)) {
      code.dec(stackTop, isStore);
      readOperand(3);
      code.inc(stackTop, isStore);
      if (isStore)
        code.set(mode, 1U);
      code.jump(copy);
    }
    if (begin(withSlot)) {
      addressVariable();
      isStore ? code.set(mode, 0U) : code.inc(stackTop);
    }
    code.bind(copy);
    forEachDigit(R3, [&] {
      isStore ? pointAtStack() : pointAtOperand();
      code.load();
      isStore ? pointAtOperand() : pointAtStack();
      code.save();
    });
    if (isStore) {
      code.dec(stackTop);
      code.ifNonZero(mode, [&] { code.dec(stackTop); });
    }
    code.jump(next);
  }

  /// Shifts the operand into the word at the top of the stack; what was there follows it, or else zeros.
  void emitShiftIn(bool keepsOld) {
    forEachDigit(R3, [&] {
      pointAtStack();
      if (keepsOld)
        code.load(mode);
      code.save(operand[0]);
      code.copy(operand[0], operand[1]);
      code.copy(operand[1], operand[2]);
      keepsOld ? code.copy(operand[2], mode) : code.set(operand[2], 0U);
    });
    code.jump(next);
  }

  void emitStackHandlers() {
    code.mark("variables and memory");
    emitCopyHandlers(Op::Load, Op::Local, false);
    emitCopyHandlers(Op::Store, Op::SetLocal, true);
    code.mark("constants");
    if (begin(Op::Append))
      emitShiftIn(true);
    if (begin(Op::HeapEnd)) {
      for (unsigned index = 0; index < operand.size(); ++index)
        code.set(operand[index], memory.heapEnd() >> 4 * index & 15);
      code.jump(handler(Op::Const));
    }
    if (!handlers.contains({Op::Const, false}))
      return;
    code.bind(replaceByFlag);
    code.dec(stackTop);
    code.set(operand[1], 0U);
    code.bind(pushByte);
    code.set(operand[2], 0U);
    begin(Op::Const);
    code.inc(stackTop);
    emitShiftIn(false);
  }

  /// R0 = R0 op `other`, where `spare` is free.
  void combineBits(Op op, Register other, Register spare) {
    if (op == Op::And) {
      code.nand(R0, R0, other);
      return code.invert(R0, R0);
    }
    op == Op::Or ? code.copy(spare, R0) : code.nand(spare, R0, other);
    code.nand(R0, R0, spare);
    code.nand(spare, other, op == Op::Or ? other : spare);
    code.nand(R0, R0, spare);
  }

  void emitArithmetic() {
    code.mark("arithmetic");
    for (Op op : {Op::And, Op::Or, Op::Xor})
      if (begin(op)) {
        forEachDigit(R3, [&] {
          pointAtStack();
          code.load(R7);
          code.dec(R2);
          code.load();
          combineBits(op, R7, R8);
          code.save();
        });
        code.dec(stackTop);
        code.jump(next);
      }
    if (uses(Op::Add) || uses(Op::Sub) || uses(Op::Lt))
      emitAddition();
  }

  /// Subtraction adds the complement and 1, and a comparison is the sign of the exact difference.
  void emitAddition() {
    constexpr Register left = R7, right = R8, carry = R9;
    Label subtract = code.newLabel(), add = code.newLabel(), sum = code.newLabel();
    auto enter = [&](Op op, Safety safety, Ending ending, Label target) {
      if (!begin(op, safety))
        return;
      code.set(mode, unsigned(ending));
      code.jump(target);
    };
    enter(Op::Add, Safety::Proven, Ending::Plain, add);
    enter(Op::Add, Safety::Checked, Ending::Checked, add);
    enter(Op::Sub, Safety::Proven, Ending::Plain, subtract);
    enter(Op::Sub, Safety::Checked, Ending::Checked, subtract);
    enter(Op::Lt, Safety::Proven, Ending::Comparison, subtract);
    code.bind(subtract);
    forEachDigit(R3, [&] {
      pointAtStack();
      code.load();
      code.invert(R0, R0);
      code.save();
    });
    code.set(carry, 1U);
    code.jump(sum);
    code.bind(add);
    code.set(carry, 0U);
    code.bind(sum);
    code.dec(stackTop);
    forEachDigit(page, [&] {
      pointAtStack();
      code.load(left);
      code.inc(R2);
      code.load(right);
      code.copy(R2, R0);
      code.copy(R4, left);
      code.ifNonZero(carry, [&] {
        code.inc(R2);
        code.emit(Opcode::Crsz, {R2});
        code.dec(carry);
      });
      lookUpSum(code, carry);
      code.copy(R3, page);
      pointAtStack();
      code.save();
    });
    code.jumpIfZero(mode, next);
    // The exact sign is that of both operands if they agree, and otherwise that of the result.
    code.nand(carry, left, right);
    code.invert(left, left);
    code.invert(right, right);
    code.nand(left, left, right);
    code.nand(left, left, R0);
    code.nand(left, left, carry);
    code.dec(mode);
    if (uses(Op::Lt))
      code.ifNonZero(mode, [&] {
        code.mask(R0, left, 8, R0);
        code.set(operand[0], 0U);
        code.incIfNonZero(operand[0], R0);
        code.jump(replaceByFlag);
      });
    combineBits(Op::Xor, left, right);
    code.set(left, 8U);
    code.nand(R0, R0, left);
    code.inc(R0);
    code.jumpIfZero(R0, next);
    raise(ir::error::overflow);
  }

  /// Leaves `page` at 0 if the word at the top of the stack is.
  void emitZeroTest() {
    code.set(page, 0U);
    forEachDigit(R3, [&] {
      pointAtStack();
      code.load();
      code.ifNonZero(R0, [&] { code.copy(page, R0); });
    });
  }

  void pointAtReturnStack(int change) {
    if (change > 0)
      code.inc(returnTop);
    if (hasDeepCalls) {
      code.point({Zeros, returnRowCell, tablePage, 15U});
      code.load(page);
      code.ifZero(returnTop, [&] {
        change > 0 ? code.inc(R0) : code.dec(R0);
        code.save();
        if (change > 0) {
          code.copy(page, R0);
          code.ifZero(R0, [&] { raise(ir::error::recursion); });
        }
      });
    }
    hasDeepCalls ? code.copy(R4, page) : code.set(R4, 0U);
    code.set(R1, 0U);
    code.copy(R2, returnTop);
    if (change < 0)
      code.dec(returnTop);
  }

  void emitControl() {
    code.mark("branches and calls");
    Label test = code.newLabel();
    const std::array tests{Op::JumpIf, Op::JumpUnless, Op::Not};
    for (unsigned index = 0; index < tests.size(); ++index)
      if (begin(tests[index])) {
        code.set(mode, index);
        code.jump(test);
      }
    code.bind(test);
    emitZeroTest();
    code.dec(stackTop);
    code.ifZero(mode, [&] {
      code.jumpIfZero(page, next);
      code.jump(handler(Op::Jump));
    });
    code.dec(mode);
    if (uses(Op::Not))
      code.ifNonZero(mode, [&] {
        code.inc(stackTop);
        code.set(operand[0], 0U);
        code.ifZero(page, [&] { code.inc(operand[0]); });
        code.jump(replaceByFlag);
      });
    code.jumpIfZero(page, handler(Op::Jump));
    code.jump(next);

    for (Op op : {Op::Call, Op::Return})
      if (begin(op)) {
        pointAtReturnStack(op == Op::Call ? 1 : -1);
        for (unsigned index = 0; index < counter.size(); ++index) {
          code.set(R3, returnPage + index);
          op == Op::Call ? code.save(counter[index]) : code.load(counter[index]);
        }
        code.jump(op == Op::Call ? handler(Op::Jump) : next);
      }
    if (begin(Op::Exit)) {
      TextConsole::pointAtPort(code, Port::Exit);
      code.save(operand[0]);
      code.jump(code.here());
    }
  }

  void emitConsole() {
    code.mark("output");
    Label moreText = code.newLabel();
    unsigned toNext = console.addContinuation(next);
    if (begin(Op::WriteByte)) {
      readOperand(2);
      code.dec(stackTop);
      code.set(afterWriting, toNext);
      code.jump(console.write);
    }
    // Each byte of a text is fetched as an operand, and the dispatch's jump still leads here.
    if (begin(Op::WriteText)) {
      code.set(afterWriting, console.addContinuation(moreText));
      code.jumpIfNonZero(highNibble, console.write);
      code.jumpIfZero(lowNibble, next);
      code.jump(console.write);
      code.bind(moreText);
      code.set(page, 2U);
      code.set(half, 1U);
      code.jump(fetch);
    }
    if (begin(Op::ReadByte)) {
      code.jump(console.read);
      console.emitRead(pushByte);
    }
    if ((usesConsole = uses(Op::WriteByte) || uses(Op::WriteText) || uses(Op::ReadByte)))
      console.emitWrite();
  }

  void emitTokens() {
    for (const ir::Token& token : program.tokens) {
      if (!token.instruction) {
        code.bind(tokenLabels[token.immediate]);
        continue;
      }
      code.mark(module.functions[token.function].name, token.place);
      const ir::TokenInstruction& row = program.instructions[*token.instruction];
      for (unsigned nibble : program.opcode(*token.instruction))
        code.data(nibble);
      for (unsigned index = row.folded ? 0 : row.operandNibbles; index--;)
        code.data(row.takesLabel() ? Nibble(tokenLabels[token.immediate], counterParts[index])
                                   : unsigned(token.immediate >> 4 * index & 15));
      if (row.op == Op::WriteText)
        for (unsigned byte : llvm::arrayRefFromStringRef(module.texts[token.immediate] + '\0').vec()) {
          code.data(byte >> 4);
          code.data(byte & 15);
        }
    }
  }

  void emitTable() {
    struct Column {
      Label entry;
      unsigned operandNibbles;
    };
    std::vector<Column> columns;
    for (unsigned index = 0; index < program.instructions.size(); ++index) {
      const ir::TokenInstruction& row = program.instructions[index];
      columns.push_back({entries[index], row.op == Op::WriteText ? 2 : row.operandNibbles});
    }
    columns.resize(size_t(16) * tableGroups() - program.escapes(), {next, 0});
    for (Label escape : llvm::reverse(escapeEntries))
      columns.insert(columns.begin() + program.shortInstructions, {escape, 1});
    code.mark("dispatch");
    code.placeAt(tableRow() * side);
    for (unsigned group = 0; group < tableGroups(); ++group) {
      llvm::ArrayRef<Column> own = llvm::ArrayRef(columns).slice(size_t(16) * group, 16);
      for (Column column : own)
        code.data(column.operandNibbles);
      for (Nibble::Part field : {counterParts[2], counterParts[0], counterParts[1]})
        for (Column column : own)
          code.data({column.entry, field});
    }
  }

  const ir::Module& module;
  const ir::TokenProgram& program;
  WordMemory memory;
  TextConsole console;
  bool hasDeepCalls, usesConsole = false;
  const Label next = code.newLabel(), fetch = code.newLabel(), lookUp = code.newLabel(),
              replaceByFlag = code.newLabel(), pushByte = code.newLabel();
  std::map<std::pair<Op, bool>, Label> handlers;
  std::vector<Label> tokenLabels, entries, escapeEntries;
};

} // namespace

ir::Support tokenSupport(Op op, Safety, llvm::ArrayRef<ir::Expr>) {
  bool isMissing = llvm::is_contained(
      std::array{Op::Mul, Op::Div, Op::Mod, Op::DivMod, Op::Shl, Op::Shr, Op::Index, Op::Eq, Op::ReadInt, Op::WriteInt},
      op);
  return isMissing ? ir::Support::Missing : ir::Support::Inline;
}

Image assembleTokenMachine(const ir::Module& module, const ir::TokenProgram& program, bool hasScreen) {
  return Machine(module, program, hasScreen).finish();
}

} // namespace nzc::click4
