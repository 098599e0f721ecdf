// Leaving a block, or the whole program, early.
//
// Brainfuck cannot jump, so leaving means clearing `running`: the tape then skips all code up to the block that sets it
// again. Meanwhile the origin is at the base, where two scratch cells say why. `skips` counts the blocks to leave. A
// trap or an exit passes them all, and leaves in `outcome` what to print. An overflow strands the origin among zeros,
// so it does the same with an outcome of 0.
#pragma once

#include "backends/bf/tape/planes.h"

#include <llvm/ADT/SmallVector.h>

namespace nzc::bf {

class Exits {
public:
  /// How the program ends.
  struct Outcome {
    std::string text;
    int status = 0;

    bool operator==(const Outcome&) const = default;
  };

  /// The status after an error.
  static constexpr int failed = 1;

  Exits(Planes& bf, Outcome overflow) : bf(bf), outcomes{std::move(overflow)} {}

  /// Writes a body that `leave` can leave.
  /// Before: at rest. After: at rest, or skipping if something further out is being left.
  void writeBlock(int64_t label, Code body);
  /// Before both: at rest. After: skipping.
  void leave(int64_t label);
  void halt(const Outcome& how);
  /// Before: the program has halted or overflowed.
  /// After: its last words are printed. The origin stays, and the cell that is given holds the exit status.
  Cell writeOutcome();

private:
  /// One that is being written.
  struct Block {
    int64_t label;
    bool isLeft = false;   ///< Some `leave` ends here.
    bool isPassed = false; ///< Some `leave` ends further out.
  };

  Cell skips() const { return bf.at(bf.go); }
  Cell outcome() const { return bf.at(bf.spare); }
  /// How many places that end the program have been written.
  size_t endings() const { return halts + bf.overflowChecks; }
  void startSkipping();
  void countBlock();

  Planes& bf;
  llvm::SmallVector<Block> blocks;
  std::vector<Outcome> outcomes; ///< The first is the overflow.
  size_t halts = 0;
};

} // namespace nzc::bf
