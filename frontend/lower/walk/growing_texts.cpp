// In a module with tracks, a text that a loop only adds to is written once, where it will stay.
#include "frontend/lower/walk/lowering.h"
#include "ir/call_graph.h"

namespace nzc::frontend {
namespace {

/// The variables that the loop names only on the left of `+=`.
Names onlyAddedToIn(const Node& loop) {
  llvm::StringMap<int> otherUses;
  Names added;
  forEachNode(loop, [&](const Node& node) {
    auto assignment = ast::match<ast::AugmentedAssign>(node);
    if (assignment && assignment->symbol() == "+" && assignment->target().is(Kind::Name)) {
      added.insert(assignment->target().value);
      --otherUses[assignment->target().value];
    }
    if (node.is(Kind::Name))
      ++otherUses[node.value];
  });
  added.remove_if([&](llvm::StringRef name) { return otherUses[name] != 0; });
  return added;
}

} // namespace

/// No other text may be made meanwhile. If the loop allocates at all, the program cannot have tracks.
void Lowering::withGrowingText(const Node& loop, Code lowerLoop) {
  // A handler, or the consumer of a generator, could run while the text is half made.
  if (!module.hasTracks || inLibrary() || at.active->repeats() || at.active->guard || frame().scope().isGenerator)
    return lowerLoop();
  auto isText = [&](llvm::StringRef name) {
    return frame().scope().binds(name) && !frame().scope().cells.contains(name) &&
           flow().bindingOf(frame().variable(name)).isCertain() && readName(name).type->isOf(Hook::Str);
  };
  Names candidates = onlyAddedToIn(loop);
  auto name = llvm::find_if(candidates, isText);
  if (name == candidates.end())
    return lowerLoop();
  writeName(*name, library.call(Hook::GrowingText, {readName(*name)}));
  ir::Body statements = code().capture(lowerLoop);
  ir::forEachStmt(statements, [&](const ir::Stmt& stmt) {
    if (stmt.op == ir::Op::Call)
      calledWhileTextGrows.insert(stmt.immediate);
  });
  code().emit(std::move(statements));
  if (flow().isReachable())
    writeName(*name, callMethod(readName(*name), member::finishText, {}));
}

bool Lowering::allocatesWhileTextGrows() const {
  ir::CallGraph graph(module);
  llvm::SetVector<ir::FunctionId> reached(calledWhileTextGrows.begin(), calledWhileTextGrows.end());
  for (size_t next = 0; next < reached.size(); ++next)
    reached.insert(graph.callees(reached[next]).begin(), graph.callees(reached[next]).end());
  return llvm::any_of(reached, [&](ir::FunctionId id) { return allocators.contains(id); });
}

} // namespace nzc::frontend
