// Which piece runs next, and to which one a function returns.
//
// Pieces are numbered in a few small digits, each of which is one ladder of tests. The counter and the return addresses
// lie in the header, where they are 0 unless they are waiting to be used:
//
//   notes | order | ladder | leaf | counter | return address at height 0 | flags | return addresses at heights 1, 2,
//   ...
//
// A function's *height* is how far it is above the leaves of the call graph. Those of one height share their cells.
//
// A *leaf* is a function of one piece. The busiest have no place among the others, and need no return address: the
// caller names the piece that follows the call, and the leaf runs before it in the same round.
//
// Each routine starts and ends at rest.
#pragma once

#include "backends/bf/control/plan.h"
#include "backends/bf/tape/planes.h"
#include "ir/call_graph.h"

namespace nzc::bf {

class ProgramCounter {
public:
  ProgramCounter(const Plan& plan, const ir::CallGraph& graph);

  unsigned firstFlag() const { return firstReturnCell() + digits; }
  unsigned headerCells() const;

  /// The two cells that a ladder of tests counts down in, if they are in the header. They are 0 within its cases.
  std::optional<std::pair<Cell, Cell>> ownLadder(const Planes& bf) const;
  Cell verdict(const Planes& bf) const { return bf.header(ladderCell - 1); }

  /// Runs the piece that the counter names, and again until the program stops. Within a piece, the counter is 0.
  void dispatch(Planes& bf, llvm::function_ref<void(size_t piece)> writePiece, Code afterPiece) const;
  /// The counter is 0 before.
  void set(Planes& bf, size_t piece) const;
  bool isLeaf(ir::FunctionId function) const { return llvm::is_contained(leaves, function); }
  void callLeaf(Planes& bf, ir::FunctionId leaf, size_t nextPiece) const;
  /// The callee's return address is 0 before.
  void setReturnAddress(Planes& bf, ir::FunctionId callee, size_t piece) const;
  /// Moves the function's return address to the counter, which is 0 before.
  void returnFrom(Planes& bf, ir::FunctionId function) const;

private:
  // Places in the order above.
  unsigned leafCell() const { return ladderCell + (hasOwnLadder ? 2 : 0); }
  unsigned firstCounterCell() const { return leafCell() + !leaves.empty(); }
  unsigned firstReturnCell() const { return firstCounterCell() + digits; }
  unsigned returnAddressOf(ir::FunctionId function) const;

  void switchOn(Planes& bf, unsigned cell, size_t cases, llvm::function_ref<void(unsigned)> body) const;
  void numberPieces();
  size_t weight(unsigned digit) const { return digit ? radix * weight(digit - 1) : 1; }
  void writeNumber(Planes& bf, unsigned firstCell, size_t piece) const;
  void choose(Planes& bf, unsigned digitsLeft, size_t first, llvm::function_ref<void(size_t)> writePiece) const;

  const ir::Pieces& pieces;
  std::vector<ir::FunctionId> leaves; ///< The busiest first.
  std::vector<size_t> numbered;       ///< The pieces that the counter can name, by their numbers.
  std::vector<size_t> numbers;        ///< Of each piece.
  unsigned flags, ladderCell;
  /// The ladders then count down beside the counter, which saves trips. The machine of bits cannot have
  /// that, as an origin that an overflow has stranded would not find zeros there.
  bool hasOwnLadder;
  std::vector<unsigned> heights;
  unsigned digits = 0, radix = 1; ///< A program of one piece needs no digits.
};

} // namespace nzc::bf
