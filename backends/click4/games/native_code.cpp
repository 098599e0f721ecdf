// The functions and statements of a game. Callees come first, so that a call knows how long it takes.
#include "backends/click4/assembly/assembly.h"
#include "backends/click4/games/counted_loop.h"
#include "backends/click4/games/native_devices.h"
#include "backends/click4/games/reach.h"
#include "ir/lowering/outline.h"

namespace nzc::click4 {
namespace {

using ir::Op;
using ir::Stmt;
using Sort = Variables::Sort;

/// A way that is longer by no more than this is not worth the code that charges for it.
constexpr int64_t uncharged = Clock::ticksPerUnit / 2;

class NativeCode {
public:
  NativeCode(const Game& game, Variables& variables)
      : game(game), module(game.module), variables(variables), frames(Reach::ofEffect(module, ir::DeviceEffect::Waits)),
        machine(game.tokens ? std::make_optional<TokenMachine>(code, module, *game.tokens, Host::Game) : std::nullopt),
        values(code, game, variables, machine ? machine->nativeTrap : code.newLabel()),
        clock(values.digits, variables, frames.isAnywhere()), routines(module.functions.size()) {
    ir::CallGraph graph(module);
    findCallers(graph);
    if (game.isInAnnex)
      jumpToAnnex();
    buildTables(code, game.layout.page(), machine.has_value());
    if (game.usesPatches)
      devices.paintPatches();
    code.mark("start");
    clock.resetFraction();
    auto natives = llvm::to_vector(
        llvm::make_filter_range(graph.calleesFirst(), [&](ir::FunctionId id) { return game.isNative(id); }));
    if (machine)
      machine->jumpToEntry();
    else if (natives.size() > 1)
      code.jump(routines[0].entry);
    for (ir::FunctionId id : natives)
      emitFunction(id);
    if (values.canTrap || machine) {
      code.mark("errors");
      code.bind(values.trap);
      devices.showFailure();
    }
    if (machine)
      machine->emit(game.sprites.firstRow);
    if (!game.isInAnnex)
      emitEndOfCartridge();
  }

  llvm::Expected<Image> finish() {
    if (devices.assemblyError)
      return errorAt(module, devices.assemblyError->first, "this assembly has an error", devices.assemblyError->second);
    Image image = code.finish();
    if (variables.freeCell + values.mostTemporaryCells > game.variableCells() &&
        (image.used <= cartridgeSize || game.isInAnnex))
      return errorAt(module, {}, "the program has too many variables for a game", "give them types such as `u8`");
    if (machine)
      machine->describe(image);
    return image;
  }

private:
  struct Routine {
    Label entry;
    std::vector<Label> returns; ///< For each native call, and one for all the calls from tokens.
    unsigned callsEmitted = 0;
    bool isCalledByTokens = false;
    int64_t ticks = 0; ///< That are not charged when it returns.
  };

  /// Where a structure ends. `start` is the time at its beginning, unless a frame lies between.
  struct End {
    Junction junction;
    std::optional<int64_t> start;
  };

  void emitEndOfCartridge() {
    game.sprites.emit(code);
    code.mark("tables and variables");
    for (unsigned cell = game.layout.page() * 16 * side; cell < cartridgeSize; ++cell)
      code.data(0U);
  }

  void jumpToAnnex() {
    assert(!machine && "the counter of the tokens reaches only the cartridge");
    code.emit(Opcode::Jmp, coordinates(annexStart));
    emitEndOfCartridge();
    code.beginAnnex();
  }

  void findCallers(const ir::CallGraph& graph) {
    for (ir::FunctionId id : graph.calleesFirst()) {
      routines[id].entry = code.newLabel();
      ir::forEachStmt(module.functions[id].body, [&](const Stmt& stmt) {
        if (stmt.op == Op::Call &&
            (game.isNative(id) || !std::exchange(routines[stmt.immediate].isCalledByTokens, true)))
          routines[stmt.immediate].returns.push_back(code.newLabel());
      });
    }
  }

  Digits local(ir::Local index) { return variables.home({Sort::Local, values.function, index}); }
  Digits caller(ir::FunctionId callee) {
    size_t sites = routines[callee].returns.size();
    return variables.read({Sort::Caller, callee, 0}, sites > 1 ? llvm::divideCeil(llvm::Log2_64_Ceil(sites), 4) : 0);
  }

  End endOf(llvm::ArrayRef<Stmt> body) {
    return {values.newJunction(), frames.isIn(body) ? std::nullopt : std::optional(code.ticks)};
  }

