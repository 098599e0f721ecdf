#include "backends/bf/bytes/orders.h"

#include "ir/builder.h"
#include "ir/call_graph.h"

#include <llvm/ADT/DenseSet.h>

namespace nzc::bf::bytes {
namespace {

using ir::Expr;
using ir::Op;
using ir::Stmt;

class Translator {
public:
  explicit Translator(const Numbering& numbering) : numbering(numbering) {}

  std::vector<Command> commands;

  /// `depth` values wait in temporaries.
  void compute(const Expr& expr, unsigned depth = 0) {
    if (std::optional<int64_t> constant = numbering.constant(expr))
      return computeConstant(*constant);
    if (expr.operands.empty())
      return commands.push_back({isFlagSlot(expr) ? Verb::FetchFlag : Verb::Fetch, numbering.variable(expr)});
    compute(expr.operands[0], depth);
    if (expr.op == Op::Not)
      return then(Action::Not);
    const Expr& right = expr.operands[1];
    if (expr.op == Op::Shl || expr.op == Op::Shr)
      return commands.push_back({expr.op == Op::Shl ? Verb::ShiftLeft : Verb::ShiftRight, unsigned(right.immediate)});
    bool isChecked = expr.safety == ir::Safety::Checked;
    if (expr.op == Op::Add && right.isConstant() && right.immediate < 0 && right.immediate > INT16_MIN)
      return combine(-right.immediate, isChecked ? Action::SubtractChecked : Action::Subtract, depth);
    combine(right, actionFor(expr.op, isChecked), depth);
  }

  void then(Action action) {
    // A shift by 0 does nothing.
    if (commands.back().action != Action::None)
      commands.push_back({Verb::ShiftLeft, 0});
    commands.back().action = action;
  }

private:
  static Action actionFor(Op op, bool isChecked) {
    switch (op) {
    case Op::Add: return isChecked ? Action::AddChecked : Action::Add;
    case Op::Sub: return isChecked ? Action::SubtractChecked : Action::Subtract;
    case Op::Lt: return Action::Less;
    case Op::Eq: return Action::Equal;
    case Op::And: return Action::And;
    case Op::Or: return Action::Or;
    case Op::Xor: return Action::Xor;
    default: llvm_unreachable("no order does this");
    }
  }

  void computeConstant(int64_t value) {
    if (value < 0) {
      // As 0 - magnitude, which wraps for the smallest integer.
      commands.push_back({Verb::Number, 0, Action::Save});
      computeNatural(-uint64_t(value));
      return then(Action::Subtract);
    }
    computeNatural(value);
  }

  void computeNatural(uint64_t value) {
    if (uint64_t high = value >> argumentBits)
      computeNatural(high);
    commands.push_back({value >> argumentBits ? Verb::Append : Verb::Number,
                        unsigned(value) & llvm::maskTrailingOnes<unsigned>(argumentBits)});
  }

  /// The value is the left operand.
  void combine(const Expr& right, Action action, unsigned depth) {
    if (right.operands.empty() && numbering.constant(right).value_or(0) >= 0) {
      then(Action::Save);
      compute(right, depth);
    } else {
      commands.push_back({Verb::Store, numbering.temporary(depth)});
      compute(right, depth + 1);
      commands.push_back({Verb::Store, numbering.temporary(depth + 1)});
      commands.push_back({Verb::Fetch, numbering.temporary(depth), Action::Save});
      commands.push_back({Verb::Fetch, numbering.temporary(depth + 1)});
    }
    then(action);
  }

