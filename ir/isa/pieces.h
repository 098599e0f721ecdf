// The native half of an instruction set. Each instruction is a piece of the program: as much code as can run without a
// call, whole loops included. It ends by naming the instruction that runs next.
#pragma once

#include "ir/run_counts.h"

namespace nzc::ir {

struct Piece {
  FunctionId function;
  /// Every path ends in `Trap`, `Exit`, `Return`, a `Jump` or a `Yield` to the piece that its immediate names, or a
  /// `Call` whose only result is the piece to return to.
  Body body = {};
  double runs = 0; ///< A guess at how often it runs.
};

struct Pieces {
  std::deque<Piece> all;         ///< The program starts with the first.
  std::vector<unsigned> entries; ///< Of each function.
};

/// A `Yield` ends its piece, where a `Jump` might be replaced by the code that it leads to.
/// The module must have been given `Passing::Slots`. `isNumbered` is from `numberRecursiveCalls`: those functions
/// return by `Jump`.
Pieces cutIntoPieces(const Module& module, const std::vector<bool>& isNumbered, Rounds rounds = {});

std::string print(const Module& module, const Pieces& pieces);

} // namespace nzc::ir
