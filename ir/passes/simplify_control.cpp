// Leaves no statement after a terminator, no block that nothing leaves, and no `Not` at the top of a condition.
#include "ir/passes/passes.h"

#include <numeric>

namespace nzc::ir {
namespace {

class ControlSimplifier {
public:
  ControlSimplifier(Function& function, bool keepsTests) : breaks(function.labels), keepsTests(keepsTests) {
    count(function.body, +1);
    simplify(function.body);
  }

private:
  void count(const Body& body, int change) {
    forEachStmt(body, [&](const Stmt& stmt) {
      if (stmt.op == Op::Break)
        breaks[stmt.immediate] += change;
      assert(stmt.op != Op::Break || breaks[stmt.immediate] >= 0);
    });
  }

  bool goesOn(const Body& body) const {
    return fallsThrough(body) && (body.empty() || body.back().op != Op::Loop || breaks[body.back().immediate]);
  }

  void simplify(Body& body) {
    Body out, unreachable;
    out.reserve(body.size());
    for (Stmt& stmt : body) {
      if (!goesOn(out))
        unreachable.push_back(std::move(stmt));
      else if (stmt.op == Op::If)
        simplifyIf(stmt, out);
      else if (stmt.op == Op::Block || stmt.op == Op::Loop)
        simplifyLabelled(stmt, out);
      else if (!isSelfAssignment(stmt))
        out.push_back(std::move(stmt));
    }
    count(unreachable, -1);
    body = std::move(out);
  }

  static bool isSelfAssignment(const Stmt& stmt) {
    return stmt.op == Op::SetLocal && stmt.operands[0].isLocal() && stmt.operands[0].immediate == stmt.results[0];
  }

  void simplifyIf(Stmt& stmt, Body& out) {
    Expr& condition = stmt.operands[0];
    for (; condition.op == Op::Not; std::swap(stmt.body, stmt.otherwise))
      condition = Expr(std::move(condition.operands[0]));
    if (condition.isConstant()) {
      Body& taken = condition.immediate ? stmt.body : stmt.otherwise;
      count(condition.immediate ? stmt.otherwise : stmt.body, -1);
      simplify(taken);
      return append(out, std::move(taken));
    }
    simplify(stmt.body);
    simplify(stmt.otherwise);
    if (stmt.body.empty() && stmt.otherwise.empty() && !condition.canTrap() && !keepsTests)
      return;
    if (!setsItsCondition(stmt))
      return out.push_back(std::move(stmt));
    out.push_back({Op::SetLocal, 0, std::move(stmt.operands), stmt.body[0].results, stmt.place});
  }

  /// `if flag: x = 1 else: x = 0`
  static bool setsItsCondition(const Stmt& stmt) {
    auto sets = [](const Body& body, int value) {
      return body.size() == 1 && body[0].op == Op::SetLocal && body[0].operands[0].is(value);
    };
    return stmt.operands[0].range.isFlag() && sets(stmt.body, 1) && sets(stmt.otherwise, 0) &&
           stmt.body[0].results == stmt.otherwise[0].results;
  }

  void simplifyLabelled(Stmt& stmt, Body& out) {
    simplify(stmt.body);
    if (stmt.op == Op::Loop && !goesOn(stmt.body))
      stmt.op = Op::Block;
    if (stmt.op == Op::Block) {
      removeBreaksAtEnd(stmt.body, stmt.immediate, 0);
      if (!breaks[stmt.immediate])
        return append(out, std::move(stmt.body));
    }
    out.push_back(std::move(stmt));
  }

  static bool endsWithBreak(const Body& body, Label label) {
    return !body.empty() && body.back().op == Op::Break && body.back().immediate == label;
  }

  /// The end of `body` is the end of the block `label`. Turns `if c: break` and what follows into `if` and `else`.
  void removeBreaksAtEnd(Body& body, Label label, unsigned depth) {
    constexpr unsigned deepestChain = 24;
    for (auto stmt = body.begin(); depth < deepestChain && stmt != body.end(); ++stmt) {
      if (stmt->op != Op::If || !(endsWithBreak(stmt->body, label) || endsWithBreak(stmt->otherwise, label)))
        continue;
      Body& goingOn = endsWithBreak(stmt->body, label) ? stmt->otherwise : stmt->body;
      if (goesOn(goingOn))
        std::move(stmt + 1, body.end(), std::back_inserter(goingOn));
      body.erase(stmt + 1, body.end());
      break;
    }
    if (body.empty())
      return;
    Stmt& last = body.back();
    if (endsWithBreak(body, label)) {
      --breaks[label];
      body.pop_back();
      removeBreaksAtEnd(body, label, depth + 1);
    } else if (last.op == Op::If) {
      removeBreaksAtEnd(last.body, label, depth + 1);
      removeBreaksAtEnd(last.otherwise, label, depth + 1);
    } else if (last.op == Op::Block || last.op == Op::Loop) {
      retarget(last.body, label, last.immediate);
    }
  }

  void retarget(Body& body, Label from, Label to) {
    if (!breaks[from])
      return;
    forEachStmt(body, [&](Stmt& stmt) {
      if (stmt.op == Op::Break && stmt.immediate == from) {
        stmt.immediate = to;
        --breaks[from];
        ++breaks[to];
      }
    });
  }

  std::vector<int> breaks;
  bool keepsTests;
};

} // namespace

void simplifyControl(Function& function) { ControlSimplifier{function, false}; }
void simplifyControlKeepingTests(Function& function) { ControlSimplifier{function, true}; }

void compactLocals(Function& function) {
  constexpr unsigned unused = ~0U;
  std::vector<unsigned> locals(function.locals, unused), labels(function.labels, unused);
  std::iota(locals.begin(), locals.begin() + function.parameters, 0);
  function.locals = function.parameters;
  function.labels = 0;
  renameLocals(function.body,
               [&](Local old) { return locals[old] == unused ? locals[old] = function.locals++ : locals[old]; });
  forEachStmt(function.body, [&](Stmt& stmt) {
    if (stmt.op == Op::Block || stmt.op == Op::Loop)
      labels[stmt.immediate] = function.labels++;
    if (stmt.op == Op::Block || stmt.op == Op::Loop || stmt.op == Op::Break)
      stmt.immediate = labels[stmt.immediate];
  });
}

} // namespace nzc::ir
