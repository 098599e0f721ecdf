#pragma once

#include <compare>

namespace nzc::ir {

/// Where a statement is in the user's source. Library code has line 0 until it is inlined.
struct Place {
  unsigned file = 0, line = 0;
  unsigned column = 0, length = 0; ///< In bytes. Columns count from 1, so 0 says that only the line is known.

  bool isOnLineOf(Place other) const { return file == other.file && line == other.line; }
  auto operator<=>(const Place&) const = default;
};

} // namespace nzc::ir
