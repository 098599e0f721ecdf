// A game as it will be once its author has taken out the prints that are there for debugging.
#pragma once

#include "tools/driver/driver.h"

namespace nzc::driver {

struct WithoutPrints {
  Job job;                      ///< Everything else keeps its line and column.
  std::vector<ir::Place> lines; ///< That the prints were on.
};

/// Leaves out each statement that is a call of the built-in `print`. The job must have been through `lowerOnce`.
WithoutPrints leaveOutPrints(const Job& job);

} // namespace nzc::driver
