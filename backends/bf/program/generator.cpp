// Lays out the machine, and writes the pieces with the control flow within and between them.
//
// The code of a piece or a statement starts at rest, and ends at rest or skipping, as exits.h describes.
#include "backends/bf/program/generator.h"

#include "backends/bf/control/program_counter.h"
#include "backends/bf/program/listing.h"
#include "ir/builder.h"

#include <llvm/ADT/DenseSet.h>

namespace nzc::bf {
namespace {

using ir::Op;
using ir::Stmt;

constexpr ir::FunctionId entry = 0;
/// Of the block around a whole piece.
constexpr int64_t pieceLabel = -1;
/// The owner of the code that belongs to no function.
constexpr const char* machinery = "start and dispatch";

llvm::DenseSet<const Stmt*> findHotStatements(const Plan& plan, size_t count) {
  std::vector<std::pair<double, const Stmt*>> ranked;
  for (const ir::Piece& piece : plan.pieces.all)
    ir::forEachStmtWithRuns(
        piece.body, piece.runs,
        [&](const Stmt& stmt, double runs) {
          if (runs > ir::runsForEachItem / 100 &&
              (stmt.op == Op::SetLocal || stmt.op == Op::SetGlobal || stmt.op == Op::If) &&
              llvm::any_of(stmt.operands, [](const ir::Expr& operand) {
                return !operand.range.isFlag() || !operand.operands.empty();
              }))
            ranked.emplace_back(-runs, &stmt);
        },
        plan.rounds());
  llvm::stable_sort(ranked, llvm::less_first());
  llvm::DenseSet<const Stmt*> hot;
  for (auto [runs, stmt] : llvm::ArrayRef(ranked).take_front(count))
    hot.insert(stmt);
  return hot;
}

/// The branches of a chain of tests, if it compares one global with each value of its range in turn.
std::vector<const ir::Body*> casesOf(const Stmt& first) {
  constexpr size_t fewestCases = 8;
  if (first.operands[0].op != Op::Eq)
    return {};
  const ir::Expr& subject = first.operands[0].operands[0];
  if (subject.op != Op::Global || !subject.range.within({0, largestCell}))
    return {};
  std::vector<const ir::Body*> cases;
  for (const Stmt* test = &first;; test = &test->otherwise.front()) {
    int64_t value = subject.range.low + int64_t(cases.size());
    if (test->op != Op::If || !test->operands[0].sameAs(ir::equal(subject, value)))
      return {};
    cases.push_back(&test->body);
    if (value + 1 == subject.range.high) {
      cases.push_back(&test->otherwise);
      return cases.size() >= fewestCases ? cases : std::vector<const ir::Body*>();
    }
    if (test->otherwise.size() != 1)
      return {};
  }
}

class Generator {
public:
  Generator(const Plan& plan, Spending spending, unsigned temporaries)
      : plan(plan), module(plan.module), graph(module),
        counter(plan, graph), blueprint{plan, counter.headerCells(), counter.firstFlag(), temporaries,
                                        spending.hopLength},
        machine(plan.buildMachine(blueprint)), hot(findHotStatements(plan, spending.hotStatements)) {}

  /// Before: the head is on the first cell of an empty tape.
  /// After: it is on the exit status.
  void writeProgram() {
    artifact.mark(0, machinery);
    machine->goToBase();
    writeData();
    machine->layRails();
    bf.recover(
        [&] {
          counter.dispatch(
              bf, [&](size_t piece) { writePiece(piece); }, [&] { finishRound(); });
        },
        [] { return false; });
    artifact.mark(bf.size(), "error messages");
    artifact.bytes = bf.finish(exits.writeOutcome());
    artifact.size = artifact.bytes.size();
    artifact.machinery = {machinery, "data", "orders", "error messages"};
  }

  size_t bytesOfHops() const { return machine->bytesOfHops(); }
  bool fitsTape() const { return machine->fitsTape(); }
  unsigned temporariesUsed() const { return machine->temporariesUsed(); }

