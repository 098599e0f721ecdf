// An *arrival* is a way out of a structure to the statement after it. Here that statement tests a flag, and the pair
//
//     structure; if flag: A else: B     becomes     block { block { block { structure } A; break } B }
//
// in which each arrival leaves for A or B.
#include "ir/builder.h"
#include "ir/passes/passes.h"
#include "ir/shrinking/shrinking.h"

namespace nzc::ir {
namespace {

/// The local, if the condition is one, or compares one with a constant.
std::optional<Local> flagOf(const Expr& condition) {
  bool compares = condition.op == Op::Eq && condition.operands[1].isConstant();
  const Expr& flag = compares ? condition.operands[0] : condition;
  return flag.isLocal() ? std::optional<Local>(flag.immediate) : std::nullopt;
}

/// Visits each body that arrives after the structure, by its end or by a `Break` that is its last statement.
void forEachArrival(Stmt& structure, llvm::function_ref<void(Body&)> visit) {
  auto visitEnd = [&](Body& body) {
    if (!body.empty() && info(body.back().op).kind == OpKind::Structure)
      forEachArrival(body.back(), visit);
    else if (fallsThrough(body))
      visit(body);
  };
  std::vector<Body*> breaking;
  if (structure.op != Op::If) {
    llvm::MutableArrayRef<Stmt> alone = structure;
    forEachStmt(alone, [&](Stmt& stmt) {
      for (Body* body : {&stmt.body, &stmt.otherwise})
        if (!body->empty() && body->back().op == Op::Break && body->back().immediate == structure.immediate)
          breaking.push_back(body);
    });
  }
  for (Body* body : llvm::reverse(breaking))
    visit(*body);
  if (structure.op != Op::Loop)
    visitEnd(structure.body);
  if (structure.op == Op::If)
    visitEnd(structure.otherwise);
}

/// What the condition is at the end of the body, if its last assignments show that.
std::optional<bool> outcomeAfter(const Body& body, const Expr& condition) {
  for (const Stmt& stmt : llvm::reverse(body)) {
    if (info(stmt.op).kind == OpKind::Structure)
      break;
    if (!llvm::is_contained(stmt.results, *flagOf(condition)))
      continue;
    if (stmt.op != Op::SetLocal || !stmt.operands[0].isConstant())
      break;
    return condition.isLocal() ? !stmt.operands[0].is(0) : stmt.operands[0].is(condition.operands[1].immediate);
  }
  return {};
}

/// Repeats an assignment of a constant to the flag in both branches of the `If` that follows it, and so on inwards.
/// Their ends then show its value.
void repeatInBranches(const Stmt& earlier, Stmt& structure, Local flag) {
  bool setsFlag = earlier.op == Op::SetLocal && earlier.results[0] == flag && earlier.operands[0].isConstant();
  if (structure.op != Op::If)
    return;
  for (Body* branch : {&structure.body, &structure.otherwise}) {
    if (setsFlag)
      branch->insert(branch->begin(), earlier);
    if (branch->size() >= 2)
      repeatInBranches(branch->end()[-2], branch->back(), flag);
  }
}

bool isWorthThreading(Stmt& structure, const Expr& condition) {
  unsigned known = 0, unknown = 0;
  forEachArrival(structure, [&](const Body& body) { ++(outcomeAfter(body, condition) ? known : unknown); });
  return known && unknown <= 1;
}

Stmt thread(Function& function, Stmt structure, Stmt test) {
  Label toThen = function.labels++, toElse = function.labels++, toEnd = function.labels++;
  auto jump = [&](bool truth) {
    const Body& branch = truth ? test.body : test.otherwise;
    bool onlyLeaves = branch.size() == 1 && branch[0].op == Op::Break;
    Label label = branch.empty() ? toEnd : onlyLeaves ? branch[0].immediate : truth ? toThen : toElse;
    return Stmt{.op = Op::Break, .immediate = label, .place = test.place};
  };
  forEachArrival(structure, [&](Body& body) {
    if (!fallsThrough(body))
      body.pop_back();
    if (std::optional<bool> truth = outcomeAfter(body, test.operands[0]))
      body.push_back(jump(*truth));
    else
      body.push_back({Op::If, 0, test.operands, {}, test.place, {jump(true)}, {jump(false)}});
  });
  auto blockOf = [&](Label label, Stmt first, Body rest) {
    rest.insert(rest.begin(), std::move(first));
    return Stmt{.op = Op::Block, .immediate = label, .place = test.place, .body = std::move(rest)};
  };
  Stmt skipElse{.op = Op::Break, .immediate = toEnd, .place = test.place};
  test.body.push_back(skipElse);
  return blockOf(toEnd, blockOf(toElse, blockOf(toThen, std::move(structure), {}), std::move(test.body)),
                 std::move(test.otherwise));
}

} // namespace

void threadJumps(Function& function, bool leavesLoops) {
  simplifyControl(function);
  rewriteStmts(function.body, [&](Stmt& stmt, Body& out) {
    std::optional<Local> flag = stmt.op == Op::If ? flagOf(stmt.operands[0]) : std::nullopt;
    if (flag && !out.empty() && info(out.back().op).kind == OpKind::Structure &&
        (leavesLoops || !contains(out.back(), Op::Loop))) {
      Stmt structure = out.back();
      if (out.size() >= 2)
        repeatInBranches(out.end()[-2], structure, *flag);
      if (isWorthThreading(structure, stmt.operands[0]))
        return void(out.back() = thread(function, std::move(structure), std::move(stmt)));
    }
    out.push_back(std::move(stmt));
  });
  simplifyControl(function);
}

} // namespace nzc::ir
