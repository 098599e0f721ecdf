// Writing numbers.
#pragma once

#include "backends/bf/bits/words.h"

namespace nzc::bf::bits {

/// Writes the number in decimal. Starts and ends at rest. `digits` is empty before, and both lanes are after.
void writeInteger(Words& bf, Word number, Lane digits);

} // namespace nzc::bf::bits
