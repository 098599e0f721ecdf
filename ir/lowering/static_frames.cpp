#include "ir/lowering/static_frames.h"

#include "ir/call_graph.h"
#include "ir/liveness.h"

namespace nzc::ir {
namespace {

Expr address(unsigned global) { return {Op::Global, global, {0, Range().high}}; }

/// Makes room for one more parameter after the others, and returns it.
Variable addParameter(Function& function) {
  Local added = function.parameters++, moved = function.locals++;
  renameLocals(function.body, [&](Local local) { return local == added ? moved : local; });
  return {added};
}

} // namespace

MemoryStack::MemoryStack(Module& module, int64_t limit, int64_t slack)
    : top(module.globals++), end(module.globals++), bottom(module.allocator ? module.globals++ : 0),
      grow(module.addFunction("grow_stack", 1, 0)), isOnHeap(module.allocator),
      limit(std::min(limit, module.word().high / 2)), slack(slack), firstBlock(module.heapStart()) {
  Builder code(module, module.functions[grow]);
  if (!isOnHeap) {
    code.trap(error::recursion);
    return;
  }
  module.reservedWords += 2 * slack;
  Variable used = code.let(address(top) - address(bottom));
  code.trapIf(less(this->limit, used), error::recursion);
  Variable size = code.let(used + used + Variable{0} + 16);
  Variable block = code.call(*module.allocator, {size})[0];
  code.setGlobal(top, block + used);
  code.setGlobal(end, block + size);
  code.loopWhile(less(0, used), [&] {
    code.set(used, used - 1);
    code.store(block + used, load(address(bottom) + used, anyRegion), anyRegion);
  });
  code.setGlobal(bottom, block);
  code.returnValues({});
  for (Stmt& stmt : code.function.body)
    stmt.isSeldom = true;
}

void MemoryStack::start(Builder& code) const {
  if (isOnHeap) {
    code.setGlobal(bottom, slack ? firstBlock : 0);
    code.setGlobal(top, address(bottom));
    return code.setGlobal(end, address(bottom) + 2 * slack);
  }
  code.setGlobal(top, {Op::HeapStart, 0});
  code.setGlobal(end, {Op::HeapEnd, 0});
  code.when(less(limit, address(end) - address(top)), [&] { code.setGlobal(end, address(top) + limit); });
}

void MemoryStack::makeRoom(Builder& code, int64_t words) const {
  assert(words >= 0);
  if (words += slack)
    code.when(less(address(end), address(top) + words), [&] { code.call(grow, {words}); });
}

void MemoryStack::push(Builder& code, llvm::ArrayRef<Expr> values) const {
  for (const Expr& value : values) {
    code.store(address(top), value, anyRegion);
    code.setGlobal(top, address(top) + 1);
  }
}

void MemoryStack::pop(Builder& code, llvm::ArrayRef<Variable> variables) const {
  for (Variable variable : llvm::reverse(variables)) {
    code.setGlobal(top, address(top) - 1);
    code.set(variable, load(address(top), anyRegion));
  }
}

std::optional<MemoryStack> saveLocalsAcrossRecursion(Module& module, int64_t slack, bool limitsDepth) {
  CallGraph graph(module);
  // Until they are rewritten, calls keep the locals to save in their unused `otherwise`.
  size_t largestFrame = 0;
  for (FunctionId id : graph.calleesFirst()) {
    if (!graph.isRecursive(id))
      continue;
    forEachStmtWithLiveness(module.functions[id], [&](Stmt& stmt, const LiveSet& live) {
      if (stmt.op != Op::Call || !graph.inOneCycle(id, stmt.immediate))
        return;
      assert(stmt.otherwise.empty());
      Stmt& saved = stmt.otherwise.emplace_back(Stmt{Op::Forget});
      for (Local local : live.set_bits())
        if (!llvm::is_contained(stmt.results, local))
          saved.results.push_back(local);
      largestFrame = std::max({largestFrame, saved.results.size(), size_t(limitsDepth)});
    });
  }
  std::optional<MemoryStack> stack;
  if (largestFrame || slack) {
    constexpr int64_t callsPerLevel = 2;
    stack.emplace(module,
                  module.recursionLimit ? callsPerLevel * module.recursionLimit * (largestFrame + 1) : Range().high,
                  slack);
  }
  for (FunctionId id : graph.calleesFirst())
    rewriteStmts(module.functions[id].body, [&](Stmt& stmt, Body& out) {
      Builder code(module, module.functions[id], out, stmt.place);
      Body marker = stmt.op == Op::Call ? std::exchange(stmt.otherwise, {}) : Body();
      if (marker.empty() || !stack)
        return out.push_back(std::move(stmt));
      std::vector<Variable> saved;
      for (Local local : marker[0].results)
        saved.push_back({local});
      if (saved.empty() && limitsDepth)
        saved.push_back(code.let(0));
      stack->makeRoom(code, int64_t(saved.size()));
      stack->push(code, std::vector<Expr>(saved.begin(), saved.end()));
      out.push_back(std::move(stmt));
      stack->pop(code, saved);
    });
  if (stack)
    prepend(module, module.functions[0], [&](Builder& code) { stack->start(code); });
  module.allocator.reset();
  return stack;
}

std::vector<bool> numberRecursiveCalls(Module& module) {
  CallGraph graph(module);
  std::vector<bool> isNumbered(module.functions.size());
  std::vector<int64_t> calls(module.functions.size());
  for (FunctionId id : graph.calleesFirst())
    isNumbered[id] = graph.isRecursive(id);
  for (FunctionId id : graph.calleesFirst()) {
    Function& function = module.functions[id];
    Variable number = isNumbered[id] ? addParameter(function) : Variable();
    function.results += isNumbered[id];
    forEachStmt(function.body, [&](Stmt& stmt) {
      if (stmt.op == Op::Return && isNumbered[id])
        stmt.operands.push_back(number);
      if (stmt.op == Op::Call && isNumbered[stmt.immediate]) {
        stmt.operands.emplace_back(calls[stmt.immediate]++);
        stmt.results.push_back(function.locals++);
      }
    });
  }
  return isNumbered;
}

void countRecursionDepth(Module& module) {
  CallGraph graph(module);
  for (FunctionId id : module.recursionLimit ? graph.calleesFirst() : llvm::None) {
    Function& function = module.functions[id];
    Variable depth = graph.isRecursive(id) ? addParameter(function) : Variable();
    forEachStmt(function.body, [&](Stmt& stmt) {
      if (stmt.op == Op::Call && graph.isRecursive(stmt.immediate))
        stmt.operands.push_back(graph.inOneCycle(id, stmt.immediate) ? depth + 1 : Expr(0));
    });
    // A power of sixteen, or of two, is the cheapest to compare with.
    int64_t limit = std::min<int64_t>(int64_t(1) << llvm::alignTo(llvm::Log2_64_Ceil(module.recursionLimit), 4),
                                      module.word().high);
    if (graph.isRecursive(id))
      prepend(module, function, [&](Builder& code) { code.trapIf(!less(depth, limit), error::recursion); });
  }
}

} // namespace nzc::ir
