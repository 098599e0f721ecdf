// Functions and statements.
#include "backends/click4/games/lowering/lowering.h"

#include "backends/click4/games/lowering/expressions.h"
#include "backends/click4/games/lowering/loop_bounds.h"
#include "backends/click4/games/reach.h"

namespace nzc::click4::nibbles {
namespace {

using ir::Op;
using ir::Stmt;
using Kind = Exit::Kind;

class Lowering {
public:
  Lowering(Program& program, Game& game)
      : program(program), game(game), module(game.module), frames(Reach::ofEffect(module, ir::DeviceEffect::Waits)),
        results(module.functions.size()) {}

  /// A routine has the number of its function.
  void run(Sharing& sharing) {
    code.sharing = sharing;
    ir::CallGraph graph(module);
    for (size_t id = 0; id < module.functions.size(); ++id)
      program.routines.push_back({code.newBlock(), id == 0 && !game.tokens});
    std::set<ir::FunctionId> calledByTokens;
    for (ir::FunctionId id : graph.calleesFirst())
      game.isNative(id) ? lowerFunction(id) : calledByTokens.insert(graph.callees(id).begin(), graph.callees(id).end());
    for (ir::FunctionId id : calledByTokens)
      if (game.isNative(id))
        addEntryForTokens(id);
    program.firstFreeCell = storage.nextCell;
    sharing = code.sharing;
  }

private:
  /// What a function returns.
  struct Result {
    Number variables;
    ir::Range range;
  };

  void lowerFunction(ir::FunctionId id) {
    const ir::Function& function = module.functions[id];
    code.origin = {id};
    code.routine = id;
    code.begin(program.routines[id].entry);
    for (unsigned index = 0; index < function.results; ++index) {
      ir::Range range = ir::rangeReturned(function.body, index);
      results[id].push_back({code.freshNumber(values.widthOf(range)), range});
    }
    if (id == 0)
      storage.initialise();
    returning = code.newBlock();
    lowerBody(function.body);
    code.begin(returning);
    id == 0 ? exit(0) : code.end({Kind::Return});
  }

  static Number wordAddress(unsigned address) { return constant(address, Storage::digitsOfWordAddress); }
  Number stackAddress(unsigned index) const { return wordAddress(game.words().stackAddress(index)); }

  void addEntryForTokens(ir::FunctionId id) {
    code.origin = {id};
    code.routine = program.routines.size();
    program.routines.push_back({code.newBlock(), true, id});
    code.begin(program.routines.back().entry);
    for (ir::Local index = 0; index < module.functions[id].parameters; ++index) {
      NumberRef parameter = storage.local(id, index);
      code.assign(parameter, storage.loadWord(stackAddress(index), parameter.size()));
    }
    code.call(id);
    for (unsigned index = 0; index < results[id].size(); ++index)
      storage.storeWord(stackAddress(index), resultOf(id, index, module.wordBits / 4));
    code.end({.kind = Kind::ToTokens, .detail = id});
  }

  NumberRef local(ir::Local index) { return storage.local(code.origin.function, index); }

  void lowerBody(llvm::ArrayRef<Stmt> body) {
    for (const Stmt& stmt : body) {
      code.origin.place = stmt.place;
      if (stmt.op == Op::Loop)
        lowerLoop(stmt, body.take_front(&stmt - body.data()));
      else
        lowerStmt(stmt);
    }
  }

  void lowerLoop(const Stmt& loop, llvm::ArrayRef<Stmt> before) {
    code.loop(frames.isIn(loop) ? Loop{.hasFrame = true} : boundsOf(loop, before), [&](BlockId done) {
      ends[loop.immediate] = done;
      lowerBody(loop.body);
      code.origin.place = loop.place;
    });
  }

  void lowerIf(const Stmt& stmt) {
    BlockId otherwise = code.newBlock(), done = code.newBlock();
    code.continueIf(otherwise, [&](Ways ways) { values.branch(stmt.operands[0], ways); });
    lowerBody(stmt.body);
    code.jump(done);
    code.begin(otherwise);
    lowerBody(stmt.otherwise);
    code.begin(done);
  }

  void lowerStmt(const Stmt& stmt) {
    switch (stmt.op) {
    case Op::SetLocal: return assign(local(stmt.results[0]), stmt.operands[0]);
    case Op::SetGlobal:
      return storage.writeGlobal(stmt.immediate,
                                 values.evaluate(stmt.operands[0], storage.digitsOfGlobal(stmt.immediate)));
    case Op::Store: {
      Number address = values.evaluate(stmt.operands[0], storage.digitsOfAddress(stmt.immediate));
      return storage.store(stmt.immediate, address,
                           values.evaluate(stmt.operands[1], storage.digitsOfWord(stmt.immediate)));
    }
    case Op::DivMod: return lowerDivision(stmt);
    case Op::WriteByte: return writeByte(values.evaluate(stmt.operands[0], 2));
    case Op::WriteText:
      for (char byte : module.texts[stmt.immediate])
        writeByte(constant(byte, 2));
      return;
    case Op::Device: return lowerDevice(stmt);
    case Op::Call: return game.isNative(stmt.immediate) ? callNative(stmt) : callTokens(stmt);
    case Op::If: return lowerIf(stmt);
    case Op::Block: {
      BlockId done = ends[stmt.immediate] = code.newBlock();
      lowerBody(stmt.body);
      return code.begin(done);
    }
    case Op::Break: return code.jump(ends.at(stmt.immediate));
    case Op::Return:
      for (auto [result, value] : llvm::zip(results[code.origin.function], stmt.operands))
        assign(result.variables, value);
      return code.jump(returning);
    case Op::Trap: return code.end({.kind = Kind::Fail, .detail = unsigned(stmt.immediate)});
    case Op::Exit: return exit(stmt.immediate);
    default: assert(stmt.op == Op::Forget && "the rest were expanded or refused");
    }
  }

