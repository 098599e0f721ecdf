// What a run needs so as to be measured or stopped, at nearly its full speed.
//
// Work is counted as an optimising interpreter spends it: a unit for each cell that is stored and each loop that is
// tested, however long the moves between them, and however many rounds a closed form stands for.
#pragma once

#include "runtime/bf/optimizer.h"
#include "runtime/meter.h"

namespace nzc::runtime::bf {

void placeProbes(Program& program, const Meter& meter);
void addCounts(std::vector<Node>& nodes);
/// To each loop that might never end.
void addPolls(std::vector<Node>& nodes);

} // namespace nzc::runtime::bf
