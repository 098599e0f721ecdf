// Moves the reading of input to where its result is used, so that the two can be fused whatever the author has named.
#pragma once

#include "frontend/syntax/tree.h"

namespace nzc::frontend {

/// Replaces each call of a function such as `def numbers(): return map(int, input().split())` by what it returns.
void inlineReadingFunctions(Node& file);

/// Makes `line = input()` and `n = int(line)` into one statement, if nothing else needs the variable.
void inlineReadVariables(Node& file);

} // namespace nzc::frontend
