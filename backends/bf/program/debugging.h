// Reads a running program's globals back from its tape.
#pragma once

#include "backends/backend.h"
#include "backends/bf/control/machine.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::bf {

/// Where the head is, by the address at which a statement starts.
using Heads = llvm::DenseMap<size_t, Cell>;

void describeForDebugger(backends::Artifact& artifact, Heads heads, GlobalReader readGlobal);

} // namespace nzc::bf
