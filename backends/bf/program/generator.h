// From a plan to Brainfuck.
#pragma once

#include "backends/backend.h"
#include "backends/bf/control/plan.h"

namespace nzc::bf {

/// What a program spends bytes on.
struct Spending {
  int hopLength; ///< One of the plan's `hopLengths`.
  /// So many of the statements that are likely to run most often are written for speed.
  size_t hotStatements = 0;
};

class Writer {
public:
  explicit Writer(const Plan& plan);

  backends::Artifact write(Spending spending) const;
  /// About how much of the size depends on the length.
  size_t bytesOfHops(int hopLength) const;
  bool fitsTape() const;

private:
  const Plan& plan;
  unsigned temporaries;
};

} // namespace nzc::bf
