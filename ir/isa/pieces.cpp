#include "ir/isa/pieces.h"

#include "ir/builder.h"
#include "ir/call_graph.h"
#include "ir/text.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/FormatVariadic.h>

namespace nzc::ir {
namespace {

Stmt jump(unsigned piece) { return {.op = Op::Jump, .immediate = piece}; }

bool endsPiece(const Stmt& stmt) { return stmt.op == Op::Call || stmt.op == Op::Yield; }

bool holdsEnd(const Body& body) { return contains(body, Op::Call) || contains(body, Op::Yield); }

bool ends(const Body& body) {
  if (body.empty() || body.back().op != Op::If)
    return !fallsThrough(body) || (!body.empty() && (body.back().op == Op::Jump || endsPiece(body.back())));
  return ends(body.back().body) && ends(body.back().otherwise);
}

/// Puts what follows `if c: jump` in its other branch. A piece that ends in its last statement has nothing to skip.
void nestAfterJumps(Body& body, unsigned depth = 0) {
  constexpr unsigned deepest = 32;
  auto jumps = [](const Body& branch) { return ends(branch) && branch.back().op != Op::Trap; };
  auto fork = llvm::find_if(
      body, [&](const Stmt& stmt) { return stmt.op == Op::If && (jumps(stmt.body) || jumps(stmt.otherwise)); });
  if (fork == body.end() || depth == deepest)
    return;
  Body& goingOn = jumps(fork->body) ? fork->otherwise : fork->body;
  if (!ends(goingOn))
    std::move(fork + 1, body.end(), std::back_inserter(goingOn));
  body.erase(fork + 1, body.end());
  nestAfterJumps(body.back().body, depth + 1);
  nestAfterJumps(body.back().otherwise, depth + 1);
}

class Cutter {
public:
  Cutter(const Module& module, const std::vector<bool>& isNumbered, Rounds rounds)
      : isNumbered(isNumbered), returnSites(module.functions.size()) {
    CallGraph graph(module);
    std::vector<double> calls = estimateCalls(module, rounds);
    pieces.entries.resize(module.functions.size());
    for (FunctionId id : llvm::reverse(graph.calleesFirst())) {
      function = id;
      targets.clear();
      Body body = module.functions[id].body;
      runs.clear();
      forEachStmtWithRuns(
          body, calls[id], [&](const Stmt& stmt, double count) { runs[&stmt] = count; }, rounds);
      pieces.entries[id] = newPiece(calls[id]);
      cut(body, pieces.all[pieces.entries[id]].body, 0);
    }
    for (Piece& piece : pieces.all)
      if (isNumbered[piece.function])
        returnByNumber(piece);
    spliceLonePieces();
    if (pieces.all.size() > 1)
      for (Piece& piece : pieces.all)
        nestAfterJumps(piece.body);
  }

  Pieces pieces;

private:
  unsigned newPiece(double count) {
    pieces.all.push_back({.function = function, .runs = count});
    return pieces.all.size() - 1;
  }

  /// Appends `statements` to `out` up to the first that holds a call; the rest go to new pieces. Then comes `next`.
  void cut(llvm::MutableArrayRef<Stmt> statements, Body& first, unsigned next) {
    constexpr double rareShare = 1e-3;
    Body* out = &first;
    for (Stmt& stmt : statements) {
      bool isLast = &stmt == &statements.back();
      // The rare way on from a branch gets a piece of its own, so that the usual one need not skip it.
      bool precedesRareWay = stmt.op == Op::If && !isLast && runs[&stmt + 1] < rareShare * runs[&stmt];
      if (!endsPiece(stmt) && !holdsEnd(stmt.body) && !holdsEnd(stmt.otherwise) && !precedesRareWay) {
        llvm::MutableArrayRef<Stmt> kept = out->emplace_back(std::move(stmt));
        forEachStmt(kept, [&](Stmt& inner) {
          if (inner.op == Op::Break && targets.contains(inner.immediate))
            inner = jump(targets[inner.immediate]);
        });
        continue;
      }
      unsigned after = isLast ? next : newPiece(runs[&stmt + precedesRareWay]);
      cutAround(stmt, *out, after);
      if (isLast)
        return;
      out = &pieces.all[after].body;
    }
    if (!ends(*out))
      out->push_back(jump(next));
  }

