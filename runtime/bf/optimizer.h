// The optimised form of a loop, which the JIT compiles and the portable engine walks.
#pragma once

#include "runtime/bf/algebra.h"
#include "runtime/bf/program.h"

#include <optional>

namespace nzc::runtime::bf {

/// Offsets count from a pointer that moves only at the end of a round.
struct Node {
  enum class Sort : uint8_t {
    /// Unless the cells from `lowest` to `highest` are on the tape, hands over to the plain interpreter at `command`
    /// with the head at `offset`.
    Check,
    Assign, ///< Sets all of `cells` at once.
    Read,
    Write,
    Loop, ///< While the cell at `offset` is not 0: `body`, then move by `stride`.
    // Only in a run that is watched.
    Probe, ///< Tells the meter that the zone `amount` is entered.
    Count, ///< Adds `amount` to the work.
    Poll,  ///< Gives `Environment::stopped` if the run must stop.
  };

  Sort sort;
  int32_t offset = 0;
  std::optional<int32_t> lowest = {}, highest = {};
  uint32_t command = 0;
  std::vector<std::pair<int32_t, Formula>> cells = {};
  std::vector<Node> body = {};
  int32_t stride = 0;
  bool isEntered = false, runsOnce = false;
  uint32_t amount = 0;
};

struct OptimizedLoop {
  Algebra algebra;
  std::vector<Node> nodes = {}; ///< They end in a `Check` that always hands over.
};

/// Loops nested deeper are not optimised as a whole.
inline constexpr unsigned tallestOptimized = 400;

/// The most rounds that a loop has been seen to take at a time.
enum class Rounds : uint8_t { None, One, Many };
/// Of the loop with this number.
using RoundsSeen = llvm::function_ref<Rounds(uint32_t)>;

std::unique_ptr<OptimizedLoop> optimize(const Program& program, const Loop& loop, unsigned cellBits,
                                        RoundsSeen roundsSeen);

} // namespace nzc::runtime::bf
