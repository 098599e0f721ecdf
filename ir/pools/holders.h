// A slot can be given to a new object once nothing holds its number. This finds what may.
#pragma once

#include "ir/module.h"

#include <set>

namespace nzc::ir {

/// What may hold an object of one pool while another is made.
struct Holders {
  /// Locals that are needed after the statement, which is a `make` marker or a call that leads to one.
  std::map<const Stmt*, std::vector<Local>> locals;
  std::set<unsigned> globals;
  std::set<Region> regions;

  bool isEmpty() const { return locals.empty() && globals.empty() && regions.empty(); }
};

/// For each pool that a `make` marker names. Only objects that such a marker made are followed.
std::map<unsigned, Holders> findHolders(Module& module);
/// Those whose objects may be tested with `is`.
std::set<unsigned> findComparedPools(const Module& module);

/// Visits the statement, those inside it, and those of the functions that any of them may call.
void forEachStmtReached(const Module& module, const Stmt& start, llvm::function_ref<void(const Stmt&)> visit);

} // namespace nzc::ir
