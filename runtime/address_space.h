#pragma once

#include <cstdint>

namespace nzc::runtime {

/// The bytes that this process may reserve, as `ulimit` sets them. What reserves far more than it uses takes a share.
uint64_t addressSpaceLimit();

} // namespace nzc::runtime
