// Runs commands on formulas. A loop has a closed form if it runs at most once, counts its cell down, or divides.
#pragma once

#include "runtime/bf/algebra.h"
#include "runtime/bf/program.h"

#include <boost/container/flat_map.hpp>

namespace nzc::runtime::bf {

/// The cells that are known to differ from `Algebra::cell`, by offset.
using Cells = boost::container::flat_map<int32_t, Formula>;

class ClosedForms {
public:
  ClosedForms(const Program& program, Algebra& algebra) : program(program), algebra(algebra) {}

  Formula get(const Cells& cells, int32_t offset);
  /// Applies the whole loop at `head`, or leaves `cells` as they were and returns false.
  bool apply(const Loop& loop, int32_t head, Cells& cells);
  /// Adds the cells that a loop that does not drift may change.
  void addWritten(const Loop& loop, int32_t head, std::set<int32_t>& written) const;

private:
  bool applyWithFuel(const Loop& loop, int32_t head, Cells& cells);
  bool runBody(const Loop& loop, int32_t head, Cells& cells);
  void applyMultiplication(const Loop& loop, int32_t head, Cells& cells);
  bool applyDivision(const Loop& loop, int32_t head, Cells& cells);
  bool applyOnce(int32_t head, Cells& cells, Cells& after);
  bool applyCounted(const Loop& loop, int32_t head, Cells& cells);

  const Program& program;
  Algebra& algebra;
  int fuel = 0;
};

} // namespace nzc::runtime::bf
