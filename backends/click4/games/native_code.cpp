// The statements of a game.
//
// The console has no clock, so a game that calls `frame` counts its own time: the ticks that its code takes are known
// when it is compiled, and are added to R15:R14 in units of 128.
#include "backends/click4/assembly/assembly.h"
#include "backends/click4/games/native_values.h"
#include "backends/click4/tokens/text_console.h"
#include "ir/call_graph.h"

namespace nzc::click4 {
namespace {

using ir::Op;
using ir::Stmt;
using Sort = Variables::Sort;

constexpr unsigned ticksPerUnit = 128;
constexpr Register clockLow = R14, clockHigh = R15;

bool usesDevice(const ir::Module& module, llvm::StringRef prefix) {
  bool isUsed = false;
  for (const ir::Function& function : module.functions)
    ir::forEachStmt(function.body, [&](const Stmt& stmt) {
      isUsed |= stmt.op == Op::Device && module.texts[stmt.immediate].starts_with(prefix);
    });
  return isUsed;
}

class NativeCode {
public:
  NativeCode(const Game& game, Variables& variables)
      : values(code, game, variables), game(game), module(game.module), variables(variables), digits(values.digits),
        hasClock(usesDevice(module, "frame")), graph(module), routines(module.functions.size()) {
    for (Routine& routine : routines)
      routine.entry = code.newLabel();
    emitStart();
    for (ir::FunctionId id : llvm::reverse(graph.calleesFirst()))
      emitFunction(id);
    emitTrap();
    game.sprites.emit(code);
    code.mark("tables and variables");
    for (unsigned cell = game.layout.page() * 16 * side; cell < cartridgeSize; ++cell)
      code.data(0U);
  }

  Assembler code;
  NativeValues values;
  std::optional<std::pair<ir::Place, std::string>> assemblyError;
  std::map<unsigned, ir::Range> globalRanges; ///< Only for the debugger, which reads all of each.

private:
  struct Routine {
    Label entry;
    std::vector<Label> returns;
  };

  void emitStart() {
    buildTables(code, game.layout.page(), false);
    if (!game.usesPatches)
      return;
    code.mark("colour patches");
    code.point({GameLayout::patchX / 16, 0U, game.layout.patchY() / 16, 0U});
    code.set(R0, 0U);
    Label colour = code.here();
    code.set(R5, game.layout.patchHeight());
    Label cell = code.here();
    code.save();
    code.inc(R2);
    code.jumpIfNonZero(R2, cell);
    code.inc(R4);
    code.ifZero(R4, [&] { code.inc(R3); });
    code.dec(R5);
    code.jumpIfNonZero(R5, cell);
    code.inc(R0);
    code.jumpIfNonZero(R0, colour);
    values.restorePage();
  }

  /// There is no font to name the error with, so the screen shows a corner of the code.
  void emitTrap() {
    if (!values.canTrap)
      return;
    code.mark("errors");
    code.bind(values.trap);
    digits.move({R0, R1, R2, R3, R4, R5, R6, R7, R8, R9}, {0U, 0U, 0U, 0U, 15U, 15U, 1U, 8U, 1U, 8U});
    code.emit(Opcode::Draw);
    emitExit(1);
  }

  void emitExit(unsigned status) {
    TextConsole::pointAtPort(code, Port::Exit);
    code.set(R0, status & 15);
    code.save();
    code.jump(code.here());
  }

  void bindAnywhere(Label label) {
    code.bind(label);
    code.known[R3] = digits.page;
  }

  /// Adds the time since the last charge to the clock, to the nearest unit.
  void charge() {
    for (size_t units = hasClock ? (code.ticks + ticksPerUnit / 2) / ticksPerUnit : 0; units;) {
      bool isLarge = units >= 12;
      units -= isLarge ? std::min<size_t>(units, 16) : 1;
      code.emit(Opcode::Inc, {isLarge ? clockHigh : clockLow});
      if (!isLarge)
        code.ifZero(clockLow, [&] { code.emit(Opcode::Inc, {clockHigh}); });
    }
    code.ticks = 0;
  }

