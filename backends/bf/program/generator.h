// From a plan to Brainfuck.
#pragma once

#include "backends/backend.h"
#include "backends/bf/control/plan.h"

namespace nzc::bf {

inline constexpr unsigned shortestHopBits = 4, longestHopBits = 12;

class Writer {
public:
  explicit Writer(const Plan& plan);

  /// The longest hop through memory is 2 ** `hopBits` words.
  backends::Artifact write(unsigned hopBits) const;
  /// About how much of the size depends on `hopBits`.
  size_t bytesOfHops(unsigned hopBits) const;

private:
  const Plan& plan;
  unsigned temporaries;
};

} // namespace nzc::bf
