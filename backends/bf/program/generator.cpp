// Brainfuck cannot jump, so leaving early means clearing `running`: the tape then skips all code up to the block that
// sets it again. `skips` counts the blocks to pass. A trap or an exit passes them all, and leaves in `outcome` what to
// print; an overflow strands the head among zeros, so it does the same with an outcome of 0.
#include "backends/bf/program/generator.h"

#include "backends/bf/memory/frames.h"
#include "backends/bf/memory/memory.h"
#include "backends/bf/memory/walking_memory.h"
#include "backends/bf/program/debugging.h"
#include "backends/bf/program/expressions.h"
#include "backends/bf/words/console.h"
#include "ir/call_graph.h"

#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace nzc::bf {
namespace {

using ir::Op;
using ir::Stmt;

/// Pieces are numbered in a few small digits, each of which is one ladder of tests.
struct ProgramCounter {
  unsigned digits = 0, radix = 1;

  explicit ProgramCounter(size_t pieces) {
    constexpr double largestRadix = 7;
    if (pieces < 2)
      return;
    digits = unsigned(std::ceil(std::log(double(pieces)) / std::log(largestRadix)));
    while (weight(digits) < pieces)
      ++radix;
  }

  size_t weight(unsigned digit) const { return digit ? radix * weight(digit - 1) : 1; }
};

/// How high each function is above the leaves of the call graph; those of one height share their return cells.
std::vector<unsigned> heightsOf(const ir::Module& module, const ir::CallGraph& graph) {
  std::vector<unsigned> heights(module.functions.size());
  for (ir::FunctionId id : graph.calleesFirst())
    for (ir::FunctionId member : graph.isRecursive(id) ? graph.calleesFirst() : llvm::ArrayRef(id))
      for (ir::FunctionId callee : graph.inOneCycle(id, member) ? graph.callees(member) : llvm::None)
        if (!graph.inOneCycle(id, callee))
          heights[id] = std::max(heights[id], heights[callee] + 1);
  return heights;
}

class Generator {
public:
  Generator(const Plan& plan, unsigned digitBits, unsigned hopBits, unsigned temporaries)
      : plan(plan), module(plan.module), graph(module), heights(heightsOf(module, graph)),
        counter(plan.pieces.all.size()), places{temporaries, plan.slots.words, module.globals,
                                                Cells::notes + 2 * counter.digits},
        bf({module.wordBits, digitBits, temporaries + places.slots + places.globals,
            places.firstFlag + plan.slots.flags + counter.digits * std::max(heights[0], 1U) - counter.digits,
            !plan.storedValues.isEmpty(), plan.walksMemory ? walkingLanes : 0}) {
    places.heapEnd = std::min(walkingBytes, module.addresses().high);
    if (!plan.storedValues.isEmpty()) {
      memory.emplace(plan.storedValues, module.wordBits, hopBits);
      places.heapEnd = memory->words();
    }
    artifact.mark(0, "start and dispatch");
    start();
    bf.recover([&] { counter.digits ? bf.loop(running(), [&] { dispatch(counter.digits, 0); }) : writePiece(0); },
               [&] { return false; });
    artifact.mark(bf.size(), "error messages");
    finish();
  }

  backends::Artifact artifact;
  Landmarks landmarks;
  unsigned temporariesUsed() const { return values.mostTemporaries; }

private:
  /// A block or loop that is being written.
  struct Target {
    int64_t label;
    bool isUsed = false, isPassed = false;
  };

  struct Outcome {
    std::string text;
    int status;

    bool operator==(const Outcome&) const = default;
  };

  static constexpr int64_t pieceLabel = -1;

  Cell running() const { return bf.at(bf.rail, 1); }
  Cell skips() const { return bf.at(bf.go); }
  Cell outcome() const { return bf.at(bf.spare); }
  Cell counterDigit(unsigned digit) const { return bf.header(Cells::notes + digit); }
  Cell returnDigit(ir::FunctionId callee, unsigned digit) const {
    unsigned height = heights[callee];
    return bf.header(digit + (height ? places.firstFlag + plan.slots.flags + (height - 1) * counter.digits
                                     : Cells::notes + counter.digits));
  }
  bool shiftsFrame(ir::FunctionId id) const { return plan.shiftsFrames && graph.isRecursive(id); }

  /// Shifts the origin by `planes` in `direction`, in a few rounds, with `visit` at each plane that it reaches.
  void walk(int planes, int direction, Code visit) {
    const int round = planes > 40 ? 8 : planes + 1;
    auto step = [&](int count) {
      while (count--) {
        bf.up(direction);
        visit();
      }
    };
    Cell rounds = bf.at(bf.sum);
    bf.add(rounds, planes / round);
    if (planes >= round)
      bf.when(rounds, [&] {
        bf.drain(rounds, bf.at(bf.sum, direction * round));
        step(round);
      });
    step(planes % round);
  }

