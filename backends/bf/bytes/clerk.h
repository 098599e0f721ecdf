// Writes orders into the header, and the routine that obeys them.
//
// An order has a cell for each of its parts, which counts down in a ladder of tests. So the commonest operands and
// targets get the lowest numbers. The value is the first temporary, and the second keeps the first of two operands.
#pragma once

#include "backends/bf/bytes/expressions.h"
#include "backends/bf/bytes/orders.h"

namespace nzc::bf::bytes {

class Clerk {
public:
  /// The cells of the header that an order takes, after the notes. The verdict is the last.
  enum Field : uint8_t { Number, Second = numberBytes, Target, Deed, First, Verdict, Fields };

  Clerk(Words& bf, const Places& places, Expressions& values, llvm::ArrayRef<Order> orders);

  /// The piece must end before anything else touches a word.
  void give(size_t index);
  /// Starts at rest, and ends at rest or stopped.
  void obey();

private:
  /// Where an operand is: the index of a lane, or one of these.
  using Source = int;
  static constexpr Source lastValue = -1, number = -2;

  Cell cell(int field) const { return bf.header(Planes::notes + field); }
  Source sourceOf(const Operand& operand);
  void choose(Field field, size_t cases, llvm::function_ref<void(unsigned)> body);
  void fetch(Source source);
  void act(Action action);

  Words& bf;
  const Places& places;
  Expressions& values;
  llvm::ArrayRef<Order> orders;
  /// Only what some order names gets code. The commonest come first.
  std::vector<Source> sources, targets;
  std::vector<Action> actions;
};

} // namespace nzc::bf::bytes
