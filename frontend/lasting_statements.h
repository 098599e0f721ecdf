#pragma once

#include "frontend/syntax/tree.h"

#include <set>

namespace nzc::frontend {

/// The statements of a file, after `desugar`, that put about all that they allocate into a list that never shrinks. A
/// loop of these makes little garbage, so it is no reason to have a collector.
std::set<const Node*> findLastingStatements(const Node& file);

} // namespace nzc::frontend
