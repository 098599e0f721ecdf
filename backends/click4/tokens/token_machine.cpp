// Fetching and dispatch. Each instruction has a column in a table of four rows of 16: three nibbles of its handler's
// address, which are written into a `JMP`, and the length of its operand.
#include "backends/click4/tokens/token_machine.h"

#include "backends/click4/tables.h"
#include "ir/call_graph.h"

#include <set>

namespace nzc::click4 {

using ir::Op;
using ir::Safety;

namespace {

constexpr unsigned shallowCalls = 15, rowsPerPage = 16;

/// The counter's top nibble is R3 in its low bits and R4 in its high ones, as x reaches over four rows.
constexpr std::array<Nibble::Part, 3> counterParts{
    [](unsigned address) { return address % 16; }, [](unsigned address) { return address / 16 % 16; },
    [](unsigned address) { return address / 1024 % 4 | address / 256 % 4 << 2; }};

/// How deep the calls among the tokens can nest; more than `shallowCalls` if they recur.
unsigned callDepth(const ir::TokenProgram& program, size_t functions) {
  std::set<int64_t> called;
  auto isCall = [&](const ir::Token& token) {
    return token.instruction && program.instructions[*token.instruction].op == Op::Call;
  };
  for (const ir::Token& token : llvm::make_filter_range(program.tokens, isCall))
    called.insert(token.immediate);
  std::vector<unsigned> depths(program.labels);
  for (unsigned round = 0; round <= shallowCalls; ++round) {
    int64_t routine = 0;
    for (const ir::Token& token : program.tokens) {
      if (!token.instruction && (size_t(token.immediate) < functions || called.contains(token.immediate)))
        routine = token.immediate;
      if (isCall(token))
        depths[routine] = std::max(depths[routine], depths[token.immediate] + 1);
    }
  }
  return std::ranges::max(depths);
}

} // namespace

ir::Support tokenSupport(Op op, Safety, llvm::ArrayRef<ir::Expr>) {
  bool isMissing =
      llvm::is_contained(std::array{Op::Mul, Op::Div, Op::Mod, Op::DivMod, Op::Shl, Op::Shr, Op::Index, Op::Eq,
                                    Op::Within, Op::MulOrMax, Op::ReadInt, Op::ReadHead, Op::WriteInt},
                         op);
  return isMissing ? ir::Support::Missing : ir::Support::Inline;
}

TokenMachine::TokenMachine(Assembler& code, const ir::Module& module, const ir::TokenProgram& program, Host host)
    : code(code), memory{module.wordBits, program.slots, host == Host::Game}, module(module), program(program),
      console(code, host == Host::Screen) {
  ir::CallGraph graph(module);
  hasDeepCalls =
      graph.hasRecursion() ||
      callDepth(program, module.functions.size()) + (memory.isInGame ? graph.longestChain() : 0) > shallowCalls;
  for (unsigned label = 0; label < program.labels; ++label)
    tokenLabels.push_back(code.newLabel());
}

void TokenMachine::emitStart() {
  // A look at the port tells a host that this cartridge will speak to it.
  code.mark("start");
  TextConsole::pointAtPort(code, Port::Exit);
  code.load();
  code.set(R2, 0U);
  code.set(R4, 0U);
  buildTables(code);
  code.mark("start");
  setToLabel(operand, tokenLabels[0]);
}

void TokenMachine::emit(unsigned endRow) {
  // One value of R3 must reach the whole table.
  tableRow = endRow - tableRows();
  if (tableRow / rowsPerPage != (endRow - 1) / rowsPerPage)
    tableRow = llvm::alignDown(endRow, rowsPerPage) - tableRows();
  code.mark("dispatch");
  code.bind(handler(Op::Jump));
  for (size_t index = 0; index < counter.size(); ++index)
    code.copy(counter[index], operand[index]);
  emitDispatch();
  if (memory.isInGame)
    emitNativeHandler();
  emitEntries();
  emitStackHandlers();
  emitArithmetic();
  emitControl();
  emitConsole();
  emitTokens();
  emitTable();
  if (console.hasScreen && usesConsole)
    console.emitFont();
}

void TokenMachine::describe(Image& image) const {
  auto tokenAddress = [](llvm::ArrayRef<uint8_t> registers) {
    auto part = [&](size_t index) { return size_t(registers[counter[index]]); };
    return part(0) + 16 * part(1) + 256 * (part(2) / 4) + 1024 * (part(2) % 4);
  };
  image.tokenFetch = {size_t(image.addresses[next.id]), tokenAddress};
}

bool TokenMachine::uses(Op op) const {
  return llvm::any_of(program.instructions, [&](const ir::TokenInstruction& row) { return row.op == op; });
}

Label TokenMachine::handler(Op op, Safety safety) {
  auto [entry, isNew] = handlers.try_emplace({op, safety == Safety::Checked}, Label());
  return isNew ? entry->second = code.newLabel() : entry->second;
}

bool TokenMachine::begin(Op op, Safety safety) {
  bool isWanted = handlers.contains({op, safety == Safety::Checked});
  if (isWanted)
    code.bind(handler(op, safety));
  return isWanted;
}

void TokenMachine::setToLabel(llvm::ArrayRef<Register> registers, Label target) {
  for (size_t index = 0; index < registers.size(); ++index)
    code.set(registers[index], {target, counterParts[index]});
}

/// `page` counts the nibbles to fetch, and `half` says whether they are an operand.
void TokenMachine::emitDispatch() {
  Label go = code.newLabel();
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

  code.set(R4, tableRow % 16);
  code.bind(lookUp);
  code.set(R3, tableRow / 16);
  code.set(R1, 0U);
  code.copy(R2, operand[0]);
  const std::array fields{page, operand[1], operand[2], R0};
  for (Register field : fields) {
    code.load(field);
    if (field != R0)
      code.inc(R1);
  }
  if (memory.isInGame)
    code.bind(aim);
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

/// An escape or a folded instruction starts at a stub that sets its operand.
void TokenMachine::emitEntries() {
  code.mark("instruction stubs");
  for (unsigned escape = 0; escape < program.escapes(); ++escape) {
    escapeEntries.push_back(code.here());
    code.set(R4, (tableRow + 1 + escape) % 16);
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
      setToLabel(operand, tokenLabels[*row.folded]);
    code.jump(target);
  }
  for (Op op : {Op::Lt, Op::Not, Op::ReadByte})
    if (uses(op))
      handler(Op::Const);
}

void TokenMachine::emitTokens() {
  for (const ir::Token& token : program.tokens) {
    if (!token.instruction) {
      code.bind(tokenLabels[token.immediate]);
      continue;
    }
    code.mark(module.functions[token.function].name + (memory.isInGame ? " (tokens)" : ""), token.place);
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

void TokenMachine::emitTable() {
  struct Column {
    Label entry;
    unsigned operandNibbles;
  };
  std::vector<Column> columns;
  for (unsigned index = 0; index < program.instructions.size(); ++index) {
    const ir::TokenInstruction& row = program.instructions[index];
    columns.push_back({entries[index], row.op == Op::WriteText ? 2 : row.operandNibbles});
  }
  columns.resize(size_t(16) * tableRows() - program.escapes() - program.firstOpcode, {next, 0});
  for (Label escape : llvm::reverse(escapeEntries))
    columns.insert(columns.begin() + program.shortInstructions, {escape, 1});
  columns.insert(columns.begin(), program.firstOpcode, {nativeHandler, 0});
  code.mark("dispatch");
  code.placeAt(tableRow * side);
  for (unsigned group = 0; group < tableRows(); ++group) {
    llvm::ArrayRef<Column> own = llvm::ArrayRef(columns).slice(size_t(16) * group, 16);
    for (Column column : own)
      code.data(column.operandNibbles);
    for (Nibble::Part field : {counterParts[2], counterParts[0], counterParts[1]})
      for (Column column : own)
        code.data({column.entry, field});
  }
}

} // namespace nzc::click4
