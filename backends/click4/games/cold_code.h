// Chooses what part of a game runs as tokens, which take about a quarter of the room and thirty times the time.
#pragma once

#include "ir/module.h"

namespace nzc::click4 {

struct Separation {
  double saved = 0;    ///< In nibbles, roughly.
  bool isSlow = false; ///< The tokens of a usual update take longer than an update.
};

/// Marks the functions that stay native, and moves cold statements out of them. Code is cold if it recurs, or if no
/// more than `patience` instructions are expected to run for each nibble that it saves. With endless patience, all is.
Separation separateColdCode(ir::Module& module, double patience);

/// Gives what tokens cannot do, or do far too slowly, to small native functions.
void callNativeHelpers(ir::Module& module);

} // namespace nzc::click4
