// Expressions as operations on nibbles. Only the digits that something asks for are computed.
#pragma once

#include "backends/click4/games/lowering/storage.h"

#include <set>

namespace nzc::click4::nibbles {

class Expressions {
public:
  /// The texts of the game's module gain the names of errors.
  Expressions(Builder& code, Game& game, Storage& storage) : code(code), game(game), storage(storage) {}

  /// The lowest digits of the value.
  Number evaluate(const ir::Expr& expr, size_t count);
  void branch(const ir::Expr& condition, Ways ways);
  /// Each result has all of its digits, and is given with its range.
  std::array<std::pair<Number, ir::Range>, 2> divide(const ir::Expr& number, const ir::Expr& divisor);

  size_t widthOf(ir::Range range) const { return digitsFor(meet(range, game.module.word())); }

private:
  Number compute(const ir::Expr& expr, size_t count);
  Number computeSum(const ir::Expr& expr, size_t count);
  Number computeProduct(const ir::Expr& expr, size_t count);
  Number computeShift(const ir::Expr& expr, size_t count);
  Number computeIndex(const ir::Expr& expr);
  Number computeFlag(const ir::Expr& expr);
  void branchIfOverlapping(const ir::Expr& a, const ir::Expr& b, size_t count, Ways ways);
  void branchIfWithin(const ir::Expr& value, int64_t limit, Ways ways);
  void require(llvm::StringRef error, llvm::function_ref<void(Ways)> test);
  bool hasTablesToDivideBy(ir::Range divisors);

  Builder& code;
  Game& game;
  Storage& storage;
  std::set<int64_t> divisorsWithTables;
};

} // namespace nzc::click4::nibbles
