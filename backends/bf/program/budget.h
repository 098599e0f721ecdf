// Chooses what a program spends its bytes on: long hops through memory, speed for its busiest statements, or just room
// for the rest.
#pragma once

#include "backends/backend.h"
#include "backends/bf/control/plan.h"

namespace nzc::bf {

/// Gives the fastest program that it finds within the size, or else the smallest. Nothing if the plan has too
/// little tape.
std::optional<backends::Artifact> writeWithin(const Plan& plan, const backends::EmitOptions& options);

} // namespace nzc::bf