  void chargeFor(const End& end, int64_t slack = uncharged) {
    if (end.start)
      clock.chargeDownTo(std::max(*end.start, end.junction.ticks) + slack);
  }

  void arrive(End& end, bool fallsIn) {
    if (fallsIn && end.junction.known)
      chargeFor(end);
    values.arrive(end.junction, fallsIn);
  }

  void emitFunction(ir::FunctionId id) {
    const ir::Function& function = module.functions[values.function = id];
    Routine& routine = routines[id];
    code.mark(function.name);
    code.bind(routine.entry);
    code.ticks = 0;
    exit = endOf(function.body);
    emitBody(function.body, true);
    values.arrive(exit.junction, false);
    if (ir::contains(function.body, Op::Return))
      id ? emitReturn(values.digits, caller(id), routine.returns) : devices.exit(0);
    routine.ticks = code.ticks;
    if (routine.isCalledByTokens)
      emitEntryFromTokens(id);
  }

  void emitEntryFromTokens(ir::FunctionId id) {
    const ir::Function& function = module.functions[id];
    code.mark(function.name);
    machine->enterNative(id);
    for (ir::Local parameter = 0; parameter < function.parameters; ++parameter)
      values.loadWord(local(parameter), game.words().stackAddress(parameter));
    if (frames.isInFunction(id))
      clock.restart();
    jumpToRoutine(id);
    for (unsigned index = 0; index < function.results; ++index) {
      ir::Range range = ir::rangeReturned(function.body, index);
      values.startStatement();
      Digits result = variables.read({Sort::Result, id, index}, values.widthOf(range));
      values.storeWord(game.words().stackAddress(index), values.extended(result, range, module.wordBits / 4));
    }
    machine->returnFromNative(id);
  }

  void emitBody(llvm::ArrayRef<Stmt> body, bool endsFunction = false) {
    for (const Stmt& stmt : body) {
      code.mark(module.functions[values.function].name, stmt.place);
      values.startStatement();
      if (stmt.op == Op::Loop)
        emitLoop(stmt, findCountedLoop(body.take_front(&stmt - body.data()), stmt));
      else if (stmt.op == Op::Return)
        emitReturnFrom(stmt, endsFunction);
      else
        emitStmt(stmt);
    }
  }

  void emitReturnFrom(const Stmt& stmt, bool endsFunction) {
    for (unsigned index = 0; index < stmt.operands.size(); ++index) {
      values.startStatement();
      values.assign(variables.home({Sort::Result, values.function, index}), stmt.operands[index]);
    }
    if (!endsFunction || exit.junction.known)
      chargeFor(exit);
    endsFunction ? values.note(exit.junction) : values.jump(exit.junction);
  }

  void emitStmt(const Stmt& stmt) {
    switch (stmt.op) {
    case Op::SetLocal: return values.assign(local(stmt.results[0]), stmt.operands[0]);
    case Op::SetGlobal: return setGlobal(stmt.immediate, stmt.operands[0]);
    case Op::Store: return values.storeWord(stmt.operands[0], stmt.operands[1], stmt.immediate);
    case Op::DivMod:
      return values.divide(local(stmt.results[0]), local(stmt.results[1]), stmt.operands[0], stmt.operands[1]);
    case Op::WriteByte: return devices.writeByte(values.evaluate(stmt.operands[0], 2));
    case Op::WriteText:
      for (char byte : module.texts[stmt.immediate])
        devices.writeByte(digitsOf(byte, 2));
      return;
    case Op::Device:
      devices.emit(stmt);
      return stmt.results.empty() ? void() : values.digits.move(local(stmt.results[0]), {R0});
    case Op::Call: return game.isNative(stmt.immediate) ? callNative(stmt) : callTokens(stmt);
    case Op::If: return emitIf(stmt);
    case Op::Block: {
      End& end = ends.insert_or_assign(stmt.immediate, endOf(stmt.body)).first->second;
      emitBody(stmt.body);
      return arrive(end, ir::fallsThrough(stmt.body));
    }
    case Op::Break: chargeFor(ends.at(stmt.immediate)); return values.jump(ends.at(stmt.immediate).junction);
    case Op::Trap:
      values.canTrap = true;
      code.jump(values.trap);
      return code.noteFailure(module.texts[stmt.immediate]);
    case Op::Exit: return devices.exit(stmt.immediate);
    default: return;
    }
  }

  void setGlobal(unsigned global, const ir::Expr& value) {
    if (std::optional<unsigned> address = game.addressOfGlobal(global))
      return values.storeWord(*address, value);
    values.assign(variables.home({Sort::Global, 0, global}), value);
  }