  const Numbering& numbering;
};

/// At most this many, whatever the machine's constants are.
size_t countCommands(llvm::ArrayRef<Expr> operands, const ir::Module& module) {
  auto constant = [&](const Expr& expr) -> std::optional<int64_t> {
    if (expr.op == Op::HeapEnd || expr.op == Op::RootCount)
      return module.addresses().high;
    return expr.isConstant() ? std::optional(expr.immediate) : std::nullopt;
  };
  return commandsFor(operands, {[](const Expr&) { return 0; }, [](unsigned) { return 0; }, constant}).size();
}

/// The operands of the statement as an order, if it can be one and would be smaller.
std::optional<std::vector<Expr>> asOrder(const Stmt& stmt, const ir::Module& module, ir::Local condition) {
  if (stmt.op != Op::SetLocal && stmt.op != Op::SetGlobal && stmt.op != Op::If)
    return {};
  const Expr& value = stmt.operands[0];
  Expr target = stmt.op == Op::SetGlobal ? Expr(Op::Global, stmt.immediate)
                                         : Expr(Op::Local, stmt.op == Op::If ? condition : stmt.results[0]);
  bool isPossible = true;
  ir::forEachNode(value, [&](const Expr& node) {
    bool isShift = node.op == Op::Shl || node.op == Op::Shr;
    isPossible &=
        node.op != Op::Mul && node.op != Op::Root && (!isShift || node.operands[1].immediate < 1 << argumentBits);
  });
  bool isInHeader = (isFlagSlot(value) || value.isConstant()) && isFlagSlot(target);
  if (!isPossible || isInHeader || value.sameAs(target))
    return {};
  std::vector<Expr> operands{isFlagSlot(target) && !value.range.isFlag() ? !!value : value, target};
  return countCommands(operands, module) <= queueLength ? std::optional(operands) : std::nullopt;
}

/// A loop that reads goes on as long as the input, which is what a contest makes large.
constexpr double roundsOfInput = 64;

bool readsInput(const ir::Body& body, const std::vector<bool>& isReader) {
  bool reads = false;
  ir::forEachStmt(body, [&](const Stmt& stmt) {
    reads |= stmt.op == Op::ReadByte || stmt.op == Op::ReadInt || (stmt.op == Op::Call && isReader[stmt.immediate]);
  });
  return reads;
}

std::vector<bool> findReaders(const ir::Module& module) {
  std::vector<bool> isReader(module.functions.size());
  ir::CallGraph graph(module);
  for (ir::FunctionId id : graph.calleesFirst())
    isReader[id] = readsInput(module.functions[id].body, isReader);
  return isReader;
}

llvm::DenseSet<const Stmt*> findColdest(const ir::Module& module, ir::Local condition, double share) {
  struct Candidate {
    double runs;
    const Stmt* stmt;
    size_t size;
  };
  std::vector<Candidate> candidates;
  std::vector<bool> readers = findReaders(module);
  auto rounds = [&](const Stmt& loop) { return readsInput(loop.body, readers) ? roundsOfInput : ir::roundsPerLoop; };
  std::vector<double> calls = ir::estimateCalls(module, rounds);
  size_t total = 0;
  for (auto [function, count] : llvm::zip(module.functions, calls))
    // What all accesses share is never cold.
    if (!contains(function.body, Op::Device))
      ir::forEachStmtWithRuns(
          function.body, count,
          [&](const Stmt& stmt, double runs) {
            if (std::optional<std::vector<Expr>> operands = asOrder(stmt, module, condition))
              total += candidates.emplace_back(Candidate{runs, &stmt, countCommands(*operands, module)}).size;
          },
          rounds);
  llvm::stable_sort(candidates, [](const Candidate& a, const Candidate& b) { return a.runs < b.runs; });
  llvm::DenseSet<const Stmt*> coldest;
  for (double left = share * double(total); const Candidate& candidate : candidates)
    if (std::exchange(left, left - double(candidate.size)) > 0)
      coldest.insert(candidate.stmt);
  return coldest;
}

class Orderer {
public:
  Orderer(ir::Module& module, ir::Local condition, double share)
      : module(module), condition(condition), coldest(findColdest(module, condition, share)) {}

  /// Orders are obeyed when their piece ends, so whatever else follows them must be in another.
  void rewrite(ir::Body& body) {
    ir::Body out;
    size_t queued = 0;
    llvm::SmallDenseSet<int64_t> flagsInUse;
    auto endPiece = [&] {
      if (std::exchange(queued, 0))
        out.push_back({.op = Op::Yield, .place = out.back().place});
      flagsInUse.clear();
    };
    for (Stmt& stmt : body) {
      std::optional<std::vector<Expr>> operands =
          coldest.contains(&stmt) ? asOrder(stmt, module, condition) : std::nullopt;
      rewrite(stmt.body);
      rewrite(stmt.otherwise);
      if (operands) {
        size_t count = countCommands(*operands, module);
        if (queued + count > queueLength)
          endPiece();
        queued += count;
        for (const Expr& operand : *operands)
          ir::forEachNode(operand,
                          [&](const Expr& node) { isFlagSlot(node) && flagsInUse.insert(node.immediate).second; });
        out.push_back({Op::Device, module.internText(orderDevice), std::move(*operands), {}, stmt.place});
        if (stmt.op != Op::If)
          continue;
        stmt.operands[0] = Expr(Op::Local, condition, {0, 1});
      }
      if (stmt.op == Op::Call)
        queued = 0;
      if (!isIndependent(stmt, flagsInUse))
        endPiece();
      out.push_back(std::move(stmt));
    }
    endPiece();
    body = std::move(out);
  }

private:
  /// Whether the statement may run before the orders that wait.
  static bool isIndependent(const Stmt& stmt, const llvm::SmallDenseSet<int64_t>& flagsInUse) {
    if (stmt.op != Op::SetLocal)
      return false;
    Expr target(Op::Local, stmt.results[0]);
    return stmt.operands[0].sameAs(target) ||
           (isFlagSlot(target) && stmt.operands[0].isConstant() && !flagsInUse.contains(target.immediate));
  }

  ir::Module& module;
  ir::Local condition;
  llvm::DenseSet<const Stmt*> coldest;
};

} // namespace

std::vector<Command> commandsFor(llvm::ArrayRef<Expr> operands, const Numbering& numbering) {
  Translator translator(numbering);
  translator.compute(operands[0]);
  translator.commands.push_back(
      {isFlagSlot(operands[1]) ? Verb::StoreFlag : Verb::Store, numbering.variable(operands[1])});
  return std::move(translator.commands);
}

void giveOrders(ir::Module& module, ir::Slots& slots, double share) {
  Orderer orderer(module, ir::slotOf(ir::SlotKind::Flag, slots.flags++), share);
  for (ir::Function& function : module.functions)
    orderer.rewrite(function.body);
}

} // namespace nzc::bf::bytes
