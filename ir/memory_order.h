#pragma once

#include "ir/module.h"

namespace nzc::ir {

/// Whether a cursor that must walk from each address to the next would only ever cross memory a few times: each loop
/// touches memory in one place, at an address that moves by small steps, and no such loop is inside another.
bool visitsMemoryInOrder(const Module& module);

} // namespace nzc::ir
