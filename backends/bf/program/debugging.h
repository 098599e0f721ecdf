// Reads a running program's globals back from its tape.
#pragma once

#include "backends/backend.h"
#include "backends/bf/tape/tape_layout.h"

#include <llvm/ADT/DenseMap.h>

namespace nzc::bf {

struct Landmarks {
  llvm::DenseMap<size_t, Cell> heads; ///< Where the head is, by the address at which a statement starts.
  std::vector<Lane> globals;
};

void describeForDebugger(backends::Artifact& artifact, const TapeLayout& layout, Landmarks landmarks);

} // namespace nzc::bf
