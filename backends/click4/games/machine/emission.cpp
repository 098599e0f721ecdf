#include "backends/click4/games/machine/emission.h"

#include "backends/click4/games/machine/clock_code.h"
#include "backends/click4/games/machine/machine_code.h"
#include "backends/click4/games/machine/start_up.h"
#include "backends/click4/games/reach.h"
#include "backends/click4/tokens/token_machine.h"

namespace nzc::click4::nibbles {
namespace {

using Kind = Exit::Kind;

Register registerOf(Value value) {
  assert(value.var < registerCount);
  return Register(value.var);
}

llvm::Error emitAssembly(Assembler& code, const Game& game, unsigned text, bool keepsTime) {
  std::array<Nibble, 4> clockCell = coordinates(game.layout.addressOfCell(GameLayout::clockCell));
  if (keepsTime) {
    code.point(clockCell);
    code.save(clockRegister);
  }
  llvm::Error error = assembleInline(code, game.module.texts[text], game.layout.page());
  code.known = {};
  if (keepsTime) {
    code.point(clockCell);
    code.load(clockRegister);
  }
  return error;
}

class Emitter {
public:
  Emitter(const Program& program, const Game& game)
      : program(program), game(game), flow(program), frames(Reach::ofEffect(game.module, ir::DeviceEffect::Waits)),
        machine(game.tokens ? std::make_optional<TokenMachine>(code, game.module, *game.tokens, Host::Game)
                            : std::nullopt),
        failure(machine ? machine->nativeTrap : code.newLabel()) {
    for (size_t count = 0; count < program.blocks.size(); ++count)
      labels.push_back(code.newLabel());
  }

  Image run(llvm::ArrayRef<BlockId> order, const Placement& placement) {
    if (game.isInAnnex)
      jumpToAnnex();
    emitStartUp(code, game, placement);
    code.mark("start");
    next = order.empty() ? std::nullopt : std::optional(order.front());
    machine ? machine->jumpToEntry() : goTo(program.routines[0].entry);
    for (const BlockId& id : order) {
      next = &id == &order.back() ? std::nullopt : std::optional((&id)[1]);
      emitBlock(id);
    }
    if (canFail || machine)
      emitFailure();
    if (machine)
      machine->emit(game.sprites.firstRow());
    if (!game.isInAnnex)
      emitEndOfCartridge();
    Image image = code.finish();
    if (machine)
      machine->describe(image);
    return image;
  }

private:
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

  /// There is no font to name an error with, so the screen shows a corner of the code.
  void emitFailure() {
    code.mark("errors");
    code.bind(failure);
    // The source is one that leaves little to set for the port.
    constexpr std::array<unsigned, 10> operands{1, 15, 0, 15, 15, 15, 1, 8, 1, 8};
    for (unsigned index = 0; index < operands.size(); ++index)
      code.set(Register(index), operands[index]);
    code.emit(Opcode::Draw);
    TextConsole::pointAtPort(code, Port::Exit);
    code.set(R0, 1U);
    code.save();
    code.jump(code.here());
  }

  void mark(Origin origin) {
    if (std::exchange(marked, origin) != origin)
      code.mark(game.module.functions[origin.function].name, origin.place);
  }

  void emitBlock(BlockId id) {
    const Block& block = program.blocks[id];
    if (const Routine& routine = program.routines[block.routine]; routine.entry == id && routine.calledByTokensAs) {
      mark({*routine.calledByTokensAs});
      machine->enterNative(*routine.calledByTokensAs);
      if (frames.isInFunction(*routine.calledByTokensAs))
        restartClock(code);
    }
    code.bind(labels[id]);
    for (const Instruction& instruction : block.code) {
      mark(instruction.origin);
      emitInstruction(instruction);
    }
    mark(block.exit.origin);
    emitExit(block);
  }

  void emitInstruction(const Instruction& instruction) {
    const Number& operands = instruction.operands;
    auto result = Register(instruction.result);
    switch (instruction.action) {
    case Action::Copy:
      return operands[0].isConstant() ? code.emit(Opcode::Set, {result, operands[0].constant()})
                                      : code.emit(Opcode::Copy, {result, registerOf(operands[0])});
    case Action::Nand: return code.nand(result, registerOf(operands[0]), registerOf(operands[1]));
    case Action::Sum: return code.emit(operands[1].is(1) ? Opcode::Inc : Opcode::Dec, {result});
    case Action::IncIf:
    case Action::DecIf:
      code.emit(Opcode::Crsz, {registerOf(operands[1])});
      return code.emit(instruction.action == Action::IncIf ? Opcode::Inc : Opcode::Dec, {result});
    case Action::Load:
    case Action::Peek: return code.emit(Opcode::Load);
    case Action::Store: return code.emit(Opcode::Save);
    case Action::Keys: return code.emit(Opcode::Input, {result});
    case Action::Draw: return code.emit(Opcode::Draw);
    case Action::Sound: return code.emit(Opcode::Qsnd, {registerOf(operands[0])});
    case Action::Frame: return emitFrame(code, instruction);
    case Action::Charge: return emitCharge(code, instruction);
    case Action::Assembly: return cantFail(emitAssembly(code, game, instruction.detail, frames.isAnywhere()));
    case Action::CallTokens:
      machine->callFromNative(instruction.detail);
      return frames.isAnywhere() ? runClockOut(code) : void();
    default: llvm_unreachable("the console has no such instruction");
    }
  }

