// Chooses the word operations for a tree of the IR, and the lanes for what is in between.
#pragma once

#include "backends/bf/words/words.h"
#include "ir/lowering/expand.h"

namespace nzc::bf {

ir::Capabilities capabilitiesOf(const TapeLayout& layout, ir::Goal goal);

/// Which lane or header cell holds what. Temporaries take the lanes nearest to the scratch cells.
struct Places {
  unsigned temporaries = 0, slots = 0, globals = 0;
  unsigned firstFlag = 0; ///< In the header.
  int64_t heapEnd = 0;
};

class Expressions {
public:
  Expressions(Words& bf, const Places& places) : bf(bf), places(places) {}

  Lane slot(ir::Local local) const { return bf.word(places.temporaries + local); }
  Lane global(unsigned index) const { return slot(places.slots + index); }
  std::optional<Cell> flagSlot(ir::Local local) const;

  /// `wanted` is where the value will go: an empty lane, or one whose last use is in `expr`.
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
  void discard(Word word);

  unsigned mostTemporaries = 0;

private:
  struct Addend {
    const ir::Expr* expr;
    int64_t coefficient;
  };

  std::optional<int64_t> smallMultiplier(const ir::Expr& expr) const;
  void gatherAddends(const ir::Expr& expr, int64_t coefficient, const ir::Expr& root,
                     std::vector<Addend>& addends) const;
  Word evaluateSum(const ir::Expr& expr, std::optional<Lane> wanted);
  Word evaluateProduct(const ir::Expr& expr, std::optional<Lane> wanted);
  Word evaluateBits(const ir::Expr& expr, std::optional<Lane> wanted);
  Word evaluateRoot(const ir::Expr& index);
  Word constant(int64_t value, std::optional<Lane> wanted);
  /// Leaves the value in `result()` and gives its bound, if it is one that is computed in a cell.
  std::optional<int> evaluateInCell(const ir::Expr& expr);
  bool testComparison(const ir::Expr& expr);
  Lane targetFor(llvm::ArrayRef<Word> operands, std::optional<Lane> wanted);

  Words& bf;
  const Places& places;
  std::vector<bool> busy;
};

} // namespace nzc::bf
