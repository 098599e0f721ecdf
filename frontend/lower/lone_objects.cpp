#include "frontend/lower/lone_objects.h"

#include "ir/call_graph.h"
#include "ir/run_counts.h"

namespace nzc::frontend {
namespace {

using ir::Op;

/// A machine has few places for globals, and code for one object cannot serve another.
constexpr size_t mostWords = 32;
constexpr unsigned many = 2;

bool isArray(const Site* site) { return site->objectClass->role.is(Hook::Array); }

/// Visits each statement with the most times that it runs: 0, 1 or `many`.
void forEachStmtWithLimit(const ir::Body& body, unsigned limit,
                          llvm::function_ref<void(const ir::Stmt&, unsigned)> visit) {
  for (const ir::Stmt& stmt : body) {
    visit(stmt, limit);
    forEachStmtWithLimit(stmt.body, stmt.op == Op::Loop ? many : limit, visit);
    forEachStmtWithLimit(stmt.otherwise, limit, visit);
  }
}

} // namespace

void LoneObjects::startPass() {
  parts.clear();
  regions.clear();
}

ir::Region LoneObjects::partOf(ir::Region shared, const Site& site) {
  auto [entry, isNew] = regions.try_emplace({&site, shared}, module.regions);
  if (isNew)
    parts[module.regions++] = {&site, shared};
  return entry->second;
}

LoneObjects::Uses LoneObjects::findUses() const {
  Uses uses;
  ir::CallGraph graph(module);
  std::vector<double> calls = ir::estimateCalls(module);
  std::vector<unsigned> mostCalls(module.functions.size());
  for (ir::FunctionId id : llvm::reverse(graph.calleesFirst())) {
    const ir::Body& body = module.functions[id].body;
    unsigned limit = graph.isRecursive(id) || (id && graph.isRoot(id)) ? many : id ? std::min(mostCalls[id], many) : 1;
    forEachStmtWithLimit(body, limit, [&](const ir::Stmt& stmt, unsigned times) {
      if (stmt.op == Op::Call)
        mostCalls[stmt.immediate] += times;
      else if (auto part = parts.find(stmt.immediate);
               stmt.op == Op::Store && part != parts.end() && part->second.shared == madeRegion)
        uses[part->second.site].made += times;
    });
    ir::forEachStmtWithRuns(body, calls[id], [&](const ir::Stmt& stmt, double runs) {
      auto note = [&](const auto& access) {
        if (auto part = parts.find(access.immediate);
            (access.op == Op::Load || access.op == Op::Store) && part != parts.end())
          uses[part->second.site].accesses += runs > 1 ? runs : 0;
      };
      note(stmt);
      ir::forEachOperandNode(stmt, note);
    });
  }
  return uses;
}

bool LoneObjects::settle() {
  if (parts.empty())
    return true;
  Uses uses = findUses();
  std::vector<const Site*> busiest;
  for (auto [site, use] : uses)
    if (isArray(site) && use.made > 1)
      return false;
    else if (!isArray(site) && use.made == 1 && (use.accesses > 0 || module.hasTracks))
      busiest.push_back(site);
  llvm::stable_sort(busiest, [&](const Site* a, const Site* b) { return uses[a].accesses > uses[b].accesses; });
  std::erase_if(parts,
                [](const auto& entry) { return isArray(entry.second.site) && entry.second.shared != madeRegion; });
  unsigned firstGlobal = module.globals;
  for (const Site* site : busiest) {
    if (module.globals - firstGlobal >= mostWords)
      break;
    for (Part& part : llvm::make_second_range(parts))
      if (part.site == site && part.shared != madeRegion)
        part.global = module.globals++;
  }
  // An address is a local and an offset, so nothing is lost with it.
  for (ir::Function& function : module.functions)
    ir::rewriteStmts(function.body, [&](ir::Stmt& stmt, ir::Body& out) {
      ir::forEachOperandNode(stmt, [&](ir::Expr& node) {
        auto part = parts.find(node.immediate);
        if (node.op != Op::Load || part == parts.end())
          return;
        node.immediate = part->second.shared;
        if (part->second.global)
          node = ir::Expr(Op::Global, *part->second.global, node.range);
      });
      if (auto part = parts.find(stmt.immediate); stmt.op == Op::Store && part != parts.end()) {
        if (part->second.shared == madeRegion)
          return;
        stmt.immediate = part->second.global.value_or(part->second.shared);
        if (part->second.global) {
          stmt.op = Op::SetGlobal;
          stmt.operands.erase(stmt.operands.begin());
        }
      }
      out.push_back(std::move(stmt));
    });
  return true;
}

} // namespace nzc::frontend