  backends::Artifact takeArtifact() {
    artifact.assembly = listingOf(artifact, bf, blueprint);
    return std::move(artifact);
  }

private:
  bool shiftsFrame(ir::FunctionId id) const { return plan.shiftsFrames && graph.isRecursive(id); }

  /// The origin is at the base before and after, and there is no rail yet.
  void writeData() {
    if (plan.storedValues.isEmpty() && !plan.walksMemory)
      return;
    artifact.mark(bf.size(), "data");
    machine->writeData();
    artifact.mark(bf.size(), machinery);
  }

  void finishRound() {
    artifact.mark(bf.size(), "orders");
    machine->finishRound();
    artifact.mark(bf.size(), machinery);
  }

  /// After: the counter names the next piece, or the program has stopped.
  void writePiece(size_t index) {
    const ir::Piece& piece = plan.pieces.all[index];
    function = piece.function;
    artifact.mark(bf.size(), module.functions[function].name);
    if (shiftsFrame(function) && plan.pieces.entries[function] == index)
      machine->enterFrame(module.functions[function], argumentRanges());
    exits.writeBlock(pieceLabel, [&] { writeBody(piece.body, /*endsPiece=*/true); });
    artifact.mark(bf.size(), machinery);
  }

  /// `endsPiece` says that nothing of the piece follows the body, so that it can end without leaving anything.
  void writeBody(const ir::Body& body, bool endsPiece) {
    for (const Stmt& stmt : body) {
      if (ir::info(stmt.op).kind != ir::OpKind::Statement || stmt.op == Op::Call || stmt.op == Op::Yield)
        machine->finishCopies();
      if (stmt.op != Op::Forget)
        artifact.mark(bf.size(), module.functions[function].name, stmt.place);
      machine->setHot(hot.contains(&stmt));
      writeStatement(stmt, endsPiece && &stmt == &body.back());
    }
    machine->finishCopies();
  }

  void writeStatement(const Stmt& stmt, bool endsPiece) {
    auto writeInner = [&] { writeBody(stmt.body, /*endsPiece=*/false); };
    switch (stmt.op) {
    case Op::If: return writeIf(stmt, endsPiece);
    case Op::Block: return exits.writeBlock(stmt.immediate, writeInner);
    case Op::Loop: return exits.writeBlock(stmt.immediate, [&] { bf.loop(bf.running(), writeInner); });
    case Op::Break: return exits.leave(stmt.immediate);
    case Op::Trap: return exits.halt({module.errorLine(module.texts[stmt.immediate]), Exits::failed});
    case Op::Exit: return exits.halt({.status = int(stmt.immediate)});
    case Op::Yield:
    case Op::Jump: counter.set(bf, stmt.immediate); break;
    case Op::Call: writeCall(stmt); break;
    case Op::Return:
      if (function == entry)
        return exits.halt({});
      writeReturn(stmt);
      break;
    default: return machine->write(stmt);
    }
    // The counter is set, so the rest of the piece must not run.
    if (!endsPiece)
      exits.leave(pieceLabel);
  }

