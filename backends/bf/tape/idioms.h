// Arithmetic on single cells, in the forms that an optimising interpreter turns into single instructions. On any other
// they are right too, and take as many rounds as the cells' values.
//
// Such an interpreter must see that a borrowed cell is 0, so each routine clears those that it borrows. The origin
// stays.
#pragma once

#include "backends/bf/tape/tape.h"

namespace nzc::bf {

class Idioms : public Tape {
public:
  /// `divideCell` needs this many cells in a row: the dividend, the divisor, and four that it borrows.
  static constexpr int divisionCells = 6;

  void set(Cell cell, int value);
  /// The same in fewer bytes.
  void setLarge(Cell cell, int value, Cell spare);
  /// Adds the cell's multiples to the targets, and keeps it.
  void addTo(llvm::ArrayRef<Share> targets, Cell cell, Cell spare);
  void addTo(Cell target, Cell cell, Cell spare) { addTo(Share(target), cell, spare); }
  /// Runs `body` once if the cell is not 0, and keeps the cell. The body must not move the origin.
  void unlessZero(Cell cell, Cell spare, Code body);
  /// flag += cell == 0, keeping the cell.
  void noteZero(Cell flag, Cell cell, Cell spare);
  /// below += a < b, a -= b, b = 0.
  void subtractNoting(Cell a, Cell b, Cell below, Cell spare);
  /// product = a * b, a = 0, keeping `b`.
  void multiplyCells(Cell product, Cell a, Cell b, Cell spare);
  /// Divides the cell by the next, adds the answers to their targets, and leaves both 0 unless they are targets.
  /// `lastTerm` is drained into the dividend just before, so that a result of the last division is soon used.
  void divideCell(Cell dividend, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                  std::optional<Share> lastTerm = {});
  /// The same by a constant, which it puts in the next cell.
  void divideCellBy(Cell dividend, int divisor, llvm::ArrayRef<Share> quotient, llvm::ArrayRef<Share> remainder,
                    std::optional<Share> lastTerm = {});
};

} // namespace nzc::bf