  void cutAround(Stmt& stmt, Body& out, unsigned after) {
    if (stmt.op == Op::Call) {
      if (isNumbered[stmt.immediate])
        returnSites[stmt.immediate].emplace_back(stmt.operands.back().range.low, after);
      out.push_back({Op::Call, stmt.immediate, {}, {after}, stmt.place});
    } else if (stmt.op == Op::Yield) {
      out.push_back({.op = Op::Yield, .immediate = after, .place = stmt.place});
    } else if (stmt.op == Op::If) {
      Stmt& branch = out.emplace_back(Stmt{Op::If, 0, std::move(stmt.operands), {}, stmt.place});
      cut(stmt.body, branch.body, after);
      cut(stmt.otherwise, branch.otherwise, after);
    } else {
      targets[stmt.immediate] = after;
      if (stmt.op == Op::Block)
        return cut(stmt.body, out, after);
      unsigned head = newPiece(runs[&stmt.body.front()]);
      out.push_back(jump(head));
      cut(stmt.body, pieces.all[head].body, head);
    }
  }

  void returnByNumber(Piece& piece) {
    rewriteStmts(piece.body, [&](Stmt& stmt, Body& out) {
      if (stmt.op != Op::Return)
        return out.push_back(std::move(stmt));
      Expr number(Op::Local, stmt.operands.back().immediate, {0, Range().high});
      Body* rest = &out;
      for (const auto& site : returnSites[piece.function]) {
        if (&site == &returnSites[piece.function].back())
          return rest->push_back(jump(site.second));
        rest = &rest->emplace_back(
                        Stmt{.op = Op::If, .operands = {equal(number, site.first)}, .body = {jump(site.second)}})
                    .otherwise;
      }
    });
  }

  template <class Visit> void forEachReference(Body& body, Visit visit) {
    forEachStmt(body, [&](Stmt& stmt) {
      if (stmt.op == Op::Jump || stmt.op == Op::Yield)
        stmt.immediate = visit(stmt.immediate, stmt.op == Op::Jump);
      if (stmt.op == Op::Call)
        stmt.results[0] = visit(stmt.results[0], false);
    });
  }

  /// A piece that only one jump reaches goes in that jump's place, and one that only jumps on is passed by.
  void spliceLonePieces() {
    constexpr unsigned deepestSplice = 12;
    std::vector<unsigned> references(pieces.all.size());
    for (unsigned entry : pieces.entries)
      references[entry] = 2;
    for (Piece& piece : pieces.all)
      forEachReference(piece.body, [&](unsigned target, bool) {
        for (unsigned hops = 0; hops < deepestSplice && pieces.all[target].body[0].op == Op::Jump; ++hops)
          target = pieces.all[target].body[0].immediate;
        return target;
      });
    for (Piece& piece : pieces.all)
      forEachReference(piece.body,
                       [&](unsigned target, bool isJump) { return references[target] += isJump ? 1 : 2, target; });

    std::deque<Piece> kept;
    std::map<unsigned, unsigned> newIds;
    auto keep = [&](unsigned old, bool) {
      auto [entry, isNew] = newIds.try_emplace(old, kept.size());
      if (isNew)
        kept.push_back(std::move(pieces.all[old]));
      return entry->second;
    };
    for (unsigned& entry : pieces.entries)
      entry = keep(entry, false);
    for (size_t id = 0; id < kept.size(); ++id) {
      for (unsigned depth = 0, spliced = 1; std::exchange(spliced, 0) && depth < deepestSplice; ++depth)
        rewriteStmts(kept[id].body, [&](Stmt& stmt, Body& out) {
          if (stmt.op != Op::Jump || references[stmt.immediate] > 1 || newIds.contains(stmt.immediate) ||
              pieces.all[stmt.immediate].function != kept[id].function)
            return out.push_back(std::move(stmt));
          append(out, std::move(pieces.all[stmt.immediate].body));
          spliced = 1;
        });
      forEachReference(kept[id].body, keep);
    }
    pieces.all = std::move(kept);
  }

  const std::vector<bool>& isNumbered;
  std::vector<std::vector<std::pair<int64_t, unsigned>>> returnSites;
  std::map<Label, unsigned> targets;
  llvm::DenseMap<const Stmt*, double> runs; ///< Of the function's statements.
  FunctionId function = 0;
};

} // namespace

Pieces cutIntoPieces(const Module& module, const std::vector<bool>& isNumbered, Rounds rounds) {
  assert(isNumbered.size() == module.functions.size());
  return Cutter(module, isNumbered, rounds).pieces;
}

std::string print(const Module& module, const Pieces& pieces) {
  std::string text;
  for (const auto& piece : llvm::enumerate(pieces.all)) {
    text += llvm::formatv("instruction {0} ; native, from {1}\n", piece.index(),
                          module.functions[piece.value().function].name);
    Body shown = piece.value().body;
    rewriteStmts(shown, [](Stmt& stmt, Body& out) {
      stmt.op = stmt.op == Op::Yield ? Op::Jump : stmt.op;
      auto next = stmt.op == Op::Call ? std::exchange(stmt.results, {}) : decltype(stmt.results)();
      out.push_back(std::move(stmt));
      for (unsigned piece : next)
        out.push_back(jump(piece));
    });
    text += print(module, shown);
  }
  return text;
}

} // namespace nzc::ir
