// Runs statements while compiling, as far as all that they read is known and they touch no device.
#pragma once

#include "ir/pools/shape.h"

#include <set>

namespace nzc::ir {

/// A field of the object in a slot of a pool, or an item of it.
struct PoolCell {
  Region region;
  int64_t slot, index;

  auto operator<=>(const PoolCell&) const = default;
};

/// The objects that were made while compiling.
struct StaticObjects {
  PoolShapes shapes;
  std::map<PoolCell, int64_t> cells;
};

class Evaluator {
public:
  using Word = std::optional<int64_t>;
  /// It is `Impossible` if a value left its range, which shows that no real run gets here with these variables.
  enum class Outcome : uint8_t { Done, Trapped, Impossible, Stuck };

  Evaluator(const Module& module, const Function& function)
      : locals(function.locals), globals(module.globals), unreadable(module.regions), unwritable(module.regions),
        module(&module) {}

  /// Unless it is done, the state is of no more use. To leave the statement by a `Break` or `Return` is to be stuck.
  Outcome run(const Stmt& stmt);
  /// Why the last statement or expression gave no result.
  Outcome failure() const;
  /// Empty if it fails.
  Word evaluate(const Expr& expr);
  /// The address of an item stands for nothing outside the evaluator.
  static bool isItemAddress(int64_t word) { return word >= firstItemAddress; }

  std::vector<Word> locals, globals;
  StaticObjects objects;
  llvm::BitVector unreadable, unwritable; ///< Regions.
  std::set<unsigned> closedPools;         ///< It cannot tell which slot a new object of these would get.
  size_t stepsLeft = 200'000;
  std::string error; ///< If it trapped.

private:
  enum class Flow : uint8_t { Next, Break, Return, Stop };
  static constexpr int64_t firstItemAddress = int64_t(1) << 62, itemsInSlot = 1 << 16;

  Flow walk(const Body& body);
  Flow walk(const Stmt& stmt);
  Flow perform(const Stmt& stmt, llvm::ArrayRef<int64_t> operands);
  Flow call(const Stmt& stmt, llvm::ArrayRef<int64_t> arguments);
  Flow useMarker(const Stmt& marker, llvm::ArrayRef<int64_t> operands);
  Word compute(const Expr& node, int64_t left, int64_t right);
  Word load(Region region, int64_t address);
  static PoolCell cellAt(Region region, int64_t address);

  const Module* module;
  Label target = 0;
  llvm::SmallVector<int64_t> returned;
  unsigned depth = 0;
  bool isImpossible = false;
};

} // namespace nzc::ir