  void start() {
    // A product can be twice as long as a word, and an overflow strands the head a little beyond that.
    constexpr int margin = 16;
    bf.shift(bf.lanesOnLeft());
    if (bf.planesRunLeft)
      walk(2 * bf.digits() + margin, -1, [] {});
    else
      bf.up(bf.headerPlanes());
    if (memory || plan.walksMemory) {
      artifact.mark(bf.size(), "data");
      memory ? memory->writeData(bf, module.data) : writeWalkingData(bf, module.data);
      artifact.mark(bf.size(), "start and dispatch");
    }
    walk(bf.digits() + bf.railSlack(), 1, [&] { bf.add(bf.at(bf.rail), 1); });
    bf.returnAlong(bf.rail);
  }

  /// The program's exit status is left in the cell under the head.
  void finish() {
    bf.drain(outcome(), bf.result());
    bf.switchOnResult(outcomes.size(), [&](unsigned index) {
      if (index || bf.checks)
        bf.writeText(outcomes[index].text);
      bf.add(bf.at(bf.spare), outcomes[index].status);
    });
    artifact.bytes = bf.finish(bf.at(bf.spare));
    artifact.size = artifact.bytes.size();
    for (unsigned global = 0; global < module.globals; ++global)
      landmarks.globals.push_back(values.global(global));
    if (module.callDepth)
      describeForDebugger(artifact, bf, std::move(landmarks));
  }

public:
  /// Still Brainfuck, as its comments use none of the eight commands.
  std::string listing() const {
    std::string text = llvm::formatv(
        "planes of {0} cells: {1} scratch / {2} temporaries / {3} variables / {4} globals\nheader of {5} cells\n",
        bf.width(), bf.scratchLanes(), places.temporaries, places.slots, places.globals, bf.headerCells);
    for (const backends::Artifact::Mark& mark : artifact.marks) {
      std::string owner = mark.owner;
      llvm::erase_if(owner, [](char letter) { return llvm::StringRef("<>.").contains(letter); });
      text += "\n" + owner + (mark.place.line ? " line " + std::to_string(mark.place.line) : "") + "\n";
      text += llvm::StringRef(artifact.bytes).slice(mark.address, artifact.endOf(mark));
    }
    return text + '\n';
  }

private:
  void dispatch(unsigned digitsLeft, size_t first) {
    if (!digitsLeft)
      return writePiece(first);
    size_t weight = counter.weight(digitsLeft - 1);
    bf.drain(counterDigit(digitsLeft - 1), bf.result());
    bf.switchOnResult(std::min<size_t>(counter.radix, llvm::divideCeil(plan.pieces.all.size() - first, weight)),
                      [&](unsigned digit) { dispatch(digitsLeft - 1, first + digit * weight); });
  }

  template <class CellOf> void setCounter(size_t piece, CellOf cellOf) {
    for (unsigned digit = 0; digit < counter.digits; ++digit)
      bf.add(cellOf(digit), int(piece / counter.weight(digit) % counter.radix));
  }

  /// The first slots, which hold `passed`, and the globals.
  std::vector<Word> travelling(llvm::ArrayRef<ir::Range> passed) const {
    std::vector<Word> words;
    for (ir::Range range : passed)
      words.push_back({values.slot(words.size()), !range.isNatural()});
    for (unsigned global = 0; global < module.globals; ++global)
      words.push_back({values.global(global), true});
    return words;
  }

  void writeFrameEntry(const ir::Function& owner) {
    std::vector<ir::Range> arguments(owner.parameters, ir::Range::none());
    for (const ir::Function& caller : module.functions)
      ir::forEachStmt(caller.body, [&](const Stmt& stmt) {
        for (size_t index = 0; stmt.op == Op::Call && stmt.immediate == function && index < arguments.size(); ++index)
          arguments[index] = join(arguments[index], stmt.operands[index].range);
      });
    std::vector<Lane> staying;
    for (unsigned slot = std::max(owner.parameters, owner.results); slot < places.slots; ++slot)
      staying.push_back(values.slot(slot));
    enterFrame(bf, travelling(arguments), staying);
  }

  void writePiece(size_t index) {
    const ir::Piece& piece = plan.pieces.all[index];
    const ir::Function& owner = module.functions[function = piece.function];
    artifact.mark(bf.size(), owner.name);
    if (shiftsFrame(function) && plan.pieces.entries[function] == index)
      writeFrameEntry(owner);
    writeLabelled(pieceLabel, [&] { write(piece.body, true); });
    artifact.mark(bf.size(), "start and dispatch");
  }

