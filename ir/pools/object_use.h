// A slot can be given to a new object once nothing holds its number. This finds what may.
#pragma once

#include "ir/pools/shape.h"
#include "ir/ranges/value_flow.h"

namespace nzc::ir {

/// What may hold an object of one pool while another is made.
struct Holders {
  /// Locals that are needed after the statement, which is a `make` marker or a call that leads to one.
  std::map<const Stmt*, std::vector<Local>> locals;
  std::vector<unsigned> globals;
  std::vector<Region> regions;
};

/// Follows only the objects that a `make` marker makes. Those that already have a slot are taken to last for ever.
class ObjectUse {
public:
  struct Maker {
    const Stmt* stmt;
    unsigned pool;
    llvm::BitVector reached; ///< The nodes that may get its objects.
    llvm::BitVector needed;  ///< Those whose values may be read after it has run.
  };

  /// The module must not recur, nor change while this is in use.
  ObjectUse(const Module& module, const PoolShapes& shapes);

  /// In the order of the functions and their statements.
  llvm::ArrayRef<Maker> makers() const { return all; }
  /// Whether anything that `maker` made may still be needed when `other` runs.
  static bool outlasts(const Maker& maker, const Maker& other) { return maker.reached.anyCommon(other.needed); }
  bool outlasts(unsigned pool, const Maker& other) const { return reached.at(pool).anyCommon(other.needed); }
  /// Whether an object of `owner` may hold one of `pool`, itself or through others.
  bool holds(unsigned owner, unsigned pool) const;
  /// Whether an object of the pool may be tested with `is`.
  bool isCompared(unsigned pool) const;
  Holders holdersOf(unsigned pool) const;

private:
  /// A marker or a call.
  struct Pause {
    FunctionId function;
    const Stmt* stmt;
    llvm::BitVector needed; ///< The globals, and the locals of this function and its callers.
  };

  void findPauses();
  void addRegionsInUse(llvm::BitVector& needed, const PoolShapes& shapes) const;

  const Module& module;
  ValueFlow flow;
  std::vector<Pause> pauses;
  std::vector<Maker> all;
  std::map<unsigned, llvm::BitVector> reached; ///< By any maker of the pool.
};

} // namespace nzc::ir