  void writeIf(const Stmt& stmt, bool endsPiece) {
    const ir::Expr& condition = stmt.operands[0];
    if (auto cases = casesOf(stmt); !cases.empty() && machine->loadResult(condition.operands[0])) {
      bf.add(bf.result(), -int(condition.operands[1].immediate));
      return bf.switchOnResult(cases.size(), [&](unsigned index) { writeBody(*cases[index], endsPiece); });
    }
    Cell holds = bf.result(), spare = bf.at(bf.flag);
    bool isOpposite = false;
    // A flag is tested where it lies, in the header.
    if (auto ladder = counter.ownLadder(bf); ladder && condition.sameAs(plan.verdict())) {
      std::tie(holds, spare) = std::pair(counter.verdict(bf), ladder->first);
    } else if (ladder && ir::isFlagSlot(condition)) {
      std::tie(holds, spare) = *ladder;
      Cell flag = bf.header(counter.firstFlag() + ir::indexOfSlot(condition.immediate));
      bf.addTo(holds, flag, spare);
    } else {
      isOpposite = machine->testOrOpposite(condition);
    }
    const ir::Body& then = isOpposite ? stmt.otherwise : stmt.body;
    const ir::Body& otherwise = isOpposite ? stmt.body : stmt.otherwise;
    auto writeThen = [&] { writeBody(then, endsPiece); };
    if (otherwise.empty())
      return bf.when(holds, writeThen);
    bf.when(holds, spare, writeThen, [&] { writeBody(otherwise, endsPiece); });
  }

  /// Before: the arguments are in the first slots.
  /// After: the counter names the callee's first piece.
  void writeCall(const Stmt& stmt) {
    ir::FunctionId callee = stmt.immediate;
    if (counter.isLeaf(callee))
      return counter.callLeaf(bf, callee, stmt.results[0]);
    // Without frames, recursive calls are numbered, and return by `Jump`.
    if (plan.shiftsFrames || !graph.isRecursive(callee))
      counter.setReturnAddress(bf, callee, stmt.results[0]);
    counter.set(bf, plan.pieces.entries[callee]);
  }

  /// Before: the results are in the first slots.
  /// After: they are in those of the caller's frame, and the counter names the piece after the call.
  void writeReturn(const Stmt& stmt) {
    if (shiftsFrame(function)) {
      std::vector<ir::Range> results;
      results.reserve(stmt.operands.size());
      for (const ir::Expr& result : stmt.operands)
        results.push_back(result.range);
      machine->leaveFrame(module.functions[function], results);
    }
    if (!counter.isLeaf(function))
      counter.returnFrom(bf, function);
  }

  /// What the calls of the function may pass.
  std::vector<ir::Range> argumentRanges() const {
    std::vector<ir::Range> ranges(module.functions[function].parameters, ir::Range::none());
    for (const ir::Function& caller : module.functions)
      ir::forEachStmt(caller.body, [&](const Stmt& stmt) {
        if (stmt.op == Op::Call && stmt.immediate == function)
          for (size_t index = 0; index < ranges.size(); ++index)
            ranges[index] = join(ranges[index], stmt.operands[index].range);
      });
    return ranges;
  }

  const Plan& plan;
  const ir::Module& module;
  const ir::CallGraph graph;
  const ProgramCounter counter;
  const Blueprint blueprint;
  const std::unique_ptr<Machine> machine;
  const llvm::DenseSet<const Stmt*> hot;

  Planes& bf = machine->planes();
  Exits& exits = machine->exits();
  ir::FunctionId function = entry; ///< Of the piece that is being written.
  backends::Artifact artifact;
};

} // namespace

/// How many temporaries it takes shows only in the writing, but decides the width of a plane. So a draft is written.
Writer::Writer(const Plan& plan) : plan(plan) {
  Generator draft(plan, {plan.hopLengths.back()}, /*temporaries=*/0);
  draft.writeProgram();
  temporaries = draft.temporariesUsed();
}

backends::Artifact Writer::write(Spending spending) const {
  Generator generator(plan, spending, temporaries);
  generator.writeProgram();
  // It may take fewer, if longer hops make the heap's end a constant that is compared without a lane.
  assert(generator.temporariesUsed() <= temporaries && "a temporary has no lane in the planes");
  return generator.takeArtifact();
}

/// The longest hop leaves the fewest words.
bool Writer::fitsTape() const { return Generator(plan, {plan.hopLengths.front()}, temporaries).fitsTape(); }

size_t Writer::bytesOfHops(int hopLength) const { return Generator(plan, {hopLength}, temporaries).bytesOfHops(); }

} // namespace nzc::bf
