// Chooses the word operations for a tree of the IR, and the lanes for what is in between.
//
// Everything here starts and ends at rest, but for what it is said to leave in `result()`. A temporary's lane is empty
// unless it is *busy*, from `temporary` until `used`. A local's lane is owned, and so emptied, in its last use.
#pragma once

#include "backends/bf/bits/words.h"
#include "backends/bf/control/machine.h"
#include "ir/lowering/expand.h"

namespace nzc::bf::bits {

/// Which operations are written where they stand, which are written once and called, and which the IR must replace.
ir::Capabilities capabilitiesFor(ir::Goal goal);

/// Which lane or header cell holds what. Temporaries take the lanes nearest to the scratch cells.
struct Places {
  unsigned temporaries = 0, slots = 0, globals = 0;
  unsigned firstFlag = 0; ///< In the header.
  int64_t heapEnd = 0;
};

class Expressions {
public:
  Expressions(Words& bf, const Places& places) : bf(bf), places(places) {}

  Lane slot(ir::Local local) const;
  Lane global(unsigned index) const;
  /// The header cell of a local that is only ever 0 or 1.
  std::optional<Cell> flagSlot(ir::Local local) const;

  /// Gives the word that holds the value. `wanted` is where that will go: an empty lane, or one whose last use is in
  /// `expr`. It is only a hint, which `evaluateInto` makes good.
  Word evaluate(const ir::Expr& expr, std::optional<Lane> wanted = {});
  void evaluateInto(const ir::Expr& expr, Lane target);
  /// Sets `result()` to whether the value is not 0.
  void test(const ir::Expr& expr);
  /// Returns whether `result()` holds the opposite.
  bool testOrOpposite(const ir::Expr& expr);

  /// The same value in a lane that may be changed.
  Word own(Word word, std::optional<Lane> wanted = {});
  Lane temporary();
  /// Notes that an operation has emptied the word's lane, if it owned it.
  void used(Word word);
  /// Empties the lane first.
  void discard(Word word);

  bool hasBusyTemporary() const { return llvm::is_contained(busy, true); }
  unsigned mostTemporaries() const { return busy.size(); }

private:
  struct Addend {
    const ir::Expr* expr;
    int64_t coefficient;
  };

  static bool isSigned(const ir::Expr& expr) { return !expr.range.isNatural() || expr.safety == ir::Safety::Wrapping; }
  static bool hasMultiplier(llvm::ArrayRef<Addend> addends);

  // expressions.cpp
  Lane temporaryLane(unsigned index) const;
  Lane targetFor(llvm::ArrayRef<Word> operands, std::optional<Lane> wanted);
  Word evaluateByConstant(const ir::Expr& expr, std::optional<Lane> wanted);
  Word evaluateProduct(const ir::Expr& expr, std::optional<Lane> wanted);
  Word evaluateBits(const ir::Expr& expr, std::optional<Lane> wanted);
  Word evaluateRoot(const ir::Expr& index);
  Word constant(int64_t value, std::optional<Lane> wanted);
  /// Leaves the value in `result()` and gives its bound, if it is one that is computed in a cell.
  std::optional<int> evaluateInCell(const ir::Expr& expr);
  // sums.cpp
  static std::optional<int64_t> smallMultiplier(const ir::Expr& expr);
  void gatherAddends(const ir::Expr& expr, int64_t coefficient, const ir::Expr& root,
                     std::vector<Addend>& addends) const;
  Word evaluateSum(const ir::Expr& expr, std::optional<Lane> wanted);
  // conditions.cpp
  bool testComparison(const ir::Expr& expr);

  Words& bf;
  const Places& places;
  std::vector<bool> busy; ///< For each temporary that has been needed so far.
};

} // namespace nzc::bf::bits
