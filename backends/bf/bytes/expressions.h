// Chooses the word operations for a tree of the IR, and the lanes for what is in between.
//
// The low bytes of a sum depend only on the low bytes of its terms, so a tree is computed in no more planes than its
// user asks for. Everything here starts and ends at rest, but for what it is said to leave in `result()`.
#pragma once

#include "backends/bf/bytes/places.h"
#include "backends/bf/bytes/workshop.h"

namespace nzc::bf::bytes {

class Expressions {
public:
  Expressions(Words& bf, const Places& places, int64_t heapEnd) : bf(bf), places(places), heapEnd(heapEnd) {}

  /// Must come before the operands of a statement are evaluated. Frees the temporaries of the last one.
  void startStatement(llvm::ArrayRef<ir::Expr> operands);

  /// Gives a word whose lowest `planes` are those of the value. A temporary stays busy until it is released.
  Word evaluate(const ir::Expr& expr, int planes);
  /// The expression may read the target's old value.
  void evaluateInto(const ir::Expr& expr, Lane target, int planes);
  Factor evaluateFactor(const ir::Expr& expr);
  /// Sets `result()` to whether the value is not 0.
  void test(const ir::Expr& expr);
  /// Returns whether `result()` holds the opposite.
  bool testOrOpposite(const ir::Expr& expr);

  std::optional<Home> homeOf(const ir::Expr& expr) const;
  std::optional<int64_t> constantOf(const ir::Expr& expr) const;
  int planesFor(ir::Range range) const;
  Lane temporary();
  void needTemporaries(size_t count) { busy.resize(std::max(busy.size(), count)); }
  unsigned mostTemporaries() const { return busy.size(); }

private:
  using OnWords = llvm::function_ref<void(Word, Word)>;

  // expressions.cpp
  void release(Word word);
  int planesNeeded(const ir::Expr& expr) const;
  bool reads(const ir::Expr& expr, Lane lane) const;
  void withOperands(const ir::Expr& expr, int planes, std::optional<Lane> spare, OnWords operate);
  void evaluateSum(const ir::Expr& expr, Lane target, int planes);
  void evaluateRoot(const ir::Expr& index, Lane target);
  void evaluateShift(const ir::Expr& expr, Lane target, int planes);
  bool evaluateMask(const ir::Expr& expr, Lane target, int planes);
  bool evaluateInCell(const ir::Expr& expr);
  // conditions.cpp
  int fewestPlanesFor(ir::Range range) const;
  std::optional<int> bytesShiftedOut(const ir::Expr& expr) const;
  bool testComparison(const ir::Expr& expr);

  Words& bf;
  const Places& places;
  int64_t heapEnd;
  std::vector<bool> busy;                 ///< For each temporary that has been needed so far.
  llvm::SmallVector<ir::Local> readTwice; ///< In this statement. Their last use may not be the last read.
};

} // namespace nzc::bf::bytes