  void writeLabelled(int64_t label, Code body) {
    targets.push_back({label});
    size_t stopsBefore = stops + bf.checks;
    bf.recover(body, [&] {
      Target target = targets.pop_back_val();
      if (target.isPassed) {
        bf.when(skips(), [&] {
          bf.add(running(), 1);
          bf.loop(skips(), [&] {
            bf.add(running(), -1);
            bf.drain(skips(), bf.at(bf.flag));
          });
        });
        bf.drain(bf.at(bf.flag), skips());
      } else if (target.isUsed) {
        bf.drain(skips(), running());
      }
      return target.isPassed || stops + bf.checks != stopsBefore;
    });
  }

  void leave(int64_t label) {
    int count = 1;
    for (auto target = targets.rbegin(); target->label != label; ++target, ++count)
      target->isPassed = true;
    targets.rbegin()[count - 1].isUsed = true;
    bf.add(skips(), count);
    bf.add(running(), -1);
    bf.mayStop();
  }

  void halt(const Outcome& how) {
    size_t index = llvm::find(llvm::drop_begin(outcomes), how) - outcomes.begin();
    if (index == outcomes.size())
      outcomes.push_back(how);
    bf.add(outcome(), int(index));
    bf.add(running(), -1);
    bf.mayStop();
    ++stops;
  }

  /// `endsPiece` says that nothing of the piece follows the body, so that it can end without leaving anything.
  void write(const ir::Body& body, bool endsPiece) {
    for (const Stmt& stmt : body) {
      if (stmt.op != Op::Forget)
        markStatement(stmt);
      bool isLast = endsPiece && &stmt == &body.back();
      if (stmt.op == Op::If)
        writeIf(stmt, isLast);
      else if (stmt.op == Op::Jump || stmt.op == Op::Call || stmt.op == Op::Return)
        writeTransfer(stmt, isLast);
      else
        writeSimple(stmt);
    }
  }

  void writeIf(const Stmt& stmt, bool endsPiece) {
    bool isOpposite = values.testOrOpposite(stmt.operands[0]);
    const ir::Body &then = isOpposite ? stmt.otherwise : stmt.body,
                   &otherwise = isOpposite ? stmt.body : stmt.otherwise;
    if (otherwise.empty())
      return bf.when(bf.result(), [&] { write(then, endsPiece); });
    bf.when(
        bf.result(), bf.at(bf.flag), [&] { write(then, endsPiece); }, [&] { write(otherwise, endsPiece); });
  }

  void writeTransfer(const Stmt& stmt, bool endsPiece) {
    auto counterCell = [&](unsigned digit) { return counterDigit(digit); };
    if (stmt.op == Op::Return && function == 0)
      return halt({"", 0});
    if (stmt.op == Op::Jump) {
      setCounter(stmt.immediate, counterCell);
    } else if (stmt.op == Op::Call) {
      if (plan.shiftsFrames || !graph.isRecursive(stmt.immediate))
        setCounter(stmt.results[0], [&](unsigned digit) { return returnDigit(stmt.immediate, digit); });
      setCounter(plan.pieces.entries[stmt.immediate], counterCell);
    } else {
      std::vector<ir::Range> results;
      for (const ir::Expr& result : stmt.operands)
        results.push_back(result.range);
      if (shiftsFrame(function))
        leaveFrame(bf, travelling(results));
      for (unsigned digit = 0; digit < counter.digits; ++digit)
        bf.drain(returnDigit(function, digit), counterDigit(digit));
    }
    if (!endsPiece)
      leave(pieceLabel);
  }

  void assignResult(ir::Local local, Word value) {
    bf.assign(values.slot(local), value);
    values.used(value);
  }

