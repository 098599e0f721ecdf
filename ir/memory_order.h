#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// For a machine that lays the tracks of memory side by side, and walks along them from each word to the next that it
/// needs. Gives how many tracks the texts take, if it would cross them only a few times: within each loop all accesses
/// keep close together and move by small steps, and no such loop is inside another. Only speed depends on the answer.
std::optional<int> textTracksIfInOrder(const Module& module);

} // namespace nzc::ir
