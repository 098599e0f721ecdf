// Writes a value as `repr` would, without running any of the program. The user's objects show their attributes.
#pragma once

#include "tools/ide/debugger/value_reader.h"

namespace nzc::ide {

/// A text of more than `longest` bytes is cut, and ends in an ellipsis.
std::string printValue(const ValueReader& reader, const Datum& value, size_t longest);

} // namespace nzc::ide