  /// The time of a short branch is guessed, which saves its code.
  size_t emitBranch(const ir::Body& body) {
    constexpr size_t longestGuessed = ticksPerUnit * 2;
    size_t before = std::exchange(code.ticks, 0);
    emitBody(body);
    if (code.ticks > longestGuessed && ir::fallsThrough(body))
      charge();
    return std::exchange(code.ticks, before) / 2;
  }

  void emitFrame() {
    constexpr unsigned delayRounds = 11, overhead = 3;
    charge();
    Label wait = code.here();
    code.set(R0, delayRounds);
    Label delay = code.here();
    code.dec(R0);
    code.jumpIfNonZero(R0, delay);
    code.ticks = ticksPerUnit;
    charge();
    code.mask(R0, clockHigh, 14, R0);
    code.jumpIfZero(R0, wait);
    digits.move({clockLow, clockHigh}, {overhead, 0U});
    code.known[clockLow] = code.known[clockHigh] = std::nullopt;
    code.known[R3] = digits.page;
    code.ticks = 0;
  }

  Digits local(ir::Local index) { return variables.home({Sort::Local, values.function, index}); }
  Digits caller(ir::FunctionId callee) {
    unsigned sites = graph.callSites(callee);
    return variables.read({Sort::Caller, callee, 0}, sites > 1 ? llvm::divideCeil(llvm::Log2_32_Ceil(sites), 4) : 0);
  }

  /// Its callers have all been emitted, so their places are known.
  void emitFunction(ir::FunctionId id) {
    const ir::Function& function = module.functions[values.function = id];
    code.mark(function.name);
    bindAnywhere(routines[id].entry);
    code.ticks = 0;
    exit = values.newJunction();
    emitBody(function.body, true);
    values.arrive(exit, false);
    if (!ir::contains(function.body, Op::Return))
      return;
    charge();
    id ? emitReturn(digits, caller(id), routines[id].returns) : emitExit(0);
  }

  void emitBody(const ir::Body& body, bool endsFunction = false) {
    for (const Stmt& stmt : body) {
      code.mark(module.functions[values.function].name, stmt.place);
      values.startStatement();
      if (stmt.op != Op::Return) {
        emitStmt(stmt);
        continue;
      }
      for (unsigned index = 0; index < stmt.operands.size(); ++index)
        values.assign(variables.home({Sort::Result, values.function, index}), stmt.operands[index]);
      endsFunction ? values.note(exit) : values.jump(exit);
    }
  }

  void emitStmt(const Stmt& stmt) {
    switch (stmt.op) {
    case Op::SetLocal: return values.assign(local(stmt.results[0]), stmt.operands[0]);
    case Op::SetGlobal:
      if (module.callDepth) {
        ir::Range& range = globalRanges.try_emplace(stmt.immediate, ir::Range::none()).first->second;
        variables.read({Sort::Global, 0, stmt.immediate}, values.widthOf(range = join(range, stmt.operands[0].range)));
      }
      return values.assign(variables.home({Sort::Global, 0, stmt.immediate}), stmt.operands[0]);
    case Op::Store:
      return values.accessWord(stmt.operands[0], values.evaluate(stmt.operands[1], module.wordBits / 4), true);
    case Op::DivMod:
      return values.divide(local(stmt.results[0]), local(stmt.results[1]), stmt.operands[0], stmt.operands[1]);
    case Op::WriteByte: return writeByte(values.evaluate(stmt.operands[0], 2));
    case Op::WriteText:
      for (char byte : module.texts[stmt.immediate])
        writeByte(digitsOf(byte, 2));
      return;
    case Op::Device: return emitDevice(module.texts[stmt.immediate], stmt);
    case Op::Call: return emitCall(stmt);
    case Op::If: return emitIf(stmt);
    case Op::Block:
    case Op::Loop: return emitStructure(stmt);
    case Op::Break: return values.jump(junctions.at(stmt.immediate));
    case Op::Trap: values.canTrap = true; return code.jump(values.trap);
    case Op::Exit: return emitExit(stmt.immediate);
    default: return;
    }
  }

