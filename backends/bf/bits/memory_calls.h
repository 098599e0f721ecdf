// Turns the loads and stores of a module into calls of functions that reach memory in one of two ways.
#pragma once

#include "backends/bf/bits/tracks.h"
#include "ir/module.h"

namespace nzc::bf::bits {

/// The `Device` statements in those functions. The first operand of `take` and `put` is the index of a track.
namespace device {
inline constexpr llvm::StringLiteral access = "access", stepUp = "step up", stepDown = "step down", take = "take",
                                     put = "put";
} // namespace device

void sendCourierForMemory(ir::Module& module);

/// Gives each region a track, and the texts so many. The first track takes the module's data. Gives none, and leaves
/// the module useless, if they would be too many or some access may be to any region.
std::optional<std::vector<Track>> walkForMemory(ir::Module& module, int textTracks);

} // namespace nzc::bf::bits
