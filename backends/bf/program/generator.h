// From a plan to Brainfuck.
#pragma once

#include "backends/backend.h"
#include "backends/bf/program/plan.h"

namespace nzc::bf {

/// The longest hop through memory is 2 ** `hopBits` words.
backends::Artifact generate(const Plan& plan, unsigned digitBits, unsigned hopBits);

} // namespace nzc::bf