  void emitStructure(const Stmt& stmt) {
    Junction& end = junctions.insert_or_assign(stmt.immediate, values.newJunction()).first->second;
    if (stmt.op == Op::Block) {
      emitBody(stmt.body);
      return values.arrive(end, ir::fallsThrough(stmt.body));
    }
    charge();
    Label again = code.newLabel();
    bindAnywhere(again);
    emitBody(stmt.body);
    charge();
    code.jump(again);
    values.arrive(end, false);
    code.ticks = ticksPerUnit / 4;
  }

  void emitIf(const Stmt& stmt) {
    if (stmt.otherwise.empty() && stmt.body.size() == 1 && stmt.body[0].op == Op::Break)
      return values.branch(stmt.operands[0], true, junctions.at(stmt.body[0].immediate));
    Junction otherwise = values.newJunction(), end = values.newJunction();
    values.branch(stmt.operands[0], false, otherwise);
    size_t guessed = emitBranch(stmt.body);
    if (!stmt.otherwise.empty() && ir::fallsThrough(stmt.body))
      values.jump(end);
    values.arrive(otherwise, stmt.otherwise.empty() && ir::fallsThrough(stmt.body));
    guessed += emitBranch(stmt.otherwise);
    values.arrive(end, ir::fallsThrough(stmt.otherwise));
    code.ticks += guessed;
  }

  void emitCall(const Stmt& stmt) {
    ir::FunctionId callee = stmt.immediate;
    for (unsigned index = 0; index < stmt.operands.size(); ++index) {
      values.startStatement();
      values.assign(variables.home({Sort::Local, callee, index}), stmt.operands[index]);
    }
    Digits site = caller(callee);
    digits.move(site, digitsOf(int64_t(routines[callee].returns.size()), site.size()));
    code.jump(routines[callee].entry);
    bindAnywhere(routines[callee].returns.emplace_back(code.newLabel()));
    for (unsigned index = 0; index < stmt.results.size(); ++index) {
      Digits result = local(stmt.results[index]);
      digits.move(result, variables.read({Sort::Result, callee, index}, result.size()));
    }
  }

  void writeByte(DigitsRef byte) {
    Digits reached = values.reachable({byte[0], byte[1]});
    TextConsole::pointAtPort(code, Port::Output);
    if (reached[0] == R0)
      digits.move(reached[0] = R5, R0);
    for (Digit digit : llvm::reverse(reached))
      code.save(digits.fetch(digit));
    values.restorePage();
  }

  void emitDevice(llvm::StringRef name, const Stmt& stmt) {
    auto operand = [&](size_t index, size_t count) { return values.evaluate(stmt.operands[index], count); };
    if (name == "draw" || name == "clear") {
      emitDraw(stmt.operands, name == "clear");
    } else if (name == "frame") {
      emitFrame();
    } else if (name == "play") {
      code.emit(Opcode::Qsnd, {digits.fetch(operand(0, 1)[0])});
    } else if (name == "keys") {
      code.emit(Opcode::Input, {R0});
    } else if (name.consume_front("asm ")) {
      emitInlineAssembly(name, stmt.place);
    } else {
      Digits x = operand(0, 2), y = operand(1, 2);
      Digit value = name == "poke" ? operand(2, 1)[0] : Digit();
      performWith({R1, R2, R3, R4, R0}, {x[1], x[0], y[1], y[0], value}, {R10, R5, R9},
                  [&] { code.emit(name == "poke" ? Opcode::Save : Opcode::Load); });
    }
    if (!stmt.results.empty())
      digits.move(local(stmt.results[0]), {R0});
    values.restorePage();
  }

  /// The operands are the source's x and y, the width and height less one, and the screen's x and y.
  void emitDraw(llvm::ArrayRef<ir::Expr> operands, bool coversScreen) {
    values.startStatement({});
    Digits x = values.evaluate(operands[0], 2), y = values.evaluate(operands[1], 2);
    Digit width = values.evaluate(operands[2], 1)[0], height = values.evaluate(operands[3], 1)[0];
    values.assign({R7, R6}, operands[4]);
    values.assign({R9, R8}, operands[5]);
    digits.move(R5, height);
    performWith({R1, R2, R3, R4, R0}, {x[0], y[1], y[0], width, x[1]}, {R10},
                [&] { coversScreen ? drawEverywhere() : code.emit(Opcode::Draw); });
  }