  void emitLoop(const Stmt& loop, const std::optional<CountedLoop>& counted) {
    // Each round must end by the time at which the first began. That of a frame's round is short, whatever came before.
    constexpr int64_t afterFrame = 48, ticksToGoRound = 5, ticksToTest = 40;
    bool hasFrame = frames.isIn(loop);
    if (hasFrame) {
      clock.chargeDownTo(afterFrame);
      code.ticks = afterFrame;
    }
    End& end = ends.insert_or_assign(loop.immediate, endOf(loop)).first->second;
    int64_t start = code.ticks;
    auto chargeRound = [&](int64_t most) { hasFrame ? clock.chargeDownTo(most) : clock.chargeFinelyDownTo(most); };
    Junction head{code.here()};
    if (!counted) {
      emitBody(loop.body);
      chargeRound(start - ticksToGoRound);
      code.jump(head.label);
      return values.arrive(end.junction, false);
    }
    emitBody(counted->body);
    bool runsEveryRound = !hasFrame && !end.junction.known && ir::isSelfContained(loop);
    if (!runsEveryRound)
      chargeRound(start - (hasFrame ? 0 : ticksToTest));
    code.mark(module.functions[values.function].name, loop.place);
    values.startStatement();
    values.branch(counted->goesOn, true, head);
    if (runsEveryRound)
      code.ticks += (head.ticks - start) * (counted->rounds - 1);
    values.arrive(end.junction);
  }

  void emitIf(const Stmt& stmt) {
    for (bool when : {true, false}) {
      const ir::Body &taken = when ? stmt.body : stmt.otherwise, &other = when ? stmt.otherwise : stmt.body;
      if (taken.size() != 1 || taken[0].op != Op::Break)
        continue;
      End& target = ends.at(taken[0].immediate);
      chargeFor(target, 2 * Clock::ticksPerUnit);
      values.branch(stmt.operands[0], when, target.junction);
      return emitBody(other);
    }
    bool when = !stmt.body.empty();
    const ir::Body &first = when ? stmt.body : stmt.otherwise, &second = when ? stmt.otherwise : stmt.body;
    Junction skip = values.newJunction();
    values.branch(stmt.operands[0], !when, skip);
    End end = endOf(stmt);
    emitBody(first);
    if (ir::fallsThrough(first)) {
      chargeFor(end);
      second.empty() ? values.note(skip) : values.jump(end.junction);
    }
    values.arrive(skip, false);
    emitBody(second);
    arrive(end, ir::fallsThrough(second));
  }

  void jumpToRoutine(ir::FunctionId callee) {
    Routine& routine = routines[callee];
    Digits site = caller(callee);
    values.digits.move(site, digitsOf(routine.callsEmitted, site.size()));
    if (frames.isInFunction(callee))
      clock.chargeDownTo(0);
    code.jump(routine.entry);
    code.bind(routine.returns[routine.callsEmitted++]);
    code.ticks = routine.ticks + (frames.isInFunction(callee) ? 0 : code.ticks);
  }

  void callNative(const Stmt& stmt) {
    ir::FunctionId callee = stmt.immediate;
    for (unsigned index = 0; index < stmt.operands.size(); ++index) {
      values.startStatement();
      values.assign(variables.home({Sort::Local, callee, index}), stmt.operands[index]);
    }
    jumpToRoutine(callee);
    for (unsigned index = 0; index < stmt.results.size(); ++index) {
      Digits result = local(stmt.results[index]);
      values.digits.move(result, variables.read({Sort::Result, callee, index}, result.size()));
    }
  }

  void callTokens(const Stmt& stmt) {
    for (unsigned index = 0; index < stmt.operands.size(); ++index)
      values.storeWord(game.words().stackAddress(index), stmt.operands[index]);
    machine->callFromNative(stmt.immediate);
    clock.runOut();
    for (unsigned index = 0; index < stmt.results.size(); ++index)
      values.loadWord(local(stmt.results[index]), game.words().stackAddress(index));
  }

  Assembler code;
  const Game& game;
  const ir::Module& module;
  Variables& variables;
  Reach frames;
  std::optional<TokenMachine> machine;
  NativeValues values;
  Clock clock;
  NativeDevices devices{values, clock};
  std::vector<Routine> routines;
  std::map<ir::Label, End> ends;
  End exit{};
};

} // namespace

llvm::Expected<Image> assembleGame(const Game& game) {
  Variables variables(game);
  for (bool hasGrown = true; hasGrown; hasGrown = variables.assignHomes())
    NativeCode trial(game, variables);
  return NativeCode(game, variables).finish();
}

} // namespace nzc::click4