  void writeSimple(const Stmt& stmt) {
    switch (stmt.op) {
    case Op::SetLocal: return writeSetLocal(stmt.results[0], stmt.operands[0]);
    case Op::SetGlobal: return writeSetGlobal(stmt.immediate, stmt.operands[0]);
    case Op::Forget: {
      std::optional<Cell> flag = values.flagSlot(stmt.immediate);
      return flag ? bf.clear(*flag) : bf.erase(values.slot(stmt.immediate));
    }
    case Op::Block: return writeLabelled(stmt.immediate, [&] { write(stmt.body, false); });
    case Op::Loop: return writeLabelled(stmt.immediate, [&] { bf.loop(running(), [&] { write(stmt.body, false); }); });
    case Op::Break: return leave(stmt.immediate);
    case Op::Trap: return halt({module.errorLine(module.texts[stmt.immediate]), 1});
    case Op::Exit: return halt({"", int(stmt.immediate)});
    case Op::DivMod: return writeDivision(stmt);
    case Op::Device: return writeDevice(stmt);
    case Op::WriteText: return bf.writeText(module.texts[stmt.immediate]);
    case Op::ReadByte: return readByte(bf, values.slot(stmt.results[0]));
    case Op::ReadInt: return writeReadInt(stmt);
    case Op::WriteByte: {
      Word byte = values.evaluate(stmt.operands[0]);
      bf.toResult(byte);
      values.used(byte);
      bf.write(bf.result());
      return bf.clear(bf.result());
    }
    default: {
      Word number = values.own(values.evaluate(stmt.operands[0])), digits{values.temporary(), false, true};
      writeInteger(bf, number, digits.lane);
      values.used(number);
      values.used(digits);
    }
    }
  }

  void writeDevice(const Stmt& stmt) {
    llvm::StringRef name = module.texts[stmt.immediate];
    if (name == device::access)
      return memory->access(bf, values.slot(0), values.slot(1), values.slot(2));
    if (name == device::take)
      return takeByte(bf, values.slot(stmt.results[0]));
    if (name != device::put)
      return stepMachine(bf, name == device::stepUp ? 1 : -1);
    Word byte = values.own(values.evaluate(stmt.operands[0]));
    putByte(bf, byte.lane);
    values.used(byte);
  }

  void writeSetLocal(ir::Local local, const ir::Expr& value) {
    std::optional<Cell> flag = values.flagSlot(local);
    if (!flag)
      return values.evaluateInto(value, values.slot(local));
    if (value.isConstant())
      return bf.add(*flag, int(value.immediate));
    values.test(value);
    bf.drain(bf.result(), *flag);
  }

  void markStatement(const Stmt& stmt) {
    artifact.mark(bf.size(), module.functions[function].name, stmt.place);
    if (size_t address = bf.size(); module.callDepth)
      landmarks.heads[address] = bf.breakLine();
  }

  /// A global is always live, so the old value dies here: in its only read, or else by being erased.
  void writeSetGlobal(unsigned index, ir::Expr value) {
    std::vector<ir::Expr*> reads;
    ir::forEachNode(value, [&](ir::Expr& node) {
      if (node.op == Op::Global && node.immediate == index)
        reads.push_back(&node);
    });
    Lane lane = values.global(index);
    if (reads.size() > 1) {
      Word fresh = values.evaluate(value);
      bf.erase(lane);
      bf.assign(lane, fresh);
      return values.used(fresh);
    }
    reads.empty() ? bf.erase(lane) : void(reads[0]->isLastUse = true);
    values.evaluateInto(value, lane);
  }

  void writeDivision(const Stmt& stmt) {
    Word a = values.own(values.evaluate(stmt.operands[0])), b = values.evaluate(stmt.operands[1]);
    auto laneFor = [&](ir::Local result) {
      Lane lane = values.slot(result);
      return Word{lane == a.lane || lane == b.lane ? values.temporary() : lane, false, true};
    };
    Word quotient = laneFor(stmt.results[0]), remainder = laneFor(stmt.results[1]);
    bf.divide(quotient.lane, remainder.lane, a.lane, b);
    values.used(a);
    values.used(b);
    assignResult(stmt.results[0], quotient);
    assignResult(stmt.results[1], remainder);
  }

  void writeReadInt(const Stmt& stmt) {
    readInteger(
        bf, values.slot(stmt.results[0]),
        {*values.flagSlot(stmt.results[1]), *values.flagSlot(stmt.results[2]), *values.flagSlot(stmt.results[3])}, [&] {
          halt({module.errorLine(ir::error::value), 1});
        });
  }

  const Plan& plan;
  const ir::Module& module;
  ir::CallGraph graph;
  std::vector<unsigned> heights;
  ProgramCounter counter;
  Places places;
  Words bf;
  Expressions values{bf, places};
  std::optional<Memory> memory;
  ir::FunctionId function = 0;
  llvm::SmallVector<Target> targets;
  std::vector<Outcome> outcomes{{module.errorLine(ir::error::overflow), 1}};
  size_t stops = 0;
};

} // namespace

backends::Artifact generate(const Plan& plan, unsigned digitBits, unsigned hopBits) {
  // How many temporaries it takes shows only in the writing, and decides the width of a plane.
  constexpr unsigned plenty = 16;
  Generator generator(plan, digitBits, hopBits, Generator(plan, digitBits, 0, plenty).temporariesUsed());
  generator.artifact.assembly = generator.listing();
  return std::move(generator.artifact);
}

} // namespace nzc::bf