  /// `jump` emits some jump to the label that it is given.
  void jumpTo(BlockId target, llvm::function_ref<void(Label)> jump) {
    const Block& block = program.blocks[target];
    onlyFails(block) ? fail(block.exit, jump) : jump(labels[target]);
  }

  void fail(const Exit& exit, llvm::function_ref<void(Label)> jump) {
    mark(exit.origin);
    jump(failure);
    code.noteFailure(game.module.texts[exit.detail]);
    canFail = true;
  }

  void goTo(BlockId target) {
    if (next != target)
      jumpTo(target, [&](Label label) { code.jump(label); });
  }

  void emitBranch(Register tested, BlockId ifNonZero, BlockId ifZero) {
    if (next == ifZero)
      return jumpTo(ifNonZero, [&](Label label) { code.jumpIfNonZero(tested, label); });
    jumpTo(ifZero, [&](Label label) { code.jumpIfZero(tested, label); });
    goTo(ifNonZero);
  }

  /// Counts the number of the call down to 0. Its high digit picks a run of 16.
  void emitReturn(NumberRef link, llvm::ArrayRef<BlockId> sites) {
    constexpr size_t perDigit = 16;
    for (; sites.size() > perDigit; sites = sites.drop_front(perDigit)) {
      Label further = code.newLabel();
      code.jumpIfNonZero(registerOf(link[1]), further);
      std::optional<BlockId> follower = std::exchange(next, {});
      emitReturn(link, sites.take_front(perDigit));
      next = follower;
      code.bind(further);
      code.emit(Opcode::Dec, {registerOf(link[1])});
    }
    for (const BlockId& site : sites.drop_back()) {
      if (&site != sites.data())
        code.emit(Opcode::Dec, {registerOf(link[0])});
      jumpTo(site, [&](Label label) { code.jumpIfZero(registerOf(link[0]), label); });
    }
    goTo(sites.back());
  }

  std::vector<BlockId> sitesOf(RoutineId routine) const {
    std::vector<BlockId> sites;
    for (BlockId call : flow.routines[routine].calls) {
      const Exit& exit = program.blocks[call].exit;
      sites.resize(std::max<size_t>(sites.size(), exit.site + 1));
      sites[exit.site] = exit.targets[0];
    }
    return sites;
  }

  void emitExit(const Block& block) {
    const Exit& exit = block.exit;
    switch (exit.kind) {
    case Kind::Jump: return goTo(exit.targets[0]);
    case Kind::Branch: return emitBranch(registerOf(exit.operands[0]), exit.targets[0], exit.targets[1]);
    case Kind::Call: return goTo(program.routines[exit.detail].entry);
    case Kind::Return: return emitReturn(exit.operands, sitesOf(block.routine));
    case Kind::Fail: return fail(exit, [&](Label label) { code.jump(label); });
    case Kind::Halt: return code.jump(code.here());
    case Kind::ToTokens: return machine->returnFromNative(exit.detail);
    }
  }

  Assembler code;
  const Program& program;
  const Game& game;
  Flow flow;
  Reach frames;
  std::optional<TokenMachine> machine;
  Label failure;
  std::vector<Label> labels;
  std::optional<BlockId> next;
  std::optional<Origin> marked;
  bool canFail = false;
};

} // namespace

Image emitCartridge(const Program& program, llvm::ArrayRef<BlockId> order, const Game& game,
                    const Placement& placement) {
  return Emitter(program, game).run(order, placement);
}

llvm::Error measureAssembly(Program& program, const Game& game) {
  for (const Block& block : program.blocks)
    for (const Instruction& instruction : block.code) {
      if (instruction.action != Action::Assembly)
        continue;
      Assembler trial;
      if (llvm::Error error = emitAssembly(trial, game, instruction.detail, /*keepsTime=*/true))
        return errorAt(game.module, instruction.origin.place, "this assembly has an error", toString(std::move(error)));
      program.ticksOfAssembly[instruction.detail] = trial.ticks;
    }
  return llvm::Error::success();
}

} // namespace nzc::click4::nibbles