  /// An x past 63 spills into the next row, so 16 steps of R6 cover four rows.
  void drawEverywhere() {
    constexpr unsigned ticksTaken = 3200;
    code.set(R10, 4U);
    Label again = code.here();
    code.emit(Opcode::Draw);
    code.inc(R6);
    code.jumpIfNonZero(R6, again);
    code.inc(R9, 4);
    code.jumpIfNonZero(R9, again);
    code.inc(R8);
    code.dec(R10);
    code.jumpIfNonZero(R10, again);
    code.ticks += ticksTaken;
  }

  /// Reading memory takes R0 to R4, so digits from there wait in spare registers, or else in borrowed ones.
  void performWith(DigitsRef targets, Digits sources, Digits spare, llvm::function_ref<void()> perform) {
    Digits borrowed, saved;
    auto inMemory = llvm::make_filter_range(sources, [](Digit digit) { return digit.home == Digit::Home::Cell; });
    size_t count = std::distance(inMemory.begin(), inMemory.end());
    for (Register other : {R11, R12, R13, R14, R15})
      if (spare.size() + 1 < count && !llvm::is_contained(sources, Digit(other)))
        spare.push_back(borrowed.emplace_back(other));
    spare.insert(spare.begin(), R0);
    digits.move(saved = values.temporaries(borrowed.size()), borrowed);
    for (Digit& digit : inMemory) {
      digits.move(spare[--count], digit);
      digit = spare[count];
    }
    digits.move(targets, sources);
    perform();
    digits.move(borrowed, saved);
  }

  void emitInlineAssembly(llvm::StringRef text, ir::Place place) {
    values.startStatement({});
    Digits clock = values.temporaries(hasClock ? 2 : 0);
    digits.move(clock, {clockLow, clockHigh});
    if (llvm::Error error = assembleInline(code, text, digits.page))
      assemblyError = {place, toString(std::move(error))};
    code.known = {};
    digits.move(DigitsRef({clockLow, clockHigh}).take_front(clock.size()), clock);
  }

  const Game& game;
  const ir::Module& module;
  Variables& variables;
  DigitArithmetic& digits;
  bool hasClock;
  ir::CallGraph graph;
  std::vector<Routine> routines;
  std::map<ir::Label, Junction> junctions;
  Junction exit{};
};

} // namespace

llvm::Expected<Image> assembleGame(const Game& game) {
  llvm::ArrayRef<Register> registers;
  static constexpr std::array forVariables{R11, R12, R13, clockLow, clockHigh};
  if (!usesDevice(game.module, "asm "))
    registers = llvm::ArrayRef<Register>(forVariables).drop_back(usesDevice(game.module, "frame") ? 2 : 0);
  Variables variables(game.module);
  for (bool hasGrown = true; hasGrown; hasGrown = variables.assignHomes(registers))
    NativeCode trial(game, variables);
  NativeCode native(game, variables);
  if (native.assemblyError)
    return errorAt(game.module, native.assemblyError->first, "in this assembly:\n" + native.assemblyError->second);
  Image image = native.code.finish();
  if (variables.freeCell + native.values.mostTemporaryCells > game.layout.variableCells() &&
      image.used <= cartridgeSize)
    return errorAt(game.module, {}, "the program has too many variables for a game; give them types such as `u8`");
  image.readGlobal = [variables, ranges = native.globalRanges, page = game.layout.page()](const Console& console,
                                                                                          unsigned global) mutable {
    Digits digits = variables.home({Sort::Global, 0, global});
    uint64_t value = 0;
    for (Digit digit : llvm::reverse(digits))
      value = value << 4 | (digit.home == Digit::Home::Register ? console.registers[digit.index]
                                                                : console.memory[digit.address(page)]);
    return ranges[global].isNatural() || digits.empty() ? int64_t(value) : llvm::SignExtend64(value, 4 * digits.size());
  };
  return image;
}

} // namespace nzc::click4
