// Fits a module to the machine of bits.
#pragma once

#include "backends/bf/bits/tracks.h"
#include "backends/bf/control/machine.h"

namespace nzc::bf::bits {

/// A memory of so few words needs a module whose addresses reach no further.
inline constexpr unsigned tinyAddressBits = 10;
inline constexpr int64_t tinyHeap = 1 << tinyAddressBits;

/// The module must have been optimised, and have no tracks.
Plan makePlan(ir::Module module, ir::Goal goal, std::optional<size_t> mostCells = {});
/// For one that has them. Gives no plan unless it only makes passes over a few.
std::optional<Plan> makePlanWithTracks(const ir::Module& optimized, ir::Goal goal);

std::unique_ptr<Machine> buildMachine(const Blueprint& blueprint, llvm::ArrayRef<Track> tracks);

} // namespace nzc::bf::bits
