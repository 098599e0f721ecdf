// The queue of orders, and the code that obeys them.
//
// The queue is a string of cells that goes on from the header. An order is its verb, the two digits of its argument and
// its action, each one higher. The value and the saved word are the first two temporaries.
#pragma once

#include "backends/bf/bytes/expressions.h"
#include "backends/bf/bytes/orders.h"

#include <set>

namespace nzc::bf::bytes {

class Queue {
public:
  static constexpr int cellsPerOrder = 4;
  /// With an empty cell at each end.
  static constexpr unsigned cells = cellsPerOrder * queueLength + 2;

  Queue(Words& bf, const Places& places, Expressions& values) : bf(bf), places(places), values(values) {}

  /// Adds the orders of a statement to those of the piece.
  void add(const ir::Stmt& stmt);
  /// Says that the code from here on finds the queue empty.
  void restart() { length = 0; }
  /// Starts at rest, and ends at rest or stopped. It must be written after all the orders.
  void obey();

private:
  Cell cell(int index) const { return places.afterHeader(index + 1); }
  void takeOrder();
  void switchOnArgument(unsigned cases, llvm::function_ref<void(unsigned)> body);
  void moveArgument(Cell target);
  void shiftValue(bool isLeft);
  void doVerb(Verb verb);
  void doAction(Action action);

  Words& bf;
  const Places& places;
  Expressions& values;
  int length = 0;
  /// Only what some order does gets code.
  std::set<std::pair<Verb, unsigned>> verbs;
  std::set<Action> actions;
};

} // namespace nzc::bf::bytes
