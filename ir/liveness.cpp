#include "ir/liveness.h"

namespace nzc::ir {
namespace {

/// Walks a function backwards until the sets at its loop heads settle, then once more to act on them.
class Liveness {
public:
  explicit Liveness(Function& function) : function(function), atLabel(function.labels), atLoopHead(function.labels) {}

  LiveSet run() {
    do {
      headsGrew = false;
      walkFunction();
    } while (headsGrew);
    isSettled = true;
    return walkFunction();
  }

  bool removesDeadAssignments = false;
  llvm::function_ref<void(Stmt&, const LiveSet&)> visit;
  llvm::function_ref<void(Body&, const LiveSet& dying)> enterBranch;

private:
  LiveSet walkFunction() {
    LiveSet live(function.locals);
    walk(function.body, live);
    return live;
  }

  void walk(Body& body, LiveSet& live) {
    bool foundDead = false;
    for (Stmt& stmt : llvm::reverse(body)) {
      if (!isDead(stmt, live)) {
        walk(stmt, live);
      } else if (isSettled) {
        stmt.results.clear();
        foundDead = true;
      }
    }
    if (foundDead)
      llvm::erase_if(body, [](const Stmt& stmt) { return stmt.op == Op::SetLocal && stmt.results.empty(); });
  }

  bool isDead(const Stmt& stmt, const LiveSet& live) const {
    return removesDeadAssignments && stmt.op == Op::SetLocal && !live[stmt.results[0]] && !stmt.operands[0].canTrap();
  }

  void walk(Stmt& stmt, LiveSet& live) {
    if (stmt.op == Op::If)
      walkBranches(stmt, live);
    else if (stmt.op == Op::Break)
      live = atLabel[stmt.immediate];
    else if (info(stmt.op).kind == OpKind::Terminator)
      live.reset();
    if (isSettled && visit)
      visit(stmt, live);
    if (stmt.op == Op::Block || stmt.op == Op::Loop)
      walkLabelled(stmt, live);
    if (stmt.op == Op::Forget)
      live.set(stmt.immediate);
    for (Local result : stmt.results)
      live.reset(result);
    for (Expr& operand : llvm::reverse(stmt.operands))
      read(operand, live);
  }

  void walkBranches(Stmt& stmt, LiveSet& live) {
    LiveSet otherwise = live;
    walk(stmt.body, live);
    walk(stmt.otherwise, otherwise);
    if (isSettled && enterBranch) {
      enterBranch(stmt.body, LiveSet(otherwise).reset(live));
      enterBranch(stmt.otherwise, LiveSet(live).reset(otherwise));
    }
    live |= otherwise;
  }

  void walkLabelled(Stmt& stmt, LiveSet& live) {
    atLabel[stmt.immediate] = live;
    LiveSet& head = atLoopHead[stmt.immediate];
    if (stmt.op == Op::Loop) {
      head.resize(function.locals);
      live = head;
    }
    walk(stmt.body, live);
    if (stmt.op == Op::Loop && live.test(head)) {
      head |= live;
      headsGrew = true;
    }
    atLabel[stmt.immediate] = {};
  }

  static void read(Expr& expr, LiveSet& live) {
    if (expr.isLocal()) {
      expr.isLastUse = !live[expr.immediate];
      live.set(expr.immediate);
    }
    for (Expr& operand : llvm::reverse(expr.operands))
      read(operand, live);
  }

  Function& function;
  std::vector<LiveSet> atLabel, atLoopHead;
  bool headsGrew = false, isSettled = false;
};

void forgetFirst(Body& body, Local local) {
  bool halts = !body.empty() && (body.back().op == Op::Trap || body.back().op == Op::Exit) && body.size() == 1;
  if (!halts)
    body.insert(body.begin(), {.op = Op::Forget, .immediate = local});
}

/// Where a statement reads a dying local twice, computes the operands first and forgets the local after them.
void separateDoubleReads(Function& function, Stmt& stmt, Body& out) {
  llvm::SmallVector<Local> read, dying;
  forEachOperandNode(stmt, [&](Expr& node) {
    if (!node.isLocal())
      return;
    if (node.isLastUse && llvm::is_contained(read, node.immediate)) {
      node.isLastUse = false;
      dying.push_back(node.immediate);
    }
    read.push_back(node.immediate);
  });
  if (dying.empty())
    return;
  for (Expr& operand : stmt.operands) {
    Expr value(Op::Local, function.locals++, operand.range);
    value.isLastUse = true;
    out.push_back({Op::SetLocal, 0, {std::exchange(operand, value)}, {Local(value.immediate)}, stmt.place});
  }
  for (Local local : dying)
    out.push_back({.op = Op::Forget, .immediate = local});
}

} // namespace

LiveSet forEachStmtWithLiveness(Function& function, llvm::function_ref<void(Stmt&, const LiveSet&)> visit) {
  Liveness liveness(function);
  liveness.visit = visit;
  return liveness.run();
}

void removeDeadAssignments(Function& function) {
  Liveness liveness(function);
  liveness.removesDeadAssignments = true;
  liveness.run();
}

void insertForgets(Function& function) {
  // Dead results are wrapped here and unwrapped below, as a body cannot grow while it is walked.
  auto wrapDeadResults = [](Stmt& stmt, const LiveSet& live) {
    for (Local result : stmt.results)
      if (!live[result])
        stmt.otherwise.push_back({.op = Op::Forget, .immediate = result});
  };
  auto forgetOnEntry = [](Body& branch, const LiveSet& dying) {
    for (Local local : dying.set_bits())
      forgetFirst(branch, local);
  };
  Liveness liveness(function);
  liveness.visit = wrapDeadResults;
  liveness.enterBranch = forgetOnEntry;
  LiveSet onEntry = liveness.run();
  for (Local parameter = 0; parameter < function.parameters; ++parameter)
    if (!onEntry[parameter])
      forgetFirst(function.body, parameter);

  rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
    separateDoubleReads(function, stmt, out);
    Body after = stmt.op == Op::If ? Body() : std::exchange(stmt.otherwise, {});
    out.push_back(std::move(stmt));
    append(out, std::move(after));
  });
}

} // namespace nzc::ir