  void assign(NumberRef variables, const ir::Expr& value) {
    code.assign(variables, values.evaluate(value, variables.size()));
  }

  void lowerDivision(const Stmt& stmt) {
    Number variables, digits;
    for (auto [target, result] : llvm::zip(stmt.results, values.divide(stmt.operands[0], stmt.operands[1]))) {
      llvm::append_range(variables, local(target));
      llvm::append_range(digits, resized(code, result.first, result.second, local(target).size()));
    }
    code.assign(variables, digits);
  }

  void writeToPort(Port port, Value value) {
    code.write(Action::Store, Number{unsigned(port) >> 4, unsigned(port), 15, 15}, value);
  }

  void writeByte(NumberRef byte) {
    writeToPort(Port::Output, byte[1]);
    writeToPort(Port::Output, byte[0]);
  }

  void exit(unsigned status) {
    writeToPort(Port::Exit, status);
    code.end({Kind::Halt});
  }

  /// The digits of the operands, each from its highest, which is the order of the console's registers.
  Number operandsOf(const Stmt& device, llvm::ArrayRef<size_t> widths) {
    Number digits;
    for (auto [operand, width] : llvm::zip(device.operands, widths)) {
      Number own = values.evaluate(operand, width);
      digits.append(own.rbegin(), own.rend());
    }
    return digits;
  }

  void setResult(const Stmt& device, Value nibble) {
    for (ir::Local result : device.results)
      code.assign(local(result), resized(code, {nibble}, {0, 15}, local(result).size()));
  }

  void lowerDevice(const Stmt& stmt) {
    switch (*deviceOpOf(module, stmt)) {
    case DeviceOp::Draw: return code.emit({Action::Draw, noVar, operandsOf(stmt, {2, 2, 1, 1, 2, 2})});
    case DeviceOp::Assembly:
      return code.emit({Action::Assembly, noVar, {}, unsigned(stmt.operands[0].immediate), allRegisters});
    case DeviceOp::Frame: return code.emit({.action = Action::Frame, .clobbers = only(R0)});
    case DeviceOp::Keys: return setResult(stmt, code.compute(Action::Keys, {}));
    case DeviceOp::Play: return code.emit({Action::Sound, noVar, operandsOf(stmt, 1)});
    case DeviceOp::Peek: return setResult(stmt, code.compute(Action::Peek, operandsOf(stmt, {2, 2})));
    case DeviceOp::Poke: return code.emit({Action::Store, noVar, operandsOf(stmt, {2, 2, 1})});
    default: llvm_unreachable("the other operations have been expanded");
    }
  }

  Number resultOf(ir::FunctionId function, unsigned index, size_t count) {
    return resized(code, results[function][index].variables, results[function][index].range, count);
  }

  void callNative(const Stmt& stmt) {
    ir::FunctionId callee = stmt.immediate;
    for (ir::Local index = 0; index < stmt.operands.size(); ++index)
      assign(storage.local(callee, index), stmt.operands[index]);
    code.call(callee);
    for (unsigned index = 0; index < stmt.results.size(); ++index)
      code.assign(local(stmt.results[index]), resultOf(callee, index, local(stmt.results[index]).size()));
  }

  void callTokens(const Stmt& stmt) {
    for (unsigned index = 0; index < stmt.operands.size(); ++index)
      storage.storeWord(stackAddress(index), values.evaluate(stmt.operands[index], module.wordBits / 4));
    code.emit({Action::CallTokens, noVar, {}, unsigned(stmt.immediate), allRegisters});
    for (unsigned index = 0; index < stmt.results.size(); ++index) {
      NumberRef result = local(stmt.results[index]);
      code.assign(result, storage.loadWord(stackAddress(index), result.size()));
    }
  }

  Program& program;
  Game& game;
  const ir::Module& module;
  Reach frames;
  Builder code{program};
  Storage storage{code, game};
  Expressions values{code, game, storage};
  std::vector<std::vector<Result>> results;
  std::map<ir::Label, BlockId> ends;
  BlockId returning = 0;
};

} // namespace

Program lower(Game& game, Sharing& sharing) {
  Program program;
  program.hasCarryIn = game.layout.hasSquares() && !game.usesMemoryItself;
  Lowering(program, game).run(sharing);
  return program;
}

} // namespace nzc::click4::nibbles
